"""The commands that build a bundle and score it."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ner.cli.jobs import (
    InputsArgument,
    MasterOption,
    ModelOption,
    OutputOption,
    SettingsOption,
    shown_progress,
)
from ner.cli.reading import with_read_options

if TYPE_CHECKING:
    from ner.bundle import Bundle
    from ner.training.examples import Example

BundleOption = Annotated[
    str, typer.Option("--output", "-o", metavar="BUNDLE", help="The file to write, on disk or at s3://.")
]
ShareOption = Annotated[Path, typer.Option(metavar="FOLDER", help="Where Debian's packages keep their data.")]
SentencesArgument = Annotated[str, typer.Argument(metavar="URI", help="The output of `preprocess`.")]
LabelledArgument = Annotated[
    list[str],
    typer.Argument(metavar="LABELLED...", help="Labelled texts: JSON Lines, .conll or marked .txt."),
]
MISALIGNED_SHOWN = 5


def train_pos(
    treebank: Annotated[str, typer.Argument(metavar="TREEBANK", help="A CoNLL-U file with Penn tags.")],
    output: BundleOption,
    share: ShareOption = Path("/usr/share"),
) -> None:
    """Start a new bundle with a POS model and lemmas."""
    from ner.text.treebank import read_treebank
    from ner.training.pos import learn_pos

    check_writable(output)
    save(learn_pos(read_treebank(treebank), share), output)


@with_read_options
def preprocess(
    inputs: InputsArgument,
    output: OutputOption,
    model: ModelOption = None,
    exclude: Annotated[
        str | None, typer.Option(metavar="FILE", help="Ids of posts to leave out, one a line.")
    ] = None,
    master: MasterOption = None,
    settings: SettingsOption = None,
    *,
    read: dict[str, Any],
) -> None:
    """Split a corpus into POS-tagged sentences, on Spark."""
    from ner.settings import Settings
    from ner.spark.training.preprocess import preprocess

    chosen = Settings.load(settings, read=read, spark={"master": master})
    with shown_progress() as progress:
        counts = preprocess(inputs, output, chosen, model=model, exclude=exclude, progress=progress)
    typer.echo(", ".join(f"{name}: {count:,}" for name, count in counts._asdict().items()))


def cluster(
    sentences: SentencesArgument,
    output: BundleOption,
    model: ModelOption = None,
    master: MasterOption = None,
    settings: SettingsOption = None,
) -> None:
    """Learn word classes from preprocessed sentences, on Spark. Run `train` on the result."""
    from ner.settings import Settings
    from ner.spark.training.cluster import cluster_words
    from ner.tagger import open_bundle

    chosen = Settings.load(settings, spark={"master": master})
    check_writable(output)
    save(cluster_words(sentences, open_bundle(model), chosen), output)


def autolabel(
    sentences: SentencesArgument,
    output: OutputOption,
    model: ModelOption = None,
    count: Annotated[
        int | None, typer.Option(help="How many sentences to draw. 250,000 unless given.")
    ] = None,
    master: MasterOption = None,
    settings: SettingsOption = None,
) -> None:
    """Label preprocessed sentences by dictionary, on Spark, for the context-only CRF."""
    from ner.settings import Settings
    from ner.spark.training.autolabel import autolabel_sentences

    chosen = Settings.load(settings, train={"autolabelled_sentences": count}, spark={"master": master})
    with shown_progress() as progress:
        labelled = autolabel_sentences(sentences, output, chosen, model=model, progress=progress)
    typer.echo(f"sentences: {labelled:,}")


def train(
    labelled: LabelledArgument,
    output: BundleOption,
    model: ModelOption = None,
    autolabelled: Annotated[
        str | None,
        typer.Option(metavar="URI", help="The output of `autolabel`, to fit a new context-only CRF."),
    ] = None,
    features: Annotated[
        str | None, typer.Option(metavar="NAME", help="base, dictionaries, context or full (unless given).")
    ] = None,
    master: MasterOption = None,
    settings: SettingsOption = None,
) -> None:
    """Fit the CRFs on Spark and write a bundle. Its other parts come from --model."""
    from ner.settings import Settings
    from ner.spark.training.train import train_bundle
    from ner.tagger import open_bundle
    from ner.training.examples import read_examples

    chosen = Settings.load(settings, train={"features": features}, spark={"master": master})
    bundle, examples = open_bundle(model), read_examples(labelled)
    check_writable(output)
    report_misaligned(examples)
    with shown_progress() as progress:
        bundle = train_bundle(bundle, examples, chosen, autolabelled=autolabelled, progress=progress)
    save(bundle, output)


def evaluate(labelled: LabelledArgument, model: ModelOption = None) -> None:
    """Print precision, recall and F for each class."""
    from ner.tagger import load
    from ner.training.evaluation import evaluate
    from ner.training.examples import read_examples

    scores = evaluate(load(model), read_examples(labelled))
    width = max(map(len, [*scores, "Class"]))
    typer.echo(f"{'Class':<{width}}  Precision  Recall      F  Entities")
    for label, each in scores.items():
        figures = (
            f"{100 * each.precision:11.1f}{100 * each.recall:8.1f}{100 * each.f:7.1f}{each.expected:10,}"
        )
        typer.echo(f"{label:<{width}}{figures}")


def restore_labels(
    labels: Annotated[str, typer.Argument(metavar="LABELS", help="Labels stored as post ids and offsets.")],
    corpus: InputsArgument,
    output: Annotated[str, typer.Option("--output", "-o", metavar="FILE", help="JSON Lines, for `train`.")],
) -> None:
    """Join labels that are stored without text to the corpus that they were made on."""
    from ner import storage
    from ner.training.examples import to_json_lines
    from ner.training.standoff import restore

    examples = restore(labels, corpus)
    storage.write(output, to_json_lines(examples))
    typer.echo(f"Wrote {len(examples):,} labelled texts to {output}")


def check_writable(output: str) -> None:
    """Before the work, so that none is lost to a wrong bucket or folder."""
    from ner import storage
    from ner.errors import TroubletagError

    if output.endswith("/") or storage.walk(output):
        raise TroubletagError(f"{output} is a folder; name the file to write, such as model.bundle")
    storage.write(f"{output}.probe", b"")
    storage.delete(f"{output}.probe")


def save(bundle: "Bundle", output: str) -> None:
    from ner import storage

    data = bundle.to_bytes()
    storage.write(output, data)
    typer.echo(f"Wrote {output}, {len(data) / 1e6:.1f} MB")


def report_misaligned(examples: list["Example"]) -> None:
    from ner.text.split import split
    from ner.training.examples import misaligned

    found = misaligned(examples, split([example.text for example in examples]))
    typer.echo(f"texts: {len(examples):,}, entities: {sum(len(each.spans) for each in examples):,}")
    if found:
        typer.echo(f"{len(found):,} entities start or end inside a token, and are widened to it:", err=True)
    for example, (start, end, _) in found[:MISALIGNED_SHOWN]:
        typer.echo(
            f"  {example.text[start:end]!r} in {example.text[max(start - 20, 0) : end + 20]!r}", err=True
        )
