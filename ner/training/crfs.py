"""Fit the context-only CRF and the final CRF."""

from collections import Counter
from collections.abc import Iterable, Sequence
from zlib import crc32

from ner.bundle import Bundle
from ner.errors import TroubletagError
from ner.model.crf import CrfOptions, CrfTrainer
from ner.model.features import FeatureSet
from ner.model.templates import columns_read
from ner.pipeline import Pipeline
from ner.text.lexicon import with_lexicons
from ner.text.split import Tokens, presplit, split
from ner.training.examples import Example, tags_of
from ner.training.priors import PRIORS, count_tags, prior_lexicons
from ner.training.replacement import familiar_words, with_made_up_names

Tagged = tuple[list[list[str]], list[list[str]]]  # Sentences' tokens, and their tags.

CONTEXT_OPTIONS = CrfOptions(l1=0.2, l2=1.0, iterations=60, min_count=2)
_FOLDS = 5
_TOKENS_AT_ONCE = 50_000


def fit_context(
    bundle: Bundle, batches: Iterable[Tagged], templates: list[str], options: CrfOptions = CONTEXT_OPTIONS
) -> Bundle:
    """The bundle with a new context-only CRF, and no other."""
    bundle = bundle.with_sections("crf", {})
    trainer, pipeline, count = CrfTrainer(templates), Pipeline(bundle, columns_read(templates)), 0
    for sentences, tags in batches:
        add_sentences(trainer, pipeline, presplit(sentences), tags)
        count += len(sentences)
    bundle = bundle.with_sections("crf", {"context": trainer.fit(options).to_section()})
    return bundle.with_note("context", sentences=count, **options._asdict())


def fit_final(
    bundle: Bundle, examples: Sequence[Example], features: FeatureSet, options: CrfOptions
) -> Bundle:
    """The bundle with a new final CRF, after its context-only one if the features read that."""
    wanted = columns_read(features.final)
    earlier = {
        name: crf
        for name, crf in bundle.sections("crf").items()
        if features.context_only and name == "context"
    }
    if features.context_only and not earlier:
        raise TroubletagError("the bundle has no context-only CRF; give --autolabelled to train one")
    bundle = bundle.with_sections("crf", earlier)

    # A sentence's priors come from the other folds. Else they would hold its answer, and be trusted too far.
    folds = _folds(examples) if wanted & PRIORS.keys() else [list(examples)]
    counts = [count_tags(fold) for fold in folds]
    everything = sum(counts, Counter())
    familiar = familiar_words(examples) if features.made_up_names else set()
    trainer = CrfTrainer(features.final)
    for fold, own in zip(folds, counts, strict=True):
        fold += with_made_up_names(fold, familiar)
        tokens = split([example.text for example in fold])
        pipeline = Pipeline(with_lexicons(bundle, prior_lexicons(everything - own)), wanted)
        add_sentences(trainer, pipeline, tokens, tags_of(fold, tokens))

    crfs = earlier | {"final": trainer.fit(options).to_section()}
    bundle = with_lexicons(bundle, prior_lexicons(everything)).with_sections("crf", crfs)
    return bundle.with_note("final", texts=len(examples), **options._asdict())


def _folds(examples: Sequence[Example]) -> list[list[Example]]:
    """A post's sentences stay together, since they share its rare names."""
    folds: list[list[Example]] = [[] for _ in range(_FOLDS)]
    for example in examples:
        post = example.post or example.text
        folds[crc32(post.encode(errors="replace")) % _FOLDS].append(example)
    return folds


def add_sentences(trainer: CrfTrainer, pipeline: Pipeline, tokens: Tokens, tags: list[list[str]]) -> None:
    done = 0
    for piece in tokens.pieces(_TOKENS_AT_ONCE):
        count = len(piece.bounds) - 1
        trainer.add(pipeline.columns(piece), tags[done : done + count])
        done += count
