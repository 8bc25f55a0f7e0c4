"""The application: its pages, inside the checks that every request passes."""

from functools import partial
from typing import TYPE_CHECKING

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import RedirectResponse
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException

from ner.database import Database, DatabaseFault
from ner.errors import TroubletagError
from ner.web import annotation, login, search
from ner.web.guards import guard
from ner.web.pages import fault
from ner.web.server import Address

if TYPE_CHECKING:
    from ner.annotation.accounts import Accounts
    from ner.annotation.project import Project

LARGEST_BODY = 1024 * 1024


def create_app(
    address: Address,
    *,
    database: Database | None = None,
    project: "Project | None" = None,
    accounts: "Accounts | None" = None,
) -> FastAPI:
    """Search pages for a `database`, annotation pages for a `project`, and a login if either has accounts."""
    accounts = project.accounts if project else accounts
    if not accounts and not address.is_private:
        raise TroubletagError(
            f"serving at {address.proxy_name or address.host!r} needs a login; make one with "
            "`troubletag account add NAME --project FOLDER`, and give the same --project here"
        )

    # FastAPI's own pages about the API load scripts from other hosts.
    app = FastAPI(
        title="troubletag",
        docs_url=None,
        redoc_url=None,
        openapi_url="/api/openapi.json",
        max_body_size=LARGEST_BODY,
    )
    for kind in (TroubletagError, HTTPException, RequestValidationError):
        app.add_exception_handler(kind, _explain)
    app.state.database, app.state.project = database, project
    app.mount("/static", StaticFiles(packages=[("ner.web", "static")]))
    if database:
        app.include_router(search.pages)
        app.include_router(search.api)
    else:
        app.get("/", include_in_schema=False)(lambda: RedirectResponse("/label"))
    if project:
        app.include_router(annotation.pages)
        app.include_router(annotation.api)
    if accounts:
        app.state.logins = login.Logins(accounts)
        app.include_router(login.pages)
        app.middleware("http")(login.require_login)
    app.middleware("http")(partial(guard, address))  # The last added runs first.
    return app


def _explain(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return fault(request, error.status_code, error.detail)
    if isinstance(error, RequestValidationError):
        first = error.errors()[0]
        return fault(request, 400, f"{first['loc'][-1]!r} is not valid: {first['msg']}")
    return fault(request, 503 if isinstance(error, DatabaseFault) else 400, str(error))
