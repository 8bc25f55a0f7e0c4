"""`troubletag tag`."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated, Any

import typer

from ner.cli.jobs import (
    InputsArgument,
    MasterOption,
    ModelOption,
    OutputOption,
    SettingsOption,
    shown_progress,
)
from ner.cli.load import DB_HELP, print_loaded
from ner.cli.reading import with_read_options
from ner.cli.tag_summary import print_faults, print_preview, print_summary

EXIT_INCOMPLETE = 3
EXIT_BUSY = 4


@with_read_options
def tag(
    inputs: InputsArgument,
    output: OutputOption,
    db: Annotated[
        str | None, typer.Option("--db", metavar="URL", help=f"Then load the results. {DB_HELP}")
    ] = None,
    model: ModelOption = None,
    min_confidence: Annotated[
        float | None, typer.Option(metavar="0..1", help="Leave out entities that are less sure than this.")
    ] = None,
    attributes: Annotated[
        str | None,
        typer.Option(
            metavar="WORD", help="Attribute values: precise, balanced (unless given), complete or off."
        ),
    ] = None,
    max_reject_share: Annotated[
        float | None,
        typer.Option(metavar="0..1", help="Fail if more of a part's records are broken. 0.1 unless given."),
    ] = None,
    prune: Annotated[
        bool, typer.Option("--prune", help="Drop the rows of posts that these inputs no longer hold.")
    ] = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Say what would be done and why, and change nothing.")
    ] = False,
    master: MasterOption = None,
    settings: SettingsOption = None,
    *,
    read: dict[str, Any],
) -> None:
    """Tag a corpus on Spark and write Parquet. A second run does only what has changed."""
    from ner.settings import Settings
    from ner.spark.tagging.job import tag_corpus
    from ner.spark.tagging.preview import preview

    flags = {"model": model, "min_confidence": min_confidence, "max_reject_share": max_reject_share}
    chosen = Settings.load(settings, read=read, tag=flags | {"attributes": attributes})
    if dry_run:
        print_preview(preview(inputs, output, chosen, prune=prune, db=db))
        return
    with _as_scheduled(), shown_progress() as progress:
        summary = tag_corpus(inputs, output, chosen, prune=prune, db=db, master=master, progress=progress)
    print_summary(summary, output.rstrip("/"))
    if db and summary.loaded:
        print_loaded(summary.loaded, db)
    if summary.faults:
        print_faults(summary.faults)
        raise typer.Exit(EXIT_INCOMPLETE)


@contextmanager
def _as_scheduled() -> Iterator[None]:
    """A scheduler stops a run with SIGTERM, and tells a busy output from a fault by the exit code."""
    from ner.storage.lock import Busy

    before = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    except Busy as busy:
        typer.echo(f"troubletag: {busy}", err=True)
        raise typer.Exit(EXIT_BUSY) from None
    finally:
        signal.signal(signal.SIGTERM, before)
