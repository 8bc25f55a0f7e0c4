"""Logging in and out. Sessions live in the server's memory; the cookie holds only a random token."""

import math
import re
import secrets
import time
from typing import TYPE_CHECKING, Annotated, NamedTuple
from urllib.parse import urlencode

from fastapi import APIRouter, Form, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import RedirectResponse
from starlette.middleware.base import RequestResponseEndpoint

from ner.errors import TroubletagError
from ner.web.pages import fault, is_api, page
from ner.web.throttle import Throttle

if TYPE_CHECKING:
    from ner.annotation.accounts import Accounts

SESSION_SECONDS = 7 * 24 * 3600
_OWN_PATH = re.compile(r"/(?![/\\])[!-~]*")  # Browsers read `//x` and `/\x` as another host.

pages = APIRouter(include_in_schema=False)


class _Session(NamedTuple):
    account: str
    stamp: str | None
    ends: float


class Logins:
    def __init__(self, accounts: "Accounts") -> None:
        self.accounts = accounts
        self.throttle = Throttle()
        self._sessions: dict[str, _Session] = {}

    def begin(self, account: str) -> str:
        token = secrets.token_urlsafe(32)
        self._sessions[token] = _Session(account, self.accounts.stamp(account), time.time() + SESSION_SECONDS)
        return token

    def end(self, token: str) -> None:
        self._sessions.pop(token, None)

    def account_of(self, token: str) -> str | None:
        """A session also ends when its account is removed or gets a new password."""
        session = self._sessions.get(token)
        if session and time.time() < session.ends and session.stamp == self.accounts.stamp(session.account):
            return session.account
        self.end(token)
        return None


async def require_login(request: Request, call_next: RequestResponseEndpoint) -> Response:
    """Stands before every route, so that a new one cannot be left open by mistake."""
    path = request.scope["path"]
    if path == "/login" or path.startswith("/static/"):
        return await call_next(request)
    try:
        request.state.account = await run_in_threadpool(request.app.state.logins.account_of, _token(request))
    except TroubletagError as error:
        return fault(request, 503, str(error))
    if request.state.account:
        return await call_next(request)
    if is_api(request):
        return fault(request, 401, "you are not logged in")
    wanted = f"{path}?{request.url.query}".rstrip("?") if request.method == "GET" else "/"
    return RedirectResponse(f"/login?{urlencode({'then': wanted})}", 303)


@pages.get("/login")
def login_page(request: Request) -> Response:
    return page(request, "login.html")


@pages.post("/login")
def log_in(
    request: Request,
    name: Annotated[str, Form(max_length=200)] = "",
    password: Annotated[str, Form()] = "",
    then: str = "/",
) -> Response:
    logins: Logins = request.app.state.logins
    name, address = name.strip(), request.client.host if request.client else ""
    if wait := math.ceil(logins.throttle.begin(name, address)):
        problem = f"Too many wrong passwords. Try again in {wait} s."
        refusal = page(request, "login.html", 429, name=name, problem=problem)
        refusal.headers["Retry-After"] = str(wait)
        return refusal
    if not logins.accounts.check(name, password):
        return page(request, "login.html", 401, name=name, problem="Wrong name or password.")
    logins.throttle.succeed(name, address)
    response = RedirectResponse(then if _OWN_PATH.fullmatch(then) else "/", 303)
    secure = request.url.scheme == "https"
    response.set_cookie(_cookie(request), logins.begin(name), SESSION_SECONDS, secure=secure, httponly=True)
    return response


@pages.post("/logout")
def log_out(request: Request) -> Response:
    request.app.state.logins.end(_token(request))
    response = RedirectResponse("/login", 303)
    response.delete_cookie(_cookie(request))
    return response


def _cookie(request: Request) -> str:
    """Browsers share cookies among a host's ports, where two projects may be served."""
    return f"troubletag{request.url.port or ''}"


def _token(request: Request) -> str:
    return request.cookies.get(_cookie(request), "")
