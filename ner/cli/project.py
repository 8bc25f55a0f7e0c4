"""The commands that look after an annotation project: its accounts, and its labels."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ner.cli.training import BundleOption, LabelledArgument, check_writable, report_misaligned
from ner.errors import TroubletagError

if TYPE_CHECKING:
    from ner.annotation.accounts import Accounts
    from ner.annotation.project import Project

account = typer.Typer(help="Say who may log in to the web pages.", no_args_is_help=True)
labels = typer.Typer(help="Import and export a project's labels, and get its models.", no_args_is_help=True)

ProjectOption = Annotated[str, typer.Option("--project", metavar="FOLDER", help="The project's folder.")]
NameArgument = Annotated[str, typer.Argument(metavar="NAME")]


@account.command("add")
def add_account(name: NameArgument, project: ProjectOption) -> None:
    """Add an account. The password is asked for, or read from standard input."""
    from ner.annotation.accounts import Accounts

    Accounts.at(project).add(name, _password())
    typer.echo(f"Added {name}")


@account.command("password")
def set_password(name: NameArgument, project: ProjectOption) -> None:
    """Give an account a new password."""
    _accounts(project).set_password(name, _password())
    typer.echo(f"Changed the password of {name}")


@account.command("remove")
def remove_account(name: NameArgument, project: ProjectOption) -> None:
    """Remove an account. Its labels stay."""
    _accounts(project).remove(name)
    typer.echo(f"Removed {name}")


@account.command("list")
def list_accounts(project: ProjectOption) -> None:
    """Print the accounts' names."""
    for name in _accounts(project).names():
        typer.echo(name)


@labels.command("import")
def import_labels(labelled: LabelledArgument, project: ProjectOption) -> None:
    """Add labelled texts, and any new classes in them."""
    from ner.training.examples import read_examples

    opened, examples = _open(project), read_examples(labelled)
    report_misaligned(examples)
    changed = opened.import_labels(examples)
    typer.echo(f"new or changed: {changed:,}, classes: {', '.join(opened.labels.classes())}")


@labels.command("export")
def export_labels(
    project: ProjectOption,
    output: Annotated[str, typer.Option("--output", "-o", metavar="FILE", help="On disk or at s3://.")],
    format: Annotated[
        str | None, typer.Option(metavar="NAME", help="jsonl, conll or doccano. Else by the file's name.")
    ] = None,
    part: Annotated[str, typer.Option(metavar="NAME", help="all, train or held-out.")] = "all",
) -> None:
    """Write the labels to a file."""
    from ner import storage

    format = format or ("conll" if output.lower().endswith(".conll") else "jsonl")
    storage.write(output, _open(project).export(format, part))
    typer.echo(f"Wrote {output}")


@labels.command("add-class")
def add_class(name: NameArgument, project: ProjectOption) -> None:
    """Add a class of your own."""
    typer.echo(f"Added {_open(project).labels.add_class(name)}")


@labels.command()
def retrain(project: ProjectOption) -> None:
    """Run a round now, and print its log."""
    rounds = _open(project).rounds
    rounds.wait()
    rounds.start()
    status = rounds.wait()
    typer.echo(status.log, nl=False)
    if status.error:
        raise TroubletagError(f"round {status.number} failed: {status.error}")


@labels.command()
def model(
    project: ProjectOption,
    output: BundleOption,
    number: Annotated[int | None, typer.Option("--round", help="This round's, not the one in use.")] = None,
) -> None:
    """Write a round's model, for `tag --model`."""
    from ner import storage

    check_writable(output)
    storage.write(output, _open(project).bundle(number))
    typer.echo(f"Wrote {output}")


def link_to_inputs(opened: "Project", inputs: list[str]) -> None:
    """Results that may only be read are still fit to label."""
    from ner.annotation.forgetting import link

    try:
        link(opened.store, inputs)
    except TroubletagError as error:
        typer.echo(f"troubletag: {error}; `forget` will reach this project only with --project", err=True)


def _open(folder: str) -> "Project":
    from ner.annotation.project import Project

    return Project(folder)


def _accounts(folder: str) -> "Accounts":
    from ner.annotation.accounts import Accounts
    from ner.annotation.store import FILE_NAME

    if not Path(folder, FILE_NAME).expanduser().exists():
        raise TroubletagError(f"{folder} holds no accounts; check its name, or run `troubletag account add`")
    return Accounts.at(folder)


def _password() -> str:
    """Never an argument, which other users of the machine can see."""
    if sys.stdin.isatty():
        return typer.prompt("Password", hide_input=True, confirmation_prompt=True)
    return sys.stdin.readline().rstrip("\r\n")
