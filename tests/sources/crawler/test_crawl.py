"""`troubletag crawl`, as a process, against forums served on loopback."""

import signal
import subprocess
import sys
import threading
import time
import zlib
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import pairwise
from pathlib import Path

import pyarrow.parquet as pq
import pytest

from ner import TroubletagError, storage
from ner.sources import crawler
from ner.sources.pages import MAX_PAGE_BYTES
from ner.sources.warc import warc_pages

BOARD, BOARD_2 = "/viewforum.php?f=1", "/viewforum.php?f=1&start=2"
FIRST, FIRST_2, SECOND = "/viewtopic.php?t=1", "/viewtopic.php?t=1&start=2", "/viewtopic.php?t=2"
PAGES = [BOARD, BOARD_2, FIRST, FIRST_2, SECOND]


def links(*paths):
    return "".join(f'<a href="{path}">link</a>' for path in paths)


def board(*paths, next_page):
    topics = "".join(f'<li><a class="topictitle" href="{path}&sid=0a1b">Topic</a>' for path in paths)
    return f'<ul class="topiclist">{topics}</ul><a rel="next" href="{next_page}">Next</a>'


def topic(posts, *paths):
    post = '<div id="p{}" class="post"><div class="postbody"><div class="content">{}</div></div></div>'
    shown = "".join(post.format(*each) for each in posts.items())
    return f"<h1>Trouble</h1>{shown}{links('/posting.php?mode=reply', '/memberlist.php', *paths)}"


