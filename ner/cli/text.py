"""`troubletag text`."""

import sys
from typing import TYPE_CHECKING, Annotated

import typer

from ner.cli.jobs import ModelOption

if TYPE_CHECKING:
    from ner.attributes.value import Value
    from ner.entity import Entity

_COLOURS = {"APPLICATION": "green", "PLATFORM": "cyan", "HARDWARE": "yellow", "VENDOR": "magenta"}


def text(
    post: Annotated[str, typer.Argument(metavar="TEXT", help="The text, or - to read standard input.")],
    as_json: Annotated[bool, typer.Option("--json", help="Print the entities as a JSON array.")] = False,
    with_attributes: Annotated[
        bool, typer.Option("--attributes", help="With --json, print an object: `entities` and `attributes`.")
    ] = False,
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
    tagger = load(model, min_confidence=min_confidence)
    [entities] = tagger.tag([post])
    listed = [entity._asdict() for entity in entities]
    if not as_json:
        _show(post, entities)
        _show_values(*tagger.attributes([post]))
    elif with_attributes:
        values = [value._asdict() for value in tagger.attributes([post])[0]]
        typer.echo(json.dumps({"entities": listed, "attributes": values}))
    else:
        typer.echo(json.dumps(listed))


def _show(post: str, entities: list["Entity"]) -> None:
    shown, reached = "", 0
    for entity in entities:
        shown += printable(post[reached : entity.start]) + _coloured(entity.text, entity.label)
        reached = entity.end
    typer.echo(shown + printable(post[reached:]) + "\n")
    width = max((len(entity.text) for entity in entities), default=0)
    for entity in entities:
        name = printable(entity.name + (f", version {entity.version}" if entity.version else ""))
        label = _coloured(f"{entity.label:<11}", entity.label)
        typer.echo(
            f"{label}  {printable(' '.join(entity.text.split())):<{width}}  {entity.confidence:.2f}  {name}"
        )
    if not entities:
        typer.echo("No entities.")


def _show_values(values: list["Value"]) -> None:
    width = max((len(value.attribute) for value in values), default=0)
    rows = (
        f"\n{each.attribute:<{width}}  {each.confidence:.2f}  {' '.join(each.text.split())}"
        for each in values
    )
    typer.echo(printable("".join(rows)), nl=bool(values))


def _coloured(words: str, label: str) -> str:
    return typer.style(printable(words), fg=_COLOURS.get(label, "blue"), bold=True)


def printable(words: str) -> str:
    """A post's control characters must not reach the terminal."""
    return "".join(each if each.isprintable() or each in "\n\t" else " " for each in words)
