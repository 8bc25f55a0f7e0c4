"""`troubletag load`."""

from typing import TYPE_CHECKING, Annotated

import typer

from ner.cli.jobs import MasterOption, SettingsOption, shown_progress

if TYPE_CHECKING:
    from ner.database import Loaded

DB_HELP = "A path (SQLite) or a postgresql:// URL."
DbOption = Annotated[str, typer.Option("--db", metavar="URL", envvar="TROUBLETAG_DB", help=DB_HELP)]


def load(
    uri: Annotated[str, typer.Argument(metavar="URI", help="The --output folder of `troubletag tag`.")],
    db: DbOption,
    replace: Annotated[
        bool, typer.Option("--replace", help="Drop the posts that were loaded from other folders.")
    ] = False,
    master: MasterOption = None,
    settings: SettingsOption = None,
) -> None:
    """Load tagged posts into a database. A second load reads only what has changed."""
    from ner.settings import Settings
    from ner.spark.loading import loader

    with loader(db, Settings.load(settings), master) as load_folder, shown_progress() as progress:
        loaded = load_folder(uri, replace=replace, progress=progress)
    print_loaded(loaded, db)


def print_loaded(loaded: "Loaded", db: str) -> None:
    from ner.database.connection import shown

    for name, count, note in (
        ("Parts loaded", loaded.parts_read, f"{loaded.parts_skipped:,} already up to date"),
        ("Posts loaded", loaded.posts_written, ""),
        ("Database", loaded.posts, f"posts in {loaded.threads:,} threads, at {shown(db)}"),
    ):
        typer.echo(f"{name:<15}{count:>13,}  {note}".rstrip())
