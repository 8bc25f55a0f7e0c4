"""What `troubletag tag` prints."""

from typing import TYPE_CHECKING

import typer

if TYPE_CHECKING:
    from ner.spark.tagging.preview import Preview
    from ner.spark.tagging.summary import Summary

MOST_SHOWN = 10


def print_summary(summary: "Summary", output: str) -> None:
    totals, moved = summary.totals, summary.moved
    changes = moved.entities if moved else {}
    see_rejects = f"see {output}/_rejects"
    _line("Posts", totals.posts, _change(totals.posts, moved.posts if moved else 0), f"in {output}/posts")
    _line(
        "Repeated keys", totals.repeated, f"{totals.differing:,} with different texts" * bool(totals.repeated)
    )
    entities = sum(totals.entities.values())
    _line("Entities", entities, _change(entities, sum(changes.values())))
    for label in totals.entities | changes:
        count = totals.entities.get(label, 0)
        _line(f"  {label}", count, _change(count, changes.get(label, 0)))
    _line("Parts written", summary.parts_written)
    _line("Parts skipped", summary.parts_skipped, "already up to date" if summary.parts_skipped else "")
    _line("Rejects", summary.rejects, see_rejects if summary.rejects else "")
    if summary.without_posts:
        _line("Without posts", summary.without_posts, f"files or pages; {see_rejects}")
    if summary.pruned:
        _line("Pruned", summary.pruned, "rows whose input has gone")
    typer.echo(f"{'Seconds':<15}{summary.seconds:>13,.1f}")


def print_preview(preview: "Preview") -> None:
    kinds = {"New": preview.new_files, "Changed": preview.changed_files, "Gone": preview.gone_files}
    for kind, uris in kinds.items():
        _line(f"{kind} files", len(uris))
        for uri in uris[:MOST_SHOWN] + ["..."] * (len(uris) > MOST_SHOWN):
            typer.echo(f"  {_printable(uri)}")
    _line("Bytes to read", preview.bytes_to_read)
    for reason, count in (preview.parts_due or {"": 0}).items():
        _line("Parts due", count, reason)
    _line("Parts skipped", preview.parts_skipped, "already up to date" if preview.parts_skipped else "")
    if preview.pruned is not None:
        _line(
            "Rows to prune", preview.pruned, "and any that changed files have lost" * bool(kinds["Changed"])
        )
    for fault in preview.faults[:MOST_SHOWN]:
        typer.echo(f"Would fail again: {_printable(fault)}")
    typer.echo("This was a dry run: nothing has changed.")


def print_faults(faults: list[str]) -> None:
    for fault in faults[:MOST_SHOWN]:
        typer.echo(f"troubletag: {_printable(fault)}", err=True)
    advice = "mend the cause, or for rejects raise --max-reject-share, then run again"
    typer.echo(f"troubletag: the run is not complete, as {len(faults):,} part(s) failed; {advice}", err=True)


def _line(name: str, count: int, *notes: str) -> None:
    typer.echo("  ".join([f"{name:<15}{count:>13,}", *filter(None, notes)]))


def _change(count: int, change: int) -> str:
    """How a count has moved since the last run."""
    if not change:
        return ""
    return f"{change:+,}" if count == change else f"{change:+,} ({change / (count - change):+.1%})"


def _printable(text: str) -> str:
    return "".join(char if char.isprintable() else " " for char in text)
