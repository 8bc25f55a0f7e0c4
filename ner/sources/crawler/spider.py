"""The walk: breadth first from the start URLs, one request at a time for each host."""

import asyncio
import signal
from collections import deque
from collections.abc import AsyncIterator
from hashlib import sha256
from typing import Any

from scrapy import Spider
from scrapy.crawler import CrawlerProcess
from scrapy.exceptions import IgnoreRequest
from scrapy.http import HtmlResponse, Response
from scrapy.linkextractors import IGNORED_EXTENSIONS

from ner.errors import TroubletagError
from ner.sources.crawler.archive import Archive, Visit
from ner.sources.crawler.fetcher import Fetcher, Gate, Unavailable
from ner.sources.crawler.plan import Plan, Report, host_of
from ner.sources.pages import MAX_PAGE_BYTES
from ner.sources.pages.dom import parse

MAX_FAILURES_IN_A_ROW = 5
_NOT_PAGES = tuple(f".{extension}" for extension in IGNORED_EXTENSIONS)


def run(plan: Plan, archive: Archive, report: Report) -> None:
    process = CrawlerProcess(_settings(plan))
    crawler = process.create_crawler(ForumSpider)
    faults: list[BaseException] = []
    started = process.crawl(crawler, plan=plan, archive=archive, report=report, faults=faults)
    started.addErrback(lambda failure: faults.append(failure.value))
    process.start(install_signal_handlers=False)
    if faults:  # Scrapy would only log them.
        raise faults[0]


def _settings(plan: Plan) -> dict[str, Any]:
    return {
        "USER_AGENT": plan.user_agent,
        "DOWNLOAD_DELAY": plan.delay,
        "DOWNLOAD_DELAY_JITTER": 0,
        "AUTOTHROTTLE_ENABLED": True,
        "AUTOTHROTTLE_START_DELAY": plan.delay,
        "DOWNLOAD_MAXSIZE": MAX_PAGE_BYTES,
        "DOWNLOAD_TIMEOUT": 60,
        "DOWNLOAD_VERIFY_CERTIFICATES": True,
        "DOWNLOADER_MIDDLEWARES": {Gate: 50},
        "RETRY_ENABLED": False,  # It retries at once, whatever Retry-After says.
        "METAREFRESH_ENABLED": False,
        # Each of these two opens a port that runs Python.
        "TELNETCONSOLE_ENABLED": False,
        "REMOTE_CONTROL_ENABLED": False,
        "LOG_ENABLED": False,
    }


class ForumSpider(Spider):
    """Keeps its own queue, because Scrapy's survives only a clean stop, and only on a local disk."""

    name = "troubletag"
    plan: Plan
    archive: Archive
    report: Report
    faults: list[BaseException]

    async def start(self) -> AsyncIterator[Any]:
        self.fetcher = Fetcher(self.crawler, self.plan)
        self.seen: set[str] = set()
        self.digests: set[str | None] = set()
        # Each URL comes with whether a rule chose it.
        self.queues: dict[str, deque[tuple[str, bool]]] = {host: deque() for host in self.plan.hosts}
        walk = asyncio.ensure_future(self._walk())
        for stop in (signal.SIGINT, signal.SIGTERM):
            asyncio.get_running_loop().add_signal_handler(stop, walk.cancel)
        try:
            try:
                await walk
            finally:
                self.archive.checkpoint(complete=self.report.complete)
        except asyncio.CancelledError:
            self.report.interrupted = True
        except Exception as error:
            self.faults.append(error)
        return
        yield  # Scrapy wants a generator.

    async def _walk(self) -> None:
        for url in self.plan.start_urls:
            self._enqueue(url, by_rule=False)
        while any(self.queues.values()) and self._may_fetch():
            results = await asyncio.gather(*map(self._drain, self.queues.values()), return_exceptions=True)
            for error in filter(None, results):  # One host's fault has not stopped the others.
                raise error
        self.report.complete = not any(self.queues.values())

    async def _drain(self, queue: deque[tuple[str, bool]]) -> None:
        failures = 0
        while queue and self._may_fetch():
            url, by_rule = queue.popleft()
            visit, done = self.archive.last_visit(url)
            if not (visit and done):
                try:
                    visit = await self._visit(url, visit)
                except Unavailable as error:
                    self.report.add(url, "failed", str(error))
                    visit, failures = visit or Visit(url), failures + 1  # Its old links still lead on.
                    if failures >= MAX_FAILURES_IN_A_ROW or self.plan.start_urls == [url]:
                        raise TroubletagError(
                            f"{host_of(url)} keeps failing; run this again to resume"
                        ) from None
                else:
                    failures = 0
                    self.archive.note(visit)
            self.digests.add(visit.digest)
            for link in visit.links:
                # With no rule, the crawl only looks around below a start URL, for a known engine.
                if visit.by_rule or (not by_rule and self.plan.is_below_start(link)):
                    self._enqueue(link, by_rule=visit.by_rule)

    def _may_fetch(self) -> bool:
        return self.report.counts.total() < self.plan.max_pages

    def _enqueue(self, url: str, *, by_rule: bool) -> None:
        queue = self.queues.get(host_of(url))
        if queue is not None and url not in self.seen and not url.lower().endswith(_NOT_PAGES):
            self.seen.add(url)
            queue.append((url, by_rule))

    async def _visit(self, url: str, last: Visit | None) -> Visit:
        conditions = {"If-None-Match": last.etag, "If-Modified-Since": last.last_modified} if last else {}
        try:
            response = await self.fetcher.fetch(
                url, {name: value for name, value in conditions.items() if value}
            )
            if response.status == 304 and last:
                self.report.add(url, "unchanged")
                return last
            return self._keep(url, response, last)
        except (IgnoreRequest, ValueError) as error:
            if self.plan.start_urls == [url]:
                raise TroubletagError(f"cannot crawl {url}: {error}; give another start URL") from None
            self.report.add(url, "skipped", str(error))
            return Visit(url)

    def _keep(self, url: str, response: Response, last: Visit | None) -> Visit:
        if response.status != 200:
            raise IgnoreRequest(f"HTTP {response.status}")
        if not isinstance(response, HtmlResponse):
            raise IgnoreRequest("it is not HTML")
        digest = sha256(response.body).hexdigest()[:32]
        if digest in self.digests:  # This also ends a loop that makes up new URLs for ever.
            self.report.add(url, "skipped", "it is the same page as another URL")
            return Visit(url)
        links, by_rule = self.plan.links(response.url, parse(response.text))
        headers = [
            (name.decode("latin-1"), value.decode("latin-1"))
            for name, values in response.headers.items()
            for value in values
        ]
        if changed := not last or last.digest != digest:
            self.archive.store(response.url, headers, response.body)
        self.report.add(url, "stored" if changed else "unchanged")
        named = {name.lower(): value for name, value in headers}
        return Visit(url, digest, named.get("etag"), named.get("last-modified"), tuple(links), by_rule)
