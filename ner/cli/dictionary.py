"""`troubletag dictionary`: build the dictionaries, find names that they lack, and add those."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ner.cli.jobs import MasterOption, ModelOption, SettingsOption
from ner.cli.training import BundleOption, ShareOption, check_writable, save

if TYPE_CHECKING:
    from ner.bundle import Bundle
    from ner.dictionary.lists import Name

app = typer.Typer(help="Build and extend the dictionaries of names.", no_args_is_help=True)

ListsArgument = Annotated[
    list[str] | None,
    typer.Argument(
        metavar="[LIST]...",
        help="Your own names: LABEL=FILE with one on each line, or a table with the columns name and label.",
        show_default=False,
    ),
]
AliasesOption = Annotated[
    list[str] | None,
    typer.Option("--aliases", metavar="FILE", help="A table of alias, name, version and label."),
]
EncodingOption = Annotated[
    str | None, typer.Option(metavar="NAME", help="The encoding of the lists, such as cp1252.")
]


@app.command()
def build(
    output: BundleOption,
    lists: ListsArgument = None,
    aliases: AliasesOption = None,
    encoding: EncodingOption = None,
    model: ModelOption = None,
    packages: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A Debian package index, in place of apt's own.")
    ] = None,
    share: ShareOption = Path("/usr/share"),
) -> None:
    """Write a bundle whose dictionaries are made afresh from the public lists and yours."""
    from ner.tagger import open_bundle
    from ner.training.dictionaries import build_dictionaries

    own = _read(lists, aliases, encoding)
    check_writable(output)
    _save(build_dictionaries(open_bundle(model), *own, share=share, package_index=packages), output)


@app.command()
def add(
    output: BundleOption,
    lists: ListsArgument = None,
    aliases: AliasesOption = None,
    encoding: EncodingOption = None,
    model: ModelOption = None,
) -> None:
    """Write a bundle that also knows your names and aliases. It needs no retraining."""
    from ner.tagger import open_bundle
    from ner.training.dictionaries import add_names

    if not lists and not aliases:
        raise typer.BadParameter("give a list of names, or --aliases")
    own = _read(lists, aliases, encoding)
    check_writable(output)
    _save(add_names(open_bundle(model), *own), output)


@app.command()
def suggest(
    results: Annotated[str, typer.Argument(metavar="URI", help="The output of `tag`.")],
    output: Annotated[str, typer.Option("--output", "-o", metavar="FILE", help="The CSV file to write.")],
    limit: Annotated[int, typer.Option(min=1, help="How many names to list.")] = 500,
    model: ModelOption = None,
    master: MasterOption = None,
    settings: SettingsOption = None,
) -> None:
    """Rank the names that `tag` found and no dictionary holds, on Spark."""
    from ner import storage
    from ner.dictionary.suggestions import to_csv
    from ner.settings import Settings
    from ner.spark.training.suggest import suggest_names

    chosen = Settings.load(settings, tag={"model": model}, spark={"master": master})
    check_writable(output)
    suggestions = suggest_names(results, chosen, limit)
    storage.write(output, to_csv(suggestions))
    typer.echo(
        f"Wrote {len(suggestions):,} names to {output}. Keep the right rows, and give it to `dictionary add`."
    )


def _read(
    lists: list[str] | None, aliases: list[str] | None, encoding: str | None
) -> tuple[list["Name"], list[str]]:
    from ner.dictionary.lists import users_names, users_text

    names = [name for each in lists or [] for name in users_names(each, encoding)]
    return names, [users_text(each, encoding) for each in aliases or []]


def _save(bundle: "Bundle", output: str) -> None:
    typer.echo(
        ", ".join(f"{label}: {count:,}" for label, count in bundle.meta["made"]["dictionaries"].items())
    )
    save(bundle, output)
