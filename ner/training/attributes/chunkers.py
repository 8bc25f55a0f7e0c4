"""Fit one attribute's chunker under one condition, and hear its opinion of entries that it has not seen."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from ner.attributes.chunkers import (
    BEYOND,
    EDGE,
    INSIDE,
    LABELS,
    OUTSIDE,
    UNTAUGHT,
    Chunkers,
    Marks,
    Opinion,
    view,
)
from ner.attributes.conditions import Condition
from ner.compiled import Ints
from ner.model.crf import CrfOptions, CrfTrainer
from ner.model.weights import Weights
from ner.text.columns import Sequences
from ner.training.attributes.lessons import FOLDS, Lesson
from ner.training.attributes.linear import SvmTrainer

# Values that are clauses, not names, hold many chance words, and need a firmer penalty.
FOR_NAMES = CrfOptions(l1=0.01, l2=0.3, iterations=35)
FOR_CLAUSES = CrfOptions(l1=0.25, l2=6.0, iterations=70)
_WEIGHT_STEP = 1 / 128


def fit_chunker(
    lesson: Lesson, attribute: str, condition: Condition, *, hold_out: bool = True
) -> tuple[Weights, Opinion]:
    """The chunker learned from all entries, and opinions of the held-out ones from chunkers blind to them."""
    fit = trainer(lesson, attribute, condition)
    marks = np.zeros((2, 2, lesson.piece.size), np.float32)
    for fold in lesson.held_out_folds if hold_out else ():
        held = lesson.folds % FOLDS == fold
        [opinion] = Chunkers(condition, [fit(~held)]).opinions(lesson.piece, best=True)
        marks[..., held[lesson.owners]] = np.array(opinion)[..., held[lesson.owners]]
    return fit(np.ones(len(lesson.entries), bool)), Opinion(Marks(*marks[0]), Marks(*marks[1]))


def trainer(lesson: Lesson, attribute: str, condition: Condition) -> Callable[[np.ndarray], Weights]:
    """A function that fits the chunker to the entries that it is given as a mask."""
    sequences, kept = view(lesson.piece, condition)
    labels = lesson.labels(attribute, condition.scheme, kept)
    edges = sequences.bounds[:-1] if condition.scheme == "iob2" else sequences.bounds[1:] - 1
    labels[edges[labels[edges] == INSIDE]] = EDGE  # A value that crosses sequences is cut there.
    if condition.learner == "crf" and condition.features == "rich":
        follows = np.roll(labels, 1 if condition.scheme == "iob2" else -1) != OUTSIDE
        follows[edges] = False
        labels[follows & (labels == OUTSIDE)] = BEYOND
    owners = lesson.owners if kept is None else lesson.owners[kept]
    teaching = lesson.teaching(attribute)[owners]
    sequences, labels, owners = _part(sequences, teaching), labels[teaching], owners[teaching]
    templates = condition.templates(lesson.attributes.index(attribute), lesson.classes)
    if not len(labels):
        return lambda _: UNTAUGHT
    svm = condition.learner == "svm"
    fit = (
        SvmTrainer(templates, sequences, labels).fit
        if svm
        else partial(_fit_crf, templates, sequences, labels, lesson.match)
    )
    return lambda entries: fit(entries[owners])


def crf_trainer(templates: list[str], sequences: Sequences, labels: Ints) -> CrfTrainer:
    crf = CrfTrainer(templates, LABELS)
    crf.add(sequences, sequences.per_sequence([LABELS[label] for label in labels.tolist()]))
    return crf


def _fit_crf(
    templates: list[str], sequences: Sequences, labels: Ints, match: str, chosen: np.ndarray
) -> Weights:
    options = FOR_CLAUSES if match == "overlap" else FOR_NAMES
    weights = crf_trainer(templates, _part(sequences, chosen), labels[chosen]).fit(options)
    weights.transitions[:, np.bincount(labels[chosen], minlength=len(LABELS)) == 0] = -30  # Never taught.
    return _rounded(weights)


def _rounded(weights: Weights) -> Weights:
    """Many weights round to nothing and the rest compress well, which keeps the bundle small."""
    values = np.round(weights.values / _WEIGHT_STEP) * _WEIGHT_STEP
    kept = values != 0
    keys, counts = np.unique(np.repeat(weights.keys, weights.counts)[kept], return_counts=True)
    return replace(
        weights,
        keys=keys,
        counts=counts.astype(np.int32),
        label_ids=weights.label_ids[kept],
        values=values[kept],
    )


def _part(sequences: Sequences, chosen: np.ndarray) -> Sequences:
    """`chosen` marks every token of some sequences."""
    lengths = np.diff(sequences.bounds)[chosen[sequences.bounds[:-1]]]
    ids = {table: each[chosen] for table, each in sequences.ids.items()}
    return Sequences(np.append(0, lengths.cumsum()).astype(np.int32), ids)
