"""`troubletag serve`."""

from contextlib import suppress
from typing import TYPE_CHECKING, Annotated

import typer

from ner.cli.jobs import ModelOption
from ner.cli.load import DbOption
from ner.errors import TroubletagError

if TYPE_CHECKING:
    import socket

    from fastapi import FastAPI

    from ner.database import Database

HostOption = Annotated[
    str, typer.Option(metavar="ADDRESS", help="Where to listen. Any address but loopback needs a login.")
]
PortOption = Annotated[int, typer.Option(min=0, max=65535, metavar="N", help="0 takes any free port.")]
ProxyNameOption = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="The host name of a reverse proxy in front. It needs a login."),
]


def serve(
    db: DbOption,
    project: Annotated[
        str | None, typer.Option(metavar="FOLDER", help="Ask for a login, with this folder's accounts.")
    ] = None,
    model: ModelOption = None,
    host: HostOption = "127.0.0.1",
    port: PortOption = 8000,
    proxy_name: ProxyNameOption = None,
) -> None:
    """Serve the search pages and their JSON API."""
    from ner.annotation.accounts import Accounts
    from ner.web.app import create_app
    from ner.web.server import Address

    accounts = Accounts.at(project) if project else None
    if project and accounts and not accounts.names():
        raise no_account(project)
    address = Address(host, port, proxy_name)
    app = create_app(address, database=searchable(db, model), accounts=accounts)
    with address.listen() as listener:
        run(app, listener)


def searchable(url: str, model: str | None) -> "Database":
    """The tagger is loaded now, so that the first visitor does not wait for it."""
    from ner.database import Database
    from ner.tagger import load

    database = Database(url, load(model))
    if database.model not in (None, database.tagger().bundle.id):
        typer.echo("troubletag: another bundle tagged this database; give it as --model", err=True)
    return database


def no_account(folder: str) -> TroubletagError:
    return TroubletagError(f"nobody could log in; run `troubletag account add NAME --project {folder}` first")


def run(app: "FastAPI", listener: "socket.socket") -> None:
    from ner.web.server import server_of, url_of

    typer.echo(f"Serving on {url_of(listener)} (Ctrl+C stops it)")
    with suppress(KeyboardInterrupt):
        server_of(app).run([listener])
