"""What keeps other web sites away from the pages, and the pages away from other hosts."""

from contextlib import suppress
from urllib.parse import urlsplit

from fastapi import Request, Response
from fastapi.responses import PlainTextResponse
from starlette.middleware.base import RequestResponseEndpoint

from ner.web.pages import fault
from ner.web.server import Address

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    # With `no-referrer`, browsers would send our own forms with the origin `null`.
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


async def guard(address: Address, request: Request, call_next: RequestResponseEndpoint) -> Response:
    response: Response
    if not address.answers_to(_host_name(request)):
        response = PlainTextResponse("Unknown host name. Open localhost, or start with --proxy-name.", 400)
    elif request.method not in ("GET", "HEAD") and _is_from_another_site(request):
        response = fault(request, 403, "this request came from another site, so nothing was changed")
    else:
        response = await call_next(request)
    response.headers.update(_HEADERS)
    response.headers["Cache-Control"] = "no-cache" if "etag" in response.headers else "no-store"
    return response


def _host_name(request: Request) -> str:
    with suppress(ValueError):
        return urlsplit(f"//{request.headers.get('host', '')}").hostname or ""
    return ""


def _is_from_another_site(request: Request) -> bool:
    """Browsers set these headers themselves: the first on HTTPS and loopback, the second on every POST.

    A request with neither comes from a script, which holds nobody else's cookie.
    """
    if site := request.headers.get("sec-fetch-site"):
        return site != "same-origin"
    origin = request.headers.get("origin")
    return origin is not None and origin.partition("://")[2] != request.headers.get("host")
