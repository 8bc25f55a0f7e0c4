"""Fit the CRFs. CRFsuite uses one core, so each fit is one Spark task, on an executor."""

from collections.abc import Iterator, Sequence
from functools import partial

from ner.bundle import Bundle
from ner.errors import TroubletagError
from ner.model.crf import CrfOptions
from ner.model.features import FEATURE_SETS
from ner.settings import Settings
from ner.spark.session import check_executors, session
from ner.spark.tasks import Progress, run, silent
from ner.spark.training.datasets import AUTOLABELLED, read_batches
from ner.training.crfs import Tagged, fit_context, fit_final
from ner.training.examples import Example


def train_bundle(
    bundle: Bundle,
    examples: Sequence[Example],
    settings: Settings,
    *,
    autolabelled: str | None = None,
    progress: Progress = silent,
) -> Bundle:
    """Without `autolabelled`, the bundle's own context-only CRF is kept."""
    chosen = settings.train
    features = FEATURE_SETS[chosen.features]
    if not any(example.spans for example in examples):
        raise TroubletagError("there is nothing to train on: the labelled texts hold no entity")
    if autolabelled and not features.context_only:
        raise TroubletagError(
            f"the features {chosen.features!r} use no context-only CRF; leave out --autolabelled"
        )
    parts = AUTOLABELLED.parts(autolabelled) if autolabelled else []

    with session(conf=settings.spark.properties) as spark:
        if autolabelled and features.context_only:
            check_executors(spark, AUTOLABELLED.folder(autolabelled), parts)
            context = partial(_fit_context, parts=parts, templates=features.context_only)
            [bundle] = run(spark, context, [bundle], step="Fitting the context-only CRF", progress=progress)
        options = CrfOptions(chosen.l1, chosen.l2, chosen.iterations)
        final = partial(fit_final, examples=examples, features=features, options=options)
        [bundle] = run(spark, final, [bundle], step="Fitting the final CRF", progress=progress)
    return bundle.with_note("features", name=chosen.features)


def _fit_context(bundle: Bundle, parts: list[str], templates: list[str]) -> Bundle:
    return fit_context(bundle, tagged_batches(parts), templates)


def tagged_batches(parts: list[str]) -> Iterator[Tagged]:
    for part in parts:
        for batch in read_batches(part, ["tokens", "tags"]):
            yield batch["tokens"].to_pylist(), batch["tags"].to_pylist()
