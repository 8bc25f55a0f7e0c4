import pytest

from ner.web.app import LARGEST_BODY


@pytest.mark.parametrize(
    ("host", "status"),
    [
        ("localhost:8000", 200),
        ("127.0.0.1", 200),
        ("[::1]:8000", 200),
        ("other.example.org:8000", 400),
        ("127.0.0.1.example.org", 400),
        ("[", 400),
        ("", 400),
    ],
)
def test_on_loopback_only_loopback_names_are_answered(client_of, host, status):
    assert client_of().get("/static/style.css", headers={"Host": host}).status_code == status


@pytest.mark.parametrize(
    "headers",
    [
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site", "Origin": "http://localhost:9000"},
        {"Origin": "http://other.example.org"},
        {"Origin": "http://localhost:9000"},
        {"Origin": "null"},
    ],
)
def test_another_site_can_neither_change_anything_nor_log_in(client_of, project, password, headers):
    client = client_of("ada", project=project)

    for path in ("/classes", "/rounds", "/logout", "/login", "/api/undo"):
        assert (
            client.post(path, data={"name": "bob", "password": password}, headers=headers).status_code == 403
        )
    assert "BOB" not in project.labels.classes()
    assert client.post(
        "/classes", data={"name": "bob"}, headers={"Origin": "http://localhost:8000"}
    ).is_redirect
    assert "BOB" in project.labels.classes()


def test_pages_and_refusals_forbid_other_hosts_and_inline_code(client_of, project):
    client = client_of(project=project)

    for path in ("/login", "/label", "/api/status", "/static/labeller.js"):
        policy = client.get(path).headers["Content-Security-Policy"]
        assert {source for rule in policy.split(";") for source in rule.split()[1:]} == {"'none'", "'self'"}
    assert client.get("/login").headers["Cache-Control"] == "no-store"


def test_a_huge_form_is_refused(client_of, project):
    form = {"name": "ada", "password": "x" * LARGEST_BODY}

    assert client_of(project=project).post("/login", data=form).status_code == 413
