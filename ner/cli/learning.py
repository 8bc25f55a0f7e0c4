"""The commands of active learning that need no project: select, adapt and simulate."""

from typing import Annotated, Any

import typer

from ner.cli.jobs import InputsArgument, MasterOption, ModelOption, SettingsOption, shown_progress
from ner.cli.project import link_to_inputs
from ner.cli.reading import with_read_options
from ner.cli.training import BundleOption, LabelledArgument, check_writable, report_misaligned, save
from ner.errors import TroubletagError

_MEASURES = "least_confidence, margin, token_entropy, total_token_entropy, sequence_entropy, n_best_entropy"


@with_read_options
def select(
    inputs: InputsArgument,
    output: Annotated[
        str | None, typer.Option("--output", "-o", metavar="FILE", help="Write them here, as JSON Lines.")
    ] = None,
    project: Annotated[
        str | None, typer.Option(metavar="FOLDER", help="Use this project's model, and queue them there.")
    ] = None,
    model: ModelOption = None,
    count: Annotated[int, typer.Option(help="How many sentences to choose.")] = 100,
    measure: Annotated[str, typer.Option(metavar="NAME", help=f"ours, {_MEASURES}.")] = "ours",
    matching: Annotated[
        str, typer.Option(metavar="REGEX", help="Only sentences that hold this, in any letter case.")
    ] = "",
    master: MasterOption = None,
    settings: SettingsOption = None,
    *,
    read: dict[str, Any],
) -> None:
    """Choose the sentences of a corpus that are most worth labelling, on Spark."""
    from ner import storage
    from ner.annotation import queue
    from ner.annotation.pool import to_json_lines
    from ner.annotation.project import Project
    from ner.settings import Settings
    from ner.spark.training.select import select_sentences
    from ner.tagger import read_bundle

    if not output and not project:
        raise TroubletagError("the sentences have nowhere to go; give --output, --project or both")
    chosen = Settings.load(settings, read=read, spark={"master": master})
    opened = Project(project) if project else None
    if output:
        check_writable(output)
    with shown_progress() as progress:
        sentences = select_sentences(
            inputs,
            opened.bundle() if opened and not model else read_bundle(model),
            chosen,
            scratch=str(opened.store.staging) if opened and not output else f"{output}._staging",
            count=count,
            measure=measure,
            matching=matching,
            known=queue.known(opened.store) if opened else [],
            progress=progress,
        )
    if output:
        storage.write(output, to_json_lines(sentences))
        typer.echo(f"Wrote {len(sentences):,} sentences to {output}")
    if opened:
        link_to_inputs(opened, inputs)
        typer.echo(f"Queued {opened.enqueue(sentences):,} sentences in {project}")


def adapt(labelled: LabelledArgument, output: BundleOption, model: ModelOption = None) -> None:
    """Teach a bundle your own names and classes, from a few hundred labelled sentences."""
    from ner.tagger import open_bundle
    from ner.training.adapting import adapt, classes_of, with_class_names
    from ner.training.examples import read_examples

    bundle = open_bundle(model)
    examples = with_class_names(read_examples(labelled), classes_of(bundle))
    check_writable(output)
    report_misaligned(examples)
    adapted = adapt(bundle, examples)
    typer.echo(f"classes: {', '.join(sorted(classes_of(adapted)))}")
    save(adapted, output)


def simulate(
    labelled: LabelledArgument,
    test: Annotated[list[str], typer.Option(metavar="LABELLED", help="Other labelled texts, to score on.")],
    strategy: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help=f"random, ours, {_MEASURES}. All unless given.")
    ] = None,
    seeds: Annotated[int, typer.Option(min=1, help="How many times to replay each strategy.")] = 3,
    batch: Annotated[int, typer.Option(help="Sentences labelled in each round.")] = 100,
    until: Annotated[int, typer.Option(help="Sentences labelled in all.")] = 2_000,
    output: Annotated[
        str | None, typer.Option("--output", "-o", metavar="FILE", help="Write every step, as JSON Lines.")
    ] = None,
    model: ModelOption = None,
) -> None:
    """Replay active learning from scratch, with known labels in place of a person."""
    import orjson

    from ner import storage
    from ner.annotation.simulation import STRATEGIES, simulate, summary
    from ner.tagger import open_bundle
    from ner.training.examples import read_examples

    data = open_bundle(model), read_examples(labelled), read_examples(test)
    if output:
        check_writable(output)
    steps = []
    replay = simulate(*data, strategies=strategy or STRATEGIES, seeds=range(seeds), batch=batch, until=until)
    try:
        for step in replay:
            steps.append(step)
            line = f"{step.strategy}, seed {step.seed}: {step.sentences:,} sentences, F {100 * step.f:.1f}"
            typer.echo(line, err=True)
        typer.echo(summary(steps))
    finally:  # A replay takes minutes, so one that is cut short keeps its steps.
        if output and steps:
            storage.write(output, b"".join(orjson.dumps(step._asdict()) + b"\n" for step in steps))
