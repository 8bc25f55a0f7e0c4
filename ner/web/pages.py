"""Filling the templates, which escape all that they are given."""

from collections.abc import Iterable
from http import HTTPStatus
from typing import Any
from urllib.parse import urlencode

from fastapi import Request, Response
from fastapi.responses import HTMLResponse, JSONResponse
from jinja2 import Environment, PackageLoader

from ner.entity import LABELS
from ner.web.highlight import pieces

_COLOURS = 10  # `.c0` to `.c9` in the stylesheet.


def page(request: Request, template: str, status: int = 200, /, **values: Any) -> Response:
    return HTMLResponse(_templates.get_template(template).render(request=request, **values), status)


def fault(request: Request, status: int, message: str) -> Response:
    if is_api(request):
        return JSONResponse({"error": message}, status)
    return page(request, "fault.html", status, heading=HTTPStatus(status).phrase, message=message)


def download(content: bytes, name: str) -> Response:
    headers = {"Content-Disposition": f'attachment; filename="{name}"'}
    return Response(content, media_type="application/octet-stream", headers=headers)


def is_api(request: Request) -> bool:
    return request.scope["path"].startswith("/api/")


def link(path: str, /, **query: Any) -> str:
    """Names and ids go in the query, where a slash or `..` is only text."""
    given = {key: value for key, value in query.items() if value}
    return f"{path}?{urlencode(given, doseq=True)}" if given else path


def colour(label: str, classes: Iterable[str] = ()) -> str:
    """The four built-in classes have the same colours on every page. A project's own follow in order."""
    order = list(dict.fromkeys([*LABELS, *classes, label]))
    return f"c{order.index(label) % _COLOURS}"


def _is_web_address(url: str | None) -> bool:
    return (url or "").lower().startswith(("http://", "https://"))


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


_templates = Environment(
    loader=PackageLoader("ner.web"), autoescape=True, trim_blocks=True, auto_reload=False
)
_templates.globals.update(link=link, pieces=pieces)
_templates.tests.update(web_address=_is_web_address)
_templates.filters.update(
    colour=colour,
    counted=_counted,
    number="{:,}".format,
    percent=lambda share: f"{100 * share:.1f}",
    words=lambda label: label.replace("_", " ").capitalize(),
)
