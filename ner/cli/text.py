"""`troubletag text`."""

import sys
from typing import TYPE_CHECKING, Annotated

import typer

from ner.cli.jobs import ModelOption

if TYPE_CHECKING:
    from ner.entity import Entity

_COLOURS = {"APPLICATION": "green", "PLATFORM": "cyan", "HARDWARE": "yellow", "VENDOR": "magenta"}


def text(
    post: Annotated[str, typer.Argument(metavar="TEXT", help="The text, or - to read standard input.")],
    as_json: Annotated[bool, typer.Option("--json", help="Print the entities as a JSON array.")] = False,
    model: ModelOption = None,
    min_confidence: Annotated[
        float, typer.Option(min=0, max=1, help="Leave out entities that are less sure than this.")
    ] = 0.0,
) -> None:
    """Tag one text, without Spark."""
    import json

    from ner.tagger import load

    if post == "-":
        post = sys.stdin.buffer.read().decode(errors="replace")
    [entities] = load(model, min_confidence=min_confidence).tag([post])
    if as_json:
        typer.echo(json.dumps([entity._asdict() for entity in entities]))
    else:
        _show(post, entities)


def _show(post: str, entities: list["Entity"]) -> None:
    shown, reached = "", 0
    for entity in entities:
        shown += _printable(post[reached : entity.start]) + _coloured(entity.text, entity.label)
        reached = entity.end
    typer.echo(shown + _printable(post[reached:]) + "\n")
    width = max((len(entity.text) for entity in entities), default=0)
    for entity in entities:
        name = _printable(entity.name + (f", version {entity.version}" if entity.version else ""))
        label = _coloured(f"{entity.label:<11}", entity.label)
        typer.echo(
            f"{label}  {_printable(' '.join(entity.text.split())):<{width}}  {entity.confidence:.2f}  {name}"
        )
    if not entities:
        typer.echo("No entities.")


def _coloured(words: str, label: str) -> str:
    return typer.style(_printable(words), fg=_COLOURS.get(label, "blue"), bold=True)


def _printable(words: str) -> str:
    """A post's control characters must not reach the terminal."""
    return "".join(each if each.isprintable() or each in "\n\t" else " " for each in words)
