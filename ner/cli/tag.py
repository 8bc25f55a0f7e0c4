"""`troubletag tag`."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from ner.cli.jobs import (
    InputsArgument,
    MasterOption,
    ModelOption,
    OutputOption,
    SettingsOption,
    shown_progress,
)
from ner.cli.reading import with_read_options

if TYPE_CHECKING:
    from ner.spark.tagging.summary import Summary

EXIT_INCOMPLETE = 3
FAULTS_SHOWN = 10


@with_read_options
def tag(
    inputs: InputsArgument,
    output: OutputOption,
    model: ModelOption = None,
    min_confidence: Annotated[
        float | None, typer.Option(metavar="0..1", help="Leave out entities that are less sure than this.")
    ] = None,
    max_reject_share: Annotated[
        float | None,
        typer.Option(metavar="0..1", help="Fail if more of a part's records are broken. 0.1 unless given."),
    ] = None,
    master: MasterOption = None,
    settings: SettingsOption = None,
    *,
    read: dict[str, Any],
) -> None:
    """Tag a corpus on Spark and write Parquet. A second run does only what has changed."""
    from ner.settings import Settings
    from ner.spark.tagging.job import tag_corpus

    flags = {"model": model, "min_confidence": min_confidence, "max_reject_share": max_reject_share}
    chosen = Settings.load(settings, read=read, tag=flags)
    with shown_progress() as progress:
        summary = tag_corpus(inputs, output, chosen, master=master, progress=progress)
    _print_summary(summary, output.rstrip("/"))
    if summary.faults:
        _print_faults(summary.faults)
        raise typer.Exit(EXIT_INCOMPLETE)


def _print_summary(summary: "Summary", output: str) -> None:
    totals = summary.totals
    see_rejects = f"see {output}/_rejects"
    lines = [
        ("Posts", totals.posts, f"in {output}/posts"),
        (
            "Repeated keys",
            totals.repeated,
            f"{totals.differing:,} with different texts" if totals.repeated else "",
        ),
        ("Entities", sum(totals.entities.values()), ""),
        *((f"  {label}", count, "") for label, count in totals.entities.items()),
        ("Parts written", summary.parts_written, ""),
        ("Parts skipped", summary.parts_skipped, "already up to date" if summary.parts_skipped else ""),
        ("Rejects", summary.rejects, see_rejects if summary.rejects else ""),
    ]
    if summary.without_posts:
        lines.append(("Without posts", summary.without_posts, f"files or pages; {see_rejects}"))
    for name, count, note in lines:
        typer.echo(f"{name:<15}{count:>13,}  {note}".rstrip())
    typer.echo(f"{'Seconds':<15}{summary.seconds:>13,.1f}")


def _print_faults(faults: list[str]) -> None:
    for fault in faults[:FAULTS_SHOWN]:
        typer.echo("troubletag: " + "".join(char if char.isprintable() else " " for char in fault), err=True)
    advice = "mend the input or raise --max-reject-share, then run again"
    typer.echo(f"troubletag: the run is not complete, as {len(faults):,} part(s) failed; {advice}", err=True)
