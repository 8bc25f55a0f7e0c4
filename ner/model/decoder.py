"""The compiled decoder: labels, spans and probabilities for any `Weights`."""

from itertools import compress
from typing import NamedTuple

import numpy as np

from ner.compiled import Floats, Ints
from ner.compiled.lanes import score_rows
from ner.model import iob, paths
from ner.model.scorer import Scorer
from ner.model.weights import Weights
from ner.text.columns import Sequences


class Spans(NamedTuple):
    firsts: Ints  # Tokens.
    lasts: Ints  # Exclusive.
    labels: list[str]  # Without `B-`.
    probabilities: Floats

    def at_least(self, probability: float) -> "Spans":
        if not probability:
            return self
        sure = self.probabilities.astype(float) >= probability
        labels = list(compress(self.labels, sure))
        return Spans(self.firsts[sure], self.lasts[sure], labels, self.probabilities[sure])


class Decoder:
    """Not for use by two threads at once."""

    def __init__(self, weights: Weights, legal: np.ndarray | None = None) -> None:
        """`legal` masks `weights.transitions`. By default it allows what IOB2 does."""
        self.labels = weights.labels
        self._scorer = Scorer(weights)
        legal = iob.legal_transitions(self.labels) if legal is None else legal
        masked = np.where(legal, weights.transitions, -np.inf)
        self._transitions = _padded(masked)
        self._arrivals = _padded(np.vstack([masked[:-1].T, np.zeros(len(self.labels))]))
        self._odds = np.exp(self._transitions), np.exp(self._arrivals)
        self._begins = np.array([label.startswith("B-") for label in self.labels])
        self._classes = np.array([label[2:] for label in self.labels], object)
        self._continuations = iob.continuations(self.labels)
        self._scratch = np.zeros((3, 0, self._transitions.shape[1]), np.float32)

    def tags(self, sequences: Sequences) -> list[list[str]]:
        """The best labels of each sequence."""
        return sequences.per_sequence([self.labels[label] for label in self.best_path(sequences).tolist()])

    def best_path(self, sequences: Sequences) -> Ints:
        """Each token's index into `labels`."""
        return self.viterbi(self._scorer.scores(sequences), sequences.bounds)

    def greedy_path(self, sequences: Sequences) -> Ints:
        """As `best_path`, but each choice is final, as it is while a perceptron learns."""
        path = np.empty(sequences.token_count, np.int32)
        paths.greedy(self._scorer.scores(sequences), sequences.bounds, self._transitions, path)
        return path

    def spans(self, sequences: Sequences, min_probability: float = 0.0) -> Spans:
        """The IOB2 spans on the best path."""
        scores, bounds = self._scorer.scores(sequences), sequences.bounds
        path = self.viterbi(scores, bounds)
        spans = np.empty((len(path), 2), np.int32)
        spans = spans[: iob.scan_spans(path, self._begins, self._continuations, spans)]
        probabilities = np.empty(len(spans), np.float32)
        paths.span_probabilities(
            scores, bounds, *self._odds, self._room(scores), path, self._continuations, spans, probabilities
        )
        firsts, lasts = spans.T
        return Spans(firsts, lasts, self._classes[path[firsts]].tolist(), probabilities).at_least(
            min_probability
        )

    def marginals(self, sequences: Sequences) -> Floats:
        """[token, label]: the probability of each label."""
        return self.marginals_of(self._scorer.scores(sequences), sequences.bounds)

    def marginals_of(self, scores: Floats, bounds: Ints) -> Floats:
        """As `marginals`, from scores that are worked out already. It overwrites them."""
        paths.marginals_in_place(scores, bounds, *self._odds, self._room(scores))
        return scores[:, : len(self.labels)]

    def viterbi(self, scores: Floats, bounds: Ints) -> Ints:
        path = np.empty(len(scores), np.int32)
        paths.viterbi(scores, bounds, self._transitions, self._arrivals, self._room(scores)[1], path)
        return path

    def _room(self, scores: Floats) -> Floats:
        """Three scratch arrays as large as `scores`. Kernels touch only what one sequence needs."""
        if len(scores) > self._scratch.shape[1]:
            self._scratch = score_rows(3 * len(scores), scores.shape[1]).reshape(3, *scores.shape)
        return self._scratch


def _padded(matrix: np.ndarray) -> Floats:
    rows = score_rows(*matrix.shape)
    rows.fill(-np.inf)
    rows[:, : matrix.shape[1]] = matrix
    return rows
