"""A focused crawler: from a forum's address to WARC files."""

from importlib.util import find_spec

from ner.errors import TroubletagError
from ner.sources.crawler.archive import Archive
from ner.sources.crawler.plan import Plan, Report

__all__ = ["Plan", "Report", "crawl"]


def crawl(plan: Plan, folder: str, report: Report) -> None:
    """Begin, resume or repeat the crawl in `folder`. Scrapy's reactor runs only once in a process."""
    if not find_spec("scrapy"):
        raise TroubletagError('crawling needs Scrapy; install it with: pip install "troubletag[crawl]"')
    from ner.sources.crawler.spider import run

    run(plan, Archive(folder, plan.fingerprint, plan.checkpoint_seconds), report)