class Site(ThreadingHTTPServer):
    """`pages` holds each path's HTML. `answers` go first: (status, headers), or functions that give them."""

    def __init__(self, host):
        super().__init__((host, 0), Handler)
        self.url = f"http://{host}:{self.server_port}"
        self.pages, self.answers, self.log = {}, {}, []

    def served(self, status):
        return sorted(path for path, code, _, _ in self.log if code == status and path != "/robots.txt")


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        page = self.server.pages.get(self.path)
        body = (page or "").encode()
        status, headers = (404 if page is None else 200), {"ETag": f'"{zlib.crc32(body)}"'}
        if answers := self.server.answers.get(self.path):
            answer = answers.pop(0)
            status, headers = answer() if callable(answer) else answer
        elif self.headers["If-None-Match"] == headers["ETag"]:
            status, body = 304, b""
        self.server.log.append((self.path, status, time.monotonic(), self.headers["User-Agent"]))
        self.send_response(status)
        for name, value in {"Content-Type": "text/html", "Content-Length": len(body), **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


def serve(host):
    with Site(host) as site:
        threading.Thread(target=site.serve_forever, args=(0.01,), daemon=True).start()
        yield site
        site.shutdown()


@pytest.fixture
def site():
    yield from serve("127.0.0.1")


@pytest.fixture
def other_site():
    yield from serve("127.0.0.2")


@pytest.fixture
def forum(site):
    site.pages = {
        BOARD: board(FIRST, next_page=BOARD_2),
        BOARD_2: board(SECOND, next_page=BOARD),
        FIRST: topic({11: "Firefox crashes on Ubuntu", 12: "Which version?"}, FIRST_2),
        FIRST_2: topic({13: "The latest"}, FIRST),
        SECOND: topic({21: "No sound"}, FIRST),
    }
    return site


def command(url, output, *options):
    return [sys.executable, "-m", "ner", "crawl", url, "--output", str(output), "--delay", "0", *options]


def crawl(*arguments):
    return subprocess.run(command(*arguments), capture_output=True, text=True, timeout=100)


def stored(output):
    pages = [page for file in storage.find(str(output)) for page in warc_pages(storage.open(file))]
    return sorted("/" + page.url.split("/", 3)[3] for page in pages)


def test_crawl_to_warc_to_tagged_parquet(forum, tmp_path):
    assert crawl(forum.url + BOARD, tmp_path / "crawl").returncode == 0
    tag = [sys.executable, "-m", "ner", "tag", tmp_path / "crawl", "--output", tmp_path / "results"]
    subprocess.run(tag, check=True, timeout=300)

    rows = sorted(pq.read_table(tmp_path / "results" / "posts").to_pylist(), key=lambda row: row["id"])
    assert [(row["id"], row["thread"], row["role"]) for row in rows] == [
        ("11", "1", "question"),
        ("12", "1", "reply"),
        ("13", "1", "reply"),
        ("21", "2", "question"),
    ]
    assert {"Firefox", "Ubuntu"} <= {entity["text"] for entity in rows[0]["entities"]}


def test_a_recrawl_fetches_only_what_changed(forum, folder):
    crawl(forum.url + BOARD, folder)
    assert forum.served(200) == stored(folder) == PAGES
    assert forum.served(404) == []

    forum.log.clear()
    forum.pages[FIRST_2] = topic({13: "The latest", 14: "Solved"})  # Only unchanged pages lead to it.
    result = crawl(forum.url + BOARD, folder)

    assert result.stdout == "stored: 1, unchanged: 4, skipped: 0, failed: 0. Complete.\n"
    assert forum.served(200) == [FIRST_2]
    assert stored(folder) == sorted([*PAGES, FIRST_2])


def test_manners(forum, other_site, tmp_path):
    forbidden, away, to_forbidden, huge, loop = (f"/viewtopic.php?t={n}" for n in range(5, 10))
    forum.pages["/robots.txt"] = f"User-agent: troubletag\nCrawl-delay: 0.1\nDisallow: {forbidden}"
    forum.pages[BOARD] += links(forbidden, away, to_forbidden, huge, loop, other_site.url + FIRST)
    forum.pages[huge] = "a" * (MAX_PAGE_BYTES + 1)
    forum.answers = {
        away: [(302, {"Location": other_site.url + FIRST})],
        to_forbidden: [(302, {"Location": forbidden})],
        loop: [(302, {"Location": loop})] * 100,
        FIRST: [(429, {"Retry-After": "1"})],
        SECOND: [(503, {}), (500, {})],
    }
    result = crawl(forum.url + BOARD, tmp_path, "--contact", "https://us.example")

    assert result.stdout == "stored: 5, unchanged: 0, skipped: 5, failed: 0. Complete.\n"
    assert stored(tmp_path) == PAGES
    assert other_site.log == []
    assert forbidden not in [path for path, *_ in forum.log]
    assert all(agent.startswith("troubletag/") and "us.example" in agent for *_, agent in forum.log)
    for (path, status, before, _), (_, _, after, _) in pairwise(forum.log):
        if path in PAGES:
            assert after - before >= (1 if status == 429 else 0.1)


def test_a_page_that_keeps_failing_is_reported_and_tried_again(forum, tmp_path):
    forum.answers = {SECOND: [(500, {})] * 4}
    result = crawl(forum.url + BOARD, tmp_path)
    assert result.returncode == 1
    assert f"{SECOND}: HTTP 500" in result.stderr

    assert crawl(forum.url + BOARD, tmp_path).returncode == 0
    assert stored(tmp_path) == PAGES


@pytest.mark.parametrize(("stop", "checkpoint"), [(signal.SIGKILL, "0"), (signal.SIGINT, "1000")])
def test_resume(forum, tmp_path, stop, checkpoint):
    def stop_the_crawler():
        process.send_signal(stop)
        time.sleep(0.5)
        return 503, {}

    forum.answers = {FIRST_2: [stop_the_crawler]}
    process = subprocess.Popen(command(forum.url + BOARD, tmp_path, "--checkpoint-seconds", checkpoint))
    assert process.wait(100) in (-signal.SIGKILL, 130)
    assert 0 < len(stored(tmp_path)) < len(PAGES)

    crawl(forum.url + BOARD, tmp_path)
    assert forum.served(200) == stored(tmp_path) == PAGES
    assert forum.served(304) == []


def test_rules_replace_the_profile_and_max_pages_resumes(forum, tmp_path):
    rules = Path(__file__).parents[3] / "conf" / "crawl.example.toml"
    arguments = forum.url + BOARD, tmp_path, "--rules", rules, "--max-pages", "3"
    assert "Stopped" in crawl(*arguments).stdout
    assert "Complete" in crawl(*arguments).stdout
    assert forum.served(200) == [BOARD, BOARD_2, FIRST, SECOND]


def test_an_unknown_site_is_crawled_below_the_start_and_an_endless_loop_ends(site, tmp_path):
    site.pages = {"/help/" + "more/" * depth: links("more/") for depth in range(1, 50)}
    site.pages |= {"/help/": links("more/", "/shop/"), "/shop/": "Buy"}
    crawl(site.url + "/help/", tmp_path)
    assert stored(tmp_path) == ["/help/", "/help/more/"]
    assert len(site.served(200)) == 3


@pytest.mark.parametrize(
    ("answers", "message"),
    [
        ({"/robots.txt": [(503, {})] * 4}, "robots.txt: HTTP 503"),
        ({BOARD: [(404, {})]}, "HTTP 404"),
        ({BOARD: [(429, {"Retry-After": "7200"})]}, "asks for a pause"),
    ],
)
def test_a_crawl_that_cannot_start_says_why(forum, tmp_path, answers, message):
    forum.answers = answers
    result = crawl(forum.url + BOARD, tmp_path)
    assert result.returncode == 1
    assert message in result.stderr
    assert len(result.stderr.splitlines()) == 1
    assert forum.served(200) == []


def test_a_missing_extra_gets_one_sentence(monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "scrapy", None)
    with pytest.raises(TroubletagError, match=r"troubletag\[crawl\]"):
        crawler.crawl(crawler.Plan(start=[], profiles=[]), str(tmp_path), crawler.Report())
