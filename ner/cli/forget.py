"""`troubletag forget`."""

from typing import Annotated

import typer

from ner.cli.load import DB_HELP
from ner.errors import TroubletagError


def forget(
    source: Annotated[str, typer.Option("--source", metavar="NAME", help="The posts' source.")],
    ids: Annotated[
        list[str] | None, typer.Option("--id", metavar="ID", help="A post. May be repeated.")
    ] = None,
    everything: Annotated[
        bool, typer.Option("--all", help="The whole source, and its future posts.")
    ] = False,
    db: Annotated[
        str | None, typer.Option("--db", metavar="URL", envvar="TROUBLETAG_DB", help=DB_HELP)
    ] = None,
    outputs: Annotated[
        list[str] | None,
        typer.Option(
            "--output", "-o", metavar="URI", help="A results folder, besides those that --db has loaded."
        ),
    ] = None,
    projects: Annotated[
        list[str] | None,
        typer.Option(
            "--project", metavar="FOLDER", help="An annotation project, besides those started on the results."
        ),
    ] = None,
) -> None:
    """Remove posts from results, database and annotation projects for good. They do not come back."""
    from ner import database, storage
    from ner.annotation import forgetting
    from ner.annotation.project import Project
    from ner.database.connection import shown
    from ner.database.forgetting import folders_of
    from ner.storage.forget import forget_posts
    from ner.storage.results import Results

    ids = ids or []
    if bool(ids) == everything or not all(ids):
        raise TroubletagError("give either --id for each post, or --all for the whole source")
    if not db and not outputs and not projects:
        raise TroubletagError("give --db, --output or --project")
    stores = [Project(folder).store for folder in projects or []]
    named = [*map(storage.resolve, outputs or [])]
    loaded_from = folders_of(db) if db else []
    removed = 0
    for folder in dict.fromkeys(named + loaded_from):
        if folder in named or storage.stat(Results(folder).manifest):
            removed += _report(forget_posts(folder, source, ids), folder)
        else:
            typer.echo(f"troubletag: no results at {folder}; if they moved, give them as --output", err=True)
    if db:
        removed += _report(database.forget(db, source, ids), shown(db))
    for folder in (folder for results in named + loaded_from for folder in forgetting.linked(results)):
        if Project.exists(folder):
            stores.append(Project(folder).store)
        else:
            typer.echo(f"troubletag: no project at {folder}; if it moved, give it as --project", err=True)
    for place, store in {str(store.folder): store for store in stores}.items():
        removed += _report(forgetting.forget(store, source, ids), place)
    if not removed:
        typer.echo("troubletag: no post had this source and id; any that comes later stays out", err=True)


def _report(rows: int, place: str) -> int:
    typer.echo(f"Removed {rows:,} row(s) from {place}")
    return rows
