import json
import shutil
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path
from types import SimpleNamespace

import pytest
from fastapi.testclient import TestClient

from ner.annotation.pool import Sentence
from ner.annotation.project import Project
from ner.annotation.store import Options
from ner.database import Database, load
from ner.settings import Settings
from ner.spark.tagging.job import tag_corpus
from ner.web.app import create_app
from ner.web.server import Address

PASSWORD = "correct horse"
MARKUP = """"'><img src=x onerror=alert(1)><script>alert(2)</script>{{ 7 * 7 }}"""

# Markup in every field, a link that would run code, and names after an emoji, a CRLF and a no-break space.
AWKWARD = {
    "id": "../a/b?c#d&e",
    "source": f"odd {MARKUP}",
    "url": "javascript:alert(3)",
    "title": f"Zebra {MARKUP}",
    "text": f"İ 🔥 zebra. My Dell laptop is slow.\r\nI use\u00a0Firefox every day. {MARKUP}",
}


def thread_posts(number, thread):
    """The last answer in each thread is accepted."""
    ids = [f"{number}-{place}" for place in range(len(thread["posts"]))]
    for place, text in enumerate(thread["posts"]):
        opening = {"title": thread["title"], "accepted_id": ids[-1] if ids[1:] else None, "role": "question"}
        yield (opening if place == 0 else {"role": "answer"}) | {
            "id": ids[place],
            "thread": ids[0],
            "source": thread["source"],
            "url": f"https://{thread['source']}/t/{number}#{place}",
            "created": f"{thread['day']}T1{place}:00:00Z",
            "text": text,
        }


def write_posts(path, posts):
    path.write_text("".join(json.dumps(post) + "\n" for post in posts))
    return str(path)


@pytest.fixture(scope="session")
def awkward():
    return SimpleNamespace(**AWKWARD, markup=MARKUP)


@pytest.fixture(scope="session")
def forum(tmp_path_factory):
    threads = json.loads(Path(__file__).with_name("threads.json").read_text())
    posts = [post for number, thread in enumerate(threads) for post in thread_posts(number, thread)]
    return write_posts(tmp_path_factory.mktemp("forum") / "posts.jsonl", posts)


@pytest.fixture(scope="session")
def forum_db(tmp_path_factory, forum, spark):
    """The path of a database that the real jobs have filled with the forum and the awkward post."""
    folder = tmp_path_factory.mktemp("database")
    inputs = [forum, write_posts(folder / "awkward.jsonl", [AWKWARD])]
    tag_corpus(inputs, str(folder / "results"), Settings())
    load(str(folder / "results"), str(folder / "forum.db"))
    return str(folder / "forum.db")


@pytest.fixture(scope="session")
def forum_database(forum_db):
    return Database(forum_db)


@pytest.fixture(scope="session")
def new_project(tmp_path_factory, forum):
    options = Options(held_out=2, batch=4, overlap=0)
    project = Project.create(tmp_path_factory.mktemp("project"), [forum], options=options)
    for name in ("ada", "bob"):
        project.accounts.add(name, PASSWORD)
    return project


@pytest.fixture
def project(new_project, tmp_path):
    """Six sentences wait in it, two of them held out. Its accounts are ada and bob."""
    copy = Project(shutil.copytree(new_project.store.folder, tmp_path / "project"))
    yield copy
    copy.rounds.wait()


@pytest.fixture
def queue(project):
    """Puts sentences first in line, by leasing the project's own to somebody else. So no round starts."""

    def put_first(*sentences):
        held = []
        while task := project.labels.lease("somebody", held):
            held.append(task.id)
        project.enqueue([Sentence(each) if isinstance(each, str) else each for each in sentences])

    return put_first


@pytest.fixture(scope="session")
def password():
    return PASSWORD


@pytest.fixture
def client_of():
    """Makes a client of an app with the given parts, logged in if an `account` is named."""

    def make(account=None, **parts):
        client = TestClient(create_app(Address(), **parts), "http://localhost:8000", follow_redirects=False)
        if account:
            assert client.post("/login", data={"name": account, "password": PASSWORD}).status_code == 303
        return client

    return make


@pytest.fixture
def start():
    """Runs the real command on a free loopback port. The process that it returns has a `url`."""

    def run(*arguments, port=0):
        command = [sys.executable, "-m", "ner", *map(str, arguments), "--port", str(port)]
        process = running.enter_context(subprocess.Popen(command, stdout=subprocess.PIPE, text=True))
        running.callback(process.kill)
        line = process.stdout.readline()
        assert line.startswith("Serving on http://127.0.0.1:")
        process.url = line.split()[2]
        return process

    with ExitStack() as running:
        yield run
