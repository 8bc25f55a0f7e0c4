"""Measures of how well a tagger copes with names that it has not met, and of how far to trust it."""

import re
from collections.abc import Sequence
from functools import partial

import numpy as np

from ner.tagger import Tagger
from ner.training.evaluation import ALL, evaluate
from ner.training.examples import Example
from ner.training.replacement import cased_like, renamed

# The thesis's eight names, and stand-ins that no list, corpus or training copy holds.
_EIGHT_NAMES = re.compile(r"(?<![a-z])(intel|nvidia|thinkpad|vaio|debian|ubuntu|apache|gnome)(?![a-z])", re.I)
NEW_NAMES = ("wendrix", "oltavo", "mirspel", "ezquor", "tarnbu", "huxlom")
_BINS = 10


def unseen_recall(tagger: Tagger, examples: Sequence[Example], training: Sequence[Example]) -> float:
    """Recall on the entities whose lower-cased text is no entity in `training`."""
    seen = {each.text[start:end].lower() for each in training for start, end, _ in each.spans}
    unseen = [
        each._replace(
            spans=[span for span in each.spans if each.text[span.start : span.end].lower() not in seen]
        )
        for each in examples
    ]
    return evaluate(tagger, unseen)[ALL].recall


def with_new_name(examples: Sequence[Example], word: str) -> list[Example]:
    """The thesis's new-name test: the eight names become `word`, and only those entities stay labelled."""
    replace = partial(_EIGHT_NAMES.sub, lambda match: cased_like(match[0], word))
    changed = []
    for example in examples:
        names = [example.text[start:end] for start, end, _ in example.spans]
        copy = renamed(example, {name: replace(name) for name in names})
        if spans := [span for span, name in zip(copy.spans, names, strict=True) if replace(name) != name]:
            changed.append(copy._replace(spans=spans))
    return changed


def new_name_recall(tagger: Tagger, examples: Sequence[Example]) -> float:
    """Over all of `NEW_NAMES`. Span and class must both be right."""
    changed = [each for word in NEW_NAMES for each in with_new_name(examples, word)]
    return evaluate(tagger, changed)[ALL].recall


def report(tagger: Tagger, examples: Sequence[Example], training: Sequence[Example]) -> dict[str, float]:
    """In percent: F over all classes and for each, unseen recall, and the new-name test."""
    scores = evaluate(tagger, examples)
    shares = {"F": scores.pop(ALL).f} | {label: each.f for label, each in scores.items()}
    shares |= {
        "Unseen": unseen_recall(tagger, examples, training),
        "New names": new_name_recall(tagger, examples),
    }
    return {name: round(100 * share, 1) for name, share in shares.items()}


def calibration_error(tagger: Tagger, examples: Sequence[Example]) -> float:
    """The mean gap between confidence and the share of entities that are right, over ten bins."""
    found = tagger.tag([example.text for example in examples])
    pairs = [
        (entity.confidence, (entity.start, entity.end, entity.label) in example.spans)
        for example, entities in zip(examples, found, strict=True)
        for entity in entities
    ]
    confidences, right = np.array(pairs, float).reshape(-1, 2).T
    bins = np.minimum(confidences * _BINS, _BINS - 1).astype(int)
    return float(np.abs(np.bincount(bins, confidences - right)).sum() / max(len(pairs), 1))
