"""`troubletag annotate`."""

import sys
from typing import Annotated, Any

import typer

from ner.cli.jobs import ModelOption
from ner.cli.project import link_to_inputs
from ner.cli.reading import with_read_options
from ner.cli.serve import HostOption, PortOption, ProxyNameOption, no_account, run, searchable
from ner.errors import TroubletagError


def _option(text: str, metavar: str = "N", **limits: Any) -> Any:
    return typer.Option(help=text, metavar=metavar, rich_help_panel="A new project", **limits)


@with_read_options
def annotate(
    project: Annotated[str, typer.Option(metavar="FOLDER", help="Holds the labels, accounts and models.")],
    inputs: Annotated[
        list[str] | None,
        typer.Argument(metavar="[INPUT]...", help="For a new project: a corpus, or the results of `tag`."),
    ] = None,
    db: Annotated[str | None, typer.Option(metavar="URL", help="Serve this database's search too.")] = None,
    model: ModelOption = None,
    pool: Annotated[int | None, _option("How many sentences to choose among.", min=1)] = None,
    held_out: Annotated[int | None, _option("How many random sentences score the models.", min=0)] = None,
    batch: Annotated[int | None, _option("How many sentences each round queues.", min=1)] = None,
    overlap: Annotated[
        float | None, _option("The share that two people label.", "0..1", min=0, max=1)
    ] = None,
    measure: Annotated[str | None, _option("How sentences are chosen.", "NAME")] = None,
    host: HostOption = "127.0.0.1",
    port: PortOption = 8000,
    proxy_name: ProxyNameOption = None,
    *,
    read: dict[str, Any],
) -> None:
    """Label sentences in a browser while the model retrains. Run it again to go on."""
    from ner.annotation.project import Project
    from ner.annotation.store import Options
    from ner.settings import Settings
    from ner.web.app import create_app
    from ner.web.server import Address

    is_new = not Project.exists(project)
    if is_new and not inputs:
        raise TroubletagError(
            f"there is no project in {project}; name a corpus or tagged results to start one"
        )
    flags = {"pool": pool, "held_out": held_out, "batch": batch, "overlap": overlap, "measure": measure}
    chosen: dict[str, Any] = {name: value for name, value in flags.items() if value is not None}
    database = searchable(db, model) if db else None
    _ensure_account(project)

    address = Address(host, port, proxy_name)
    with address.listen() as listener:
        if is_new and inputs:
            typer.echo(f"Starting a project in {project}", err=True)
            reading = Settings.load(read=read).read
            created = Project.create(project, inputs, read=reading, model=model, options=Options(**chosen))
            link_to_inputs(created, inputs)
        elif inputs or chosen or read or (model and not db):
            typer.echo(f"Going on with {project}, which keeps its first input, model and options", err=True)
        run(create_app(address, project=Project(project), database=database), listener)


def _ensure_account(folder: str) -> None:
    from ner.annotation.accounts import Accounts

    accounts = Accounts.at(folder)
    if accounts.names():
        return
    if not sys.stdin.isatty():
        raise no_account(folder)
    name = typer.prompt("Name of the first account")
    accounts.add(name, typer.prompt("Password", hide_input=True, confirmation_prompt=True))
