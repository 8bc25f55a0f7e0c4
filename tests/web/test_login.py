import re
from unittest.mock import Mock

import pytest

from ner.web import annotation, login, search, throttle


def test_nothing_works_without_a_login(client_of, project, forum_database):
    client = client_of(project=project, database=forum_database)
    routes = [
        route for module in (search, annotation) for route in (*module.pages.routes, *module.api.routes)
    ]

    assert len(routes) > 20
    for route in routes:
        response = client.request(*route.methods, re.sub(r"\{\w+\}", "1", route.path))
        if route.path.startswith("/api/"):
            assert (response.status_code, response.json()) == (401, {"error": "you are not logged in"})
        else:
            assert response.headers["Location"].startswith("/login?"), route.path
    assert client.get("/api/openapi.json").status_code == 401


def test_a_login_leads_to_the_page_that_was_wanted(client_of, project, forum_database, password):
    client = client_of(database=forum_database, accounts=project.accounts)
    form = client.get("/search?q=g%2B%2B&has_fix=true").headers["Location"]

    response = client.post(form, data={"name": " ada ", "password": password})

    assert response.headers["Location"] == "/search?q=g%2B%2B&has_fix=true"
    assert {"HttpOnly", "SameSite=lax"} <= set(response.headers["Set-Cookie"].split("; "))
    assert client.get("/api/overview").status_code == 200
    assert client.get("/label").status_code == 404


@pytest.mark.parametrize(
    "then", ["//example.org", "/\\example.org", "https://example.org", "/\t/example.org"]
)
def test_a_login_never_leads_to_another_site(client_of, project, password, then):
    form = {"name": "ada", "password": password}

    response = client_of(project=project).post("/login", params={"then": then}, data=form)

    assert response.headers["Location"] == "/"


def test_after_five_wrong_passwords_even_the_right_one_waits(client_of, project, password):
    client = client_of(project=project)
    client.app.state.logins.throttle = throttle.Throttle(clock=lambda: 1.0)

    guesses = ["wrong"] * 5 + [password]
    responses = [client.post("/login", data={"name": "ada", "password": each}) for each in guesses]

    assert [response.status_code for response in responses] == [401] * 5 + [429]
    assert responses[-1].headers["Retry-After"] == "2"
    assert not client.cookies


@pytest.mark.parametrize("ending", ["logout", "new password", "removal", "time"])
def test_a_session_ends_on_the_server(client_of, project, monkeypatch, ending):
    client = client_of("ada", project=project)
    cookies = dict(client.cookies)
    assert client.get("/api/status").status_code == 200

    later = login.time.time() + login.SESSION_SECONDS
    {
        "logout": lambda: client.post("/logout"),
        "new password": lambda: project.accounts.set_password("ada", "battery staple"),
        "removal": lambda: project.accounts.remove("ada"),
        "time": lambda: monkeypatch.setattr(login, "time", Mock(time=lambda: later)),
    }[ending]()

    client.cookies = cookies
    assert client.get("/api/status").status_code == 401
