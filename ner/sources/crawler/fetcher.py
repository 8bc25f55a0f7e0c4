"""Fetching with good manners: only the start hosts, only what robots.txt allows, and patience with errors."""

import asyncio
import time
from email.utils import parsedate_to_datetime
from urllib.parse import urljoin

from protego import Protego
from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import DownloadCancelledError, IgnoreRequest
from scrapy.http import Response

from ner.errors import TroubletagError
from ner.sources.crawler.plan import AGENT_NAME, Plan, host_of
from ner.sources.pages import MAX_PAGE_BYTES

ATTEMPTS = 4
MAX_WAIT_SECONDS = 900


class Unavailable(Exception):
    """The server failed, every time."""


class Fetcher:
    def __init__(self, crawler: Crawler, plan: Plan) -> None:
        self.crawler, self.plan = crawler, plan
        self.robots: dict[str, Protego] = {}
        self.ready_at: dict[str, float] = {}

    async def fetch(self, url: str, headers: dict[str, str]) -> Response:
        """The answer after redirects. IgnoreRequest: it must not be fetched."""
        await self.admit(url)
        rules = await self._robots_for(url)
        return await self._patiently(Request(url, headers=headers), rules.crawl_delay(AGENT_NAME) or 0)

    async def admit(self, url: str, *, is_robots: bool = False) -> None:
        if not url.startswith(("http://", "https://")) or host_of(url) not in self.plan.hosts:
            raise IgnoreRequest(f"it leads to {url}, which is not on a start host")
        if not is_robots and not (await self._robots_for(url)).can_fetch(url, AGENT_NAME):
            raise IgnoreRequest("robots.txt forbids it")

    async def _robots_for(self, url: str) -> Protego:
        """As RFC 9309 has it: a missing file allows everything, and one that cannot be had allows nothing.

        Scrapy's own middleware allows everything in both cases, and ignores Crawl-delay.
        """
        address = urljoin(url, "/robots.txt")
        if address not in self.robots:
            text = ""
            if self.plan.obey_robots:
                try:
                    response = await self._patiently(Request(address, meta={"is_robots": True}), 0)
                except (Unavailable, IgnoreRequest) as error:
                    raise TroubletagError(f"cannot read {address}: {error}; check the start URL") from None
                text = response.body.decode("utf-8-sig", "replace") if response.status == 200 else ""
            self.robots[address] = Protego.parse(text)
        return self.robots[address]

    async def _patiently(self, request: Request, crawl_delay: float) -> Response:
        assert self.crawler.engine
        host = host_of(request.url)
        for attempt in range(ATTEMPTS):
            wait = self.ready_at.get(host, 0) - time.monotonic()
            if wait > MAX_WAIT_SECONDS:
                raise TroubletagError(f"{host} asks for a pause of {wait:.0f} s; run this again after that")
            await asyncio.sleep(wait)
            pause = max(crawl_delay, max(self.plan.delay, 0.1) * 2 ** (attempt + 1))
            try:
                response = await self.crawler.engine.download_async(request.copy())
                if response.status < 500 and response.status not in (408, 429):
                    pause = crawl_delay
                    return response
                fault, pause = f"HTTP {response.status}", max(pause, _retry_after(response))
            except DownloadCancelledError:
                pause = crawl_delay
                raise IgnoreRequest(f"it is larger than {MAX_PAGE_BYTES >> 20} MiB") from None
            except (IgnoreRequest, TroubletagError):
                pause = crawl_delay
                raise
            except Exception as error:  # Twisted, TLS and the resolver each have their own.
                fault = " ".join(str(error).split()) or type(error).__name__
            finally:
                self.ready_at[host] = time.monotonic() + pause
        raise Unavailable(fault)


class Gate:
    """The downloader middleware that holds each hop of a redirect to the same rules as a link."""

    def __init__(self, crawler: Crawler) -> None:
        self.crawler = crawler

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> "Gate":
        return cls(crawler)

    async def process_request(self, request: Request) -> None:
        fetcher: Fetcher = self.crawler.spider.fetcher  # type: ignore[union-attr]
        await fetcher.admit(request.url, is_robots="is_robots" in request.meta)


def _retry_after(response: Response) -> float:
    value = (response.headers.get("Retry-After") or b"").decode("latin-1").strip()
    try:
        return int(value) if value.isdecimal() else parsedate_to_datetime(value).timestamp() - time.time()
    except ValueError:
        return 0
