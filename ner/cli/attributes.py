"""`troubletag attributes`."""

from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

from ner.cli.jobs import InputsArgument, MasterOption, ModelOption, SettingsOption, shown_progress
from ner.cli.text import printable
from ner.cli.training import BundleOption, check_writable, save

if TYPE_CHECKING:
    from ner.training.attributes.entries import Entry
    from ner.training.evaluation import Score

app = typer.Typer(help="Learn, score and extract attribute values, such as symptoms.", no_args_is_help=True)

Prefer = StrEnum("Prefer", ["precise", "balanced", "complete"])
Combine = StrEnum("Combine", ["best", "vote", "union", "intersection"])
Language = StrEnum("Language", ["en", "ja"])
Match = StrEnum("Match", ["exact", "overlap"])

ExamplesArgument = Annotated[
    list[str],
    typer.Argument(metavar="EXAMPLES...", help="Texts with spans or values: JSON Lines, .csv or .tsv."),
]
EncodingOption = Annotated[str | None, typer.Option(metavar="NAME", help="Of files that are not Unicode.")]
PreferOption = Annotated[Prefer, typer.Option(help="Fewer wrong values, or fewer missed ones.")]
MISSING_SHOWN = 20


@app.command()
def train(
    examples: ExamplesArgument,
    output: BundleOption,
    model: ModelOption = None,
    condition: Annotated[
        list[str] | None,
        typer.Option(
            metavar="WORDS", help="Such as svm+ioe2. Repeat it. crf+rich and svm+rich unless given."
        ),
    ] = None,
    combine: Annotated[Combine, typer.Option(help="How the conditions' values are combined.")] = Combine.best,
    match: Annotated[
        Match, typer.Option(help="When a value is right. Use overlap for clauses.")
    ] = Match.exact,
    language: Language = Language.en,
    entities: Annotated[
        str | None, typer.Option(metavar="FILE", help="For Japanese: spans to train an entity tagger on.")
    ] = None,
    only_with_values: Annotated[
        bool, typer.Option("--only-with-values", help="Take an empty cell as unknown, not as no value.")
    ] = False,
    min_entries: Annotated[int, typer.Option(help="Skip an attribute that fewer entries have.")] = 10,
    encoding: EncodingOption = None,
    master: MasterOption = None,
    settings: SettingsOption = None,
) -> None:
    """Fit a chunker for each attribute and condition on Spark. The bundle's other parts come from --model."""
    from ner.settings import Settings
    from ner.spark.training.attributes import train_attributes
    from ner.tagger import open_bundle
    from ner.training.attributes.entries import read_entries
    from ner.training.attributes.train import Options

    chosen = Settings.load(settings, spark={"master": master})
    conditions = tuple(condition or Options.conditions)
    options = Options(conditions, combine.value, language.value, match.value, only_with_values, min_entries)
    bundle, entries = open_bundle(model), read_entries(examples, encoding)
    entity_entries = read_entries([entities], encoding) if entities else []
    check_writable(output)
    _report_examples(entries, min_entries)
    with shown_progress() as progress:
        trained = train_attributes(
            bundle, entries, options, chosen, entity_entries=entity_entries, progress=progress
        )
    rows = [(" ".join(key), f"{_figures(score)}  {rule}") for key, (rule, score) in trained.held_out.items()]
    _print_rows([("Held out", f"{_HEADINGS}  Balanced rule"), *rows])
    save(trained.bundle, output)


