"""Run one condition's chunkers, and put their opinions into one form, whatever the learner and tags."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ner.attributes import pairwise
from ner.attributes.conditions import Condition
from ner.attributes.context import in_asides
from ner.attributes.piece import Piece
from ner.compiled import Floats, Ints
from ner.compiled.lanes import score_rows
from ner.model.decoder import Decoder
from ner.model.scorer import Scorer
from ner.model.weights import Weights
from ner.text.columns import Sequences

# Every chunker's labels, in order. The edge is a value's first token in IOB2, and its last in IOE2.
# A rich CRF labels the token past the other end too. Else it could not learn where a value may stop.
LABELS = ["outside", "inside", "edge", "beyond"]
OUTSIDE, INSIDE, EDGE, BEYOND = range(4)
UNTAUGHT = Weights.of(LABELS, [], {}, {})


class Marks(NamedTuple):
    """For each token, how likely it is to be in a value, and in the same one as the token before."""

    inside: Floats
    joined: Floats


class Opinion(NamedTuple):
    likely: Marks
    best: Marks | None  # The one best labelling, as ones and zeros.


def view(piece: Piece, condition: Condition) -> tuple[Sequences, np.ndarray | None]:
    """The sequences that a condition labels, and which tokens they hold unless it is all of them."""
    bounds = piece.text_bounds if condition.features == "rich" else piece.tokens.bounds
    if condition.asides:
        return Sequences(bounds, piece.sequences.ids), None
    kept = np.flatnonzero(~in_asides(piece))
    ids = {table: each[kept] for table, each in piece.sequences.ids.items()}
    return Sequences(np.unique(kept.searchsorted(bounds)).astype(np.int32), ids), kept


class Chunkers:
    """One for each of several attributes. CRFs share a scorer, which looks each feature up once for all."""

    def __init__(self, condition: Condition, weights: Sequence[Weights]) -> None:
        self._condition = condition
        if condition.learner == "svm":
            self._scorers = [Scorer(each) for each in weights]
        else:
            self._scorers = [Scorer(side_by_side(weights))]
            legal = np.ones((len(LABELS) + 1, len(LABELS)), bool)  # As in training.
            self._decoders = [
                Decoder(replace(UNTAUGHT, transitions=each.transitions), legal) for each in weights
            ]

    def opinions(self, piece: Piece, *, best: bool) -> Iterator[Opinion]:
        sequences, kept = view(piece, self._condition)
        for probabilities, path in self.decode(sequences, best=best):
            likely = self._marks(probabilities, sequences.bounds, kept, piece.size)
            sure = None if path is None else np.eye(len(LABELS), dtype=np.float32)[path]
            yield Opinion(
                likely, None if sure is None else self._marks(sure, sequences.bounds, kept, piece.size)
            )

    def decode(self, sequences: Sequences, *, best: bool) -> Iterator[tuple[Floats, Ints | None]]:
        """For each chunker: [token, label] probabilities, which hold until the next, and the best labels."""
        if self._condition.learner == "svm":
            for scorer in self._scorers:
                yield pairwise.decode(scorer.scores(sequences), sequences.bounds)
            return
        together, own = self._scorers[0].scores(sequences), score_rows(sequences.token_count, len(LABELS))
        for number, decoder in enumerate(self._decoders):
            for label in range(len(LABELS)):
                own[:, label] = together[:, number * len(LABELS) + label]
            path = decoder.viterbi(own, sequences.bounds) if best else None
            yield decoder.marginals_of(own, sequences.bounds), path

    def _marks(self, probabilities: Floats, bounds: Ints, kept: np.ndarray | None, size: int) -> Marks:
        inside = probabilities[:, INSIDE] + probabilities[:, EDGE]
        joined = np.zeros_like(inside)
        continuing = (
            probabilities[1:, INSIDE] if self._condition.scheme == "iob2" else probabilities[:-1, INSIDE]
        )
        joined[1:] = np.minimum(continuing, np.minimum(inside[1:], inside[:-1]))
        joined[bounds[:-1]] = 0
        if kept is None:
            return Marks(inside, joined)
        # An aside is in a value just when the tokens on either side of it are in the same one.
        joined = np.append(joined, np.float32(0))[kept.searchsorted(np.arange(size))]
        everywhere = joined.copy()
        everywhere[kept] = inside
        return Marks(everywhere, joined)


def side_by_side(models: Sequence[Weights]) -> Weights:
    """One model that has the labels of all, in order. Of their transitions it keeps the start rows."""
    firsts = np.cumsum([0, *(len(each.labels) for each in models)], dtype=np.int32)
    every_key = np.concatenate([np.repeat(each.keys, each.counts) for each in models])
    order = every_key.argsort(kind="stable")
    keys, counts = np.unique(every_key, return_counts=True)
    transitions = np.zeros((firsts[-1] + 1, firsts[-1]), np.float32)
    transitions[-1] = np.concatenate([each.transitions[-1] for each in models])
    return Weights(
        [label for each in models for label in each.labels],
        list(dict.fromkeys(template for each in models for template in each.templates)),
        keys,
        counts.astype(np.int32),
        np.concatenate([each.label_ids + first for each, first in zip(models, firsts, strict=False)])[order],
        np.concatenate([each.values for each in models])[order],
        transitions,
    )
