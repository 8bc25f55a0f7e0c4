"""`troubletag crawl`: a forum's pages as WARC files."""

import sys
from typing import Annotated

import typer

from ner.errors import TroubletagError


def crawl(
    urls: Annotated[list[str], typer.Argument(metavar="URL...", help="Where to start.")],
    output: Annotated[str, typer.Option("--output", "-o", help="A folder or s3:// URI for the WARC files.")],
    rules: Annotated[str | None, typer.Option(help="A TOML file that says which links to follow.")] = None,
    profile: Annotated[
        list[str] | None, typer.Option(help="A forum profile of your own. Repeatable.")
    ] = None,
    delay: Annotated[float, typer.Option(min=0, help="Least seconds between requests to a host.")] = 1.0,
    max_pages: Annotated[int, typer.Option(min=1, help="Stop after this many; a rerun goes on.")] = 1_000_000,
    checkpoint_seconds: Annotated[
        float, typer.Option(min=0, help="How often to write what was fetched.")
    ] = 30,
    contact: Annotated[str | None, typer.Option(help="Your URL or address, for the User-Agent.")] = None,
    obey_robots: Annotated[
        bool, typer.Option("--obey-robots/--ignore-robots", help="Heed robots.txt.")
    ] = True,
) -> None:
    """Crawl a forum into WARC files. Run it again to resume, or to fetch what has changed."""
    from ner import storage
    from ner.sources import crawler
    from ner.sources.crawler.plan import Rules
    from ner.sources.pages.profile import parse_profile, parse_toml, shipped_profiles

    def text_of(uri: str) -> str:
        return storage.read(uri).decode(errors="replace")

    plan = crawler.Plan(
        start=urls,
        profiles=[*(parse_profile(text_of(uri), uri) for uri in profile or ()), *shipped_profiles()],
        follow=parse_toml(Rules, text_of(rules), rules).follow if rules else (),
        delay=delay,
        max_pages=max_pages,
        checkpoint_seconds=checkpoint_seconds,
        contact=contact,
        obey_robots=obey_robots,
    )
    report = crawler.Report(on_page=_show)
    crawler.crawl(plan, output, report)
    counts = ", ".join(
        f"{name}: {report.counts[name]:,}" for name in ("stored", "unchanged", "skipped", "failed")
    )
    print(f"{counts}. {'Complete.' if report.complete else 'Stopped; run the same command to resume.'}")
    if report.interrupted:
        raise typer.Exit(130)
    if report.counts["failed"]:
        raise TroubletagError(
            f"pages that failed: {report.counts['failed']:,}; the next run tries them again"
        )


def _show(url: str, outcome: str, reason: str) -> None:
    line = f"{outcome:9} {url}{reason and ': '}{reason}"
    print(line if line.isprintable() else ascii(line), file=sys.stderr)
