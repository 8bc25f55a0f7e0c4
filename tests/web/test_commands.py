import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import httpx2
import pytest

from ner.annotation.project import Project
from ner.cli import main

LABELS_BEFORE_THE_KILL = 25


def client_of(server):
    return httpx2.Client(base_url=server.url, trust_env=False, timeout=60)


def test_a_kill_while_two_people_label_loses_no_confirmed_label(start, project, queue, password):
    queue(*(f"Sentence number {number} is about Firefox." for number in range(5000)))
    server = start("annotate", "--project", project.store.folder)

    def label_until_killed(account, enough):
        confirmed = set()
        with client_of(server) as client, suppress(httpx2.TransportError):
            client.post("/login", data={"name": account, "password": password})
            while True:
                task = client.post("/api/next").json()
                span = task["text"].index("Firefox"), len(task["text"]) - 1, "APPLICATION"
                body = {"spans": [dict(zip(("start", "end", "label"), span, strict=True))]}
                client.put(f"/api/sentences/{task['id']}", json=body).raise_for_status()
                confirmed.add((task["id"], account, span))
                if len(confirmed) == LABELS_BEFORE_THE_KILL:
                    enough.set()
        return confirmed

    with ThreadPoolExecutor() as threads:
        signs = {"ada": threading.Event(), "bob": threading.Event()}
        results = threads.map(label_until_killed, signs, signs.values())
        both_busy = all(enough.wait(60) for enough in signs.values())
        server.send_signal(signal.SIGKILL)
        confirmed = set.union(*results)

    assert both_busy
    assert server.wait() == -signal.SIGKILL
    stored = Project(project.store.folder).labels.labelled()
    assert confirmed <= {(each.sentence, each.account, *each.example.spans) for each in stored}

    with client_of(start("annotate", "--project", project.store.folder)) as client:
        client.post("/login", data={"name": "ada", "password": password})
        assert client.get("/api/status").json()["counts"]["labelled"] == len(stored)


def test_serve_answers_a_long_query_and_stops_on_an_interrupt(start, forum_db):
    server = start("serve", "--db", forum_db)

    with client_of(server) as client:
        hits = client.get("/api/search", params={"q": "docker " + "ü" * 9000}).json()["hits"]
    server.send_signal(signal.SIGINT)

    assert hits[0]["title"] == "Docker will not start"
    assert server.wait() == 0


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        ("serve --db missing.db", "missing.db"),
        ("serve --db {db} --project empty", "account add NAME --project empty"),
        ("annotate --project new", "name a corpus"),
        ("annotate {forum} --project new", "account add NAME --project new"),
    ],
)
def test_a_server_that_could_not_work_does_not_start(
    forum, forum_db, tmp_path, monkeypatch, arguments, advice
):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "argv", ["troubletag", *arguments.format(db=forum_db, forum=forum).split()])

    with pytest.raises(SystemExit, match=advice):
        main()


def test_without_the_extra_one_sentence_says_what_to_install():
    script = "import sys; sys.modules['fastapi'] = None; from ner.cli import main; main('serve', '--db', 'x')"

    ended = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)

    assert ended.stderr.startswith('troubletag: the web pages need the extra "web"')


def test_behind_a_proxy_the_cookie_is_secure_and_search_needs_it(start, forum_db, project, password):
    server = start("serve", "--db", forum_db, "--project", project.store.folder, "--proxy-name", "help.test")

    with client_of(server) as client:
        client.headers.update({"Host": "help.test", "X-Forwarded-Proto": "https"})
        assert client.get("/api/overview").status_code == 401
        cookie = client.post("/login", data={"name": "ada", "password": password}).headers["Set-Cookie"]
        assert cookie.endswith("; Secure")
        assert client.get("/api/overview", headers={"Cookie": cookie.partition(";")[0]}).status_code == 200