@app.command()
def evaluate(
    examples: ExamplesArgument,
    model: ModelOption = None,
    prefer: PreferOption = Prefer.balanced,
    match: Annotated[Match | None, typer.Option(help="As in training, unless given.")] = None,
    encoding: EncodingOption = None,
) -> None:
    """Print each attribute's precision, recall and F: on the entries that have it, and on all."""
    from ner.tagger import load
    from ner.training.attributes import scoring
    from ner.training.attributes.entries import check_labelled, read_entries

    entries = read_entries(examples, encoding)
    check_labelled(entries)
    scores = scoring.evaluate(load(model), entries, prefer, match)
    if unlearned := {(each.category, name) for each in entries for name in each.values} - scores.keys():
        names = ", ".join(map(" ".join, sorted(unlearned)))
        typer.echo(printable(f"Not scored, as the model lacks them: {names}"), err=True)
    micro = [scoring.total(pair[protocol] for pair in scores.values()) for protocol in (0, 1)]
    rows = [
        (" ".join(key), f"{_figures(having)}{_figures(every)}{every.expected:8,}")
        for key, (having, every) in [*scores.items(), (("all",), micro)]
    ]
    titles = f"{'Entries that have it':>{len(_HEADINGS)}}{'All entries':>{len(_HEADINGS)}}"
    _print_rows([("", titles), ("Attribute", f"{2 * _HEADINGS}  Values"), *rows])


@app.command()
def extract(
    texts: Annotated[
        list[str], typer.Argument(metavar="TEXTS...", help="JSON Lines, .csv or .tsv with a `text`.")
    ],
    model: ModelOption = None,
    category: Annotated[
        str | None, typer.Option(metavar="NAME", help="Of every text, in place of its own `category`.")
    ] = None,
    prefer: PreferOption = Prefer.balanced,
    encoding: EncodingOption = None,
) -> None:
    """Print each text's values as JSON Lines, without Spark."""
    import json

    from ner.tagger import load
    from ner.training.attributes import scoring
    from ner.training.attributes.entries import read_entries

    entries = [each._replace(category=category or each.category) for each in read_entries(texts, encoding)]
    for entry, values in zip(entries, scoring.extract(load(model), entries, prefer), strict=True):
        found = [value._asdict() for value in values]
        typer.echo(json.dumps({"id": entry.id or entry.origin, "category": entry.category, "values": found}))


@app.command()
def restore_labels(
    labels: Annotated[str, typer.Argument(metavar="LABELS", help="Spans stored as post ids and offsets.")],
    corpus: InputsArgument,
    output: Annotated[str, typer.Option("--output", "-o", metavar="FILE", help="JSON Lines, for `train`.")],
) -> None:
    """Join spans that are stored without text to the corpus that they were made on."""
    from ner import storage
    from ner.training.attributes.entries import to_json_lines
    from ner.training.standoff import restore

    examples = restore(labels, corpus)
    storage.write(output, to_json_lines(examples))
    typer.echo(f"Wrote {len(examples):,} labelled texts to {output}")


def _report_examples(entries: list["Entry"], min_entries: int) -> None:
    from ner.training.attributes.train import count_entries

    typer.echo(f"texts: {len(entries):,}, spans: {sum(len(entry.spans) for entry in entries):,}")
    missing = [f"  {each.origin}: {name} {value!r}" for each in entries for name, value in each.missing]
    if missing:
        typer.echo(f"{len(missing):,} value(s) are not in their texts, and are left out:", err=True)
        typer.echo(printable("\n".join(missing[:MISSING_SHOWN])), err=True)
    if len(missing) > MISSING_SHOWN:
        typer.echo(f"  and {len(missing) - MISSING_SHOWN:,} more", err=True)
    counts = sorted(count_entries(entries).items())
    if skipped := [f"{' '.join(key)} ({count})" for key, count in counts if count < min_entries]:
        typer.echo(
            printable(f"Skipped, as under {min_entries} entries have them: {', '.join(skipped)}"), err=True
        )


_HEADINGS = "  Precision  Recall      F"


def _figures(score: "Score") -> str:
    return f"{100 * score.precision:11.1f}{100 * score.recall:8.1f}{100 * score.f:7.1f}"


def _print_rows(rows: list[tuple[str, str]]) -> None:
    width = max(len(name) for name, _ in rows)
    for name, figures in rows:
        typer.echo(printable(f"{name:<{width}}{figures}"))
