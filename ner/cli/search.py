"""`troubletag search`."""

import sys
from datetime import date
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ner.cli.jobs import ModelOption
from ner.cli.load import DbOption
from ner.cli.text import printable
from ner.errors import TroubletagError

if TYPE_CHECKING:
    from ner.database import Hit

_LONGEST_LINE = 300


def search(
    query: Annotated[str, typer.Argument(metavar="QUERY", help="Any text, or - to read standard input.")],
    db: DbOption,
    entity: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Only threads that mention this. May be repeated."),
    ] = None,
    version: Annotated[
        str | None, typer.Option("--version", metavar="NUMBER", help="The version of the first --entity.")
    ] = None,
    source: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Only threads from here. May be repeated.")
    ] = None,
    since: Annotated[str | None, typer.Option(metavar="YYYY[-MM[-DD]]", help="Begun then or later.")] = None,
    until: Annotated[
        str | None, typer.Option(metavar="YYYY[-MM[-DD]]", help="Begun then or earlier.")
    ] = None,
    has_fix: Annotated[bool, typer.Option("--has-fix", help="Only threads with a fix.")] = False,
    limit: Annotated[int, typer.Option(min=1, max=500, help="How many hits.")] = 10,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print a JSON object for each hit, one a line.")
    ] = False,
    model: ModelOption = None,
) -> None:
    """Find the threads about a problem and a set-up. With filters and an empty query, list the newest."""
    import json

    from ner.database import Database, Filters
    from ner.tagger import load

    if query == "-":
        query = sys.stdin.buffer.read().decode(errors="replace")
    days = _day(since, last=False), _day(until, last=True)
    filters = Filters(tuple(entity or ()), version, tuple(source or ()), *days, has_fix)
    database = Database(db, load(model) if model else None)
    if query.strip() and database.model not in (None, database.tagger().bundle.id):
        typer.echo(
            "troubletag: another bundle tagged these posts; give it as --model for the best hits", err=True
        )
    asked = query.strip() or filters != Filters()
    hits = database.search(query, filters, limit=limit).hits if asked else []
    for place, hit in enumerate(hits, 1):
        typer.echo(json.dumps(_record(hit)) if as_json else _shown(place, hit))
    if not hits and not as_json:
        typer.echo("No hits.")


def _day(period: str | None, *, last: bool) -> date | None:
    """The first or the last day of a year, a month or a day."""
    from calendar import monthrange

    if period is None:
        return None
    try:
        year, *rest = map(int, period.split("-"))
        if year < 1000 or len(rest) > 2:
            raise ValueError
        month = rest[0] if rest else 12 if last else 1
        return date(year, month, rest[1] if rest[1:] else monthrange(year, month)[1] if last else 1)
    except (ValueError, OverflowError):
        raise TroubletagError(f"{period!r} is not a date; write it as 2024, 2024-03 or 2024-03-31") from None


def _record(hit: "Hit") -> dict[str, Any]:
    return {
        "id": hit.post.id,
        "source": hit.source,
        "thread": hit.thread,
        "title": hit.title,
        "url": hit.post.url or hit.url,
        "created": hit.created and hit.created.isoformat(),
        "posts": hit.post_count,
        "setup": [name._asdict() for name in hit.setup],
        "symptom": hit.symptom,
        "error": hit.error,
        "fix": hit.fix,
        "excerpt": hit.post.text[slice(*hit.excerpt)],
        "score": round(hit.score, 3),
    }


def _shown(place: int, hit: "Hit") -> str:
    excerpt = hit.post.text[slice(*hit.excerpt)]
    day = f", {hit.created.date()}" if hit.created else ""
    posts = f", {hit.post_count:,} posts" if hit.post_count > 1 else ""
    details = {
        "Set-up": ", ".join(map(str, hit.setup)),
        "Symptom": hit.symptom,
        "Error": hit.error,
        "Text": None if not hit.title or hit.symptom or hit.error else excerpt,
        "Fix": hit.fix,
        "Link": hit.post.url or hit.url,
        "From": hit.source + day + posts,
    }
    lines = [typer.style(f"{place}. {_line(hit.title or excerpt)}", bold=True)]
    for name, value in details.items():
        if value:
            whole = name == "Link"
            lines.append(
                f"   {name:<8} " + typer.style(_line(value, whole), fg="green" if name == "Fix" else None)
            )
    return "\n".join(lines) + "\n"


def _line(text: str, whole: bool = False) -> str:
    line = " ".join(printable(text).split())
    return line if whole or len(line) <= _LONGEST_LINE else line[:_LONGEST_LINE] + "…"
