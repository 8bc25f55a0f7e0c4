"""How unsure a CRF is of each sequence, by six measures. Higher is less sure, and entropies are in nats."""

import math

import numpy as np

from ner.compiled import Floats, Ints, kernel
from ner.model.decoder import Decoder
from ner.model.paths import forward_backward
from ner.text.columns import Sequences

MEASURES = (
    "least_confidence",
    "margin",
    "token_entropy",
    "total_token_entropy",
    "sequence_entropy",
    "n_best_entropy",
)
N_BEST = 5

_NEGLIGIBLE = np.float32(1e-7)  # Most probabilities are below this, and a logarithm is dear.


class Uncertainty(Decoder):
    def token_entropies(self, sequences: Sequences) -> Floats:
        entropies = np.empty(sequences.token_count, np.float32)
        _row_entropies(self.marginals(sequences), entropies)
        return entropies

    def measure(self, sequences: Sequences, name: str, n_best: int = N_BEST) -> np.ndarray:
        """One of `MEASURES`, for each sequence."""
        bounds = sequences.bounds
        match name:
            case "least_confidence":
                return 1 - self.best_probabilities(sequences, 1)[:, 0]
            case "margin":
                first, second = self.best_probabilities(sequences, 2).T
                return second - first
            case "token_entropy":
                return self.measure(sequences, "total_token_entropy") / np.diff(bounds).clip(min=1)
            case "total_token_entropy":
                return totals(self.token_entropies(sequences), bounds)
            case "sequence_entropy":
                scores, entropies = self._scorer.scores(sequences), np.zeros(len(bounds) - 1)
                _sequence_entropies(scores, bounds, *self._odds, self._room(scores), entropies)
                return entropies
            case "n_best_entropy":
                best = self.best_probabilities(sequences, n_best)
                return -(best * np.log(best, where=best > 0, out=np.zeros_like(best))).sum(axis=1)
        raise ValueError(f"no measure is called {name!r}")

    def best_probabilities(self, sequences: Sequences, count: int) -> np.ndarray:
        """[sequence, rank]: the probabilities of its likeliest paths, and 0 where it has no more."""
        scores, best = self._scorer.scores(sequences), np.zeros((len(sequences.bounds) - 1, count))
        beams = np.empty((2, len(self.labels) + 1, count))
        _best_probabilities(scores, sequences.bounds, *self._odds, self._room(scores), beams, best)
        return best


def totals(by_token: np.ndarray, bounds: Ints) -> np.ndarray:
    """The sum over each sequence."""
    return np.diff(np.append(0, np.cumsum(by_token, dtype=float))[bounds])


@kernel
def _surprise(probability: float) -> float:
    return -probability * math.log(probability) if probability > _NEGLIGIBLE else 0.0


@kernel
def _row_entropies(probabilities: Floats, entropies: Floats) -> None:
    for row in range(len(probabilities)):
        entropies[row] = 0
        for label in range(probabilities.shape[1]):
            entropies[row] += _surprise(probabilities[row, label])


@kernel
def _sequence_entropies(
    scores: Floats, bounds: Ints, transitions: Floats, arrivals: Floats, room: Floats, entropies: np.ndarray
) -> None:
    """The labels form a Markov chain, so their entropy is the sum of each one's given the one before."""
    emitted, forward, backward = room[0], room[1], room[2]
    labels = len(transitions) - 1
    for sequence in range(len(bounds) - 1):
        own = scores[bounds[sequence] : bounds[sequence + 1]]
        forward_backward(own, transitions, arrivals, emitted, forward, backward)
        for label in range(labels if len(own) else 0):
            entropies[sequence] += _surprise(forward[0, label] * backward[0, label])
        for step in range(1, len(own)):
            for previous in range(labels):
                alone = forward[step - 1, previous] * backward[step - 1, previous]
                entropies[sequence] -= _surprise(alone)
                for label in range(labels if alone > _NEGLIGIBLE else 0):
                    onward = transitions[previous, label] * emitted[step, label] * backward[step, label]
                    entropies[sequence] += _surprise(forward[step - 1, previous] * onward)


@kernel
def _best_probabilities(
    scores: Floats,
    bounds: Ints,
    transitions: Floats,
    arrivals: Floats,
    room: Floats,
    beams: np.ndarray,
    best: np.ndarray,
) -> None:
    """Viterbi that keeps several paths to each label. `beams` is [step's parity, label, rank].

    As `forward_backward` scales `emitted`, the product along a whole path is its probability.
    """
    emitted, labels = room[0], len(transitions) - 1
    for sequence in range(len(bounds) - 1):
        own = scores[bounds[sequence] : bounds[sequence + 1]]
        forward_backward(own, transitions, arrivals, emitted, room[1], room[2])
        beams[0].fill(0)
        beams[0, labels, 0] = 1  # The start.
        for step in range(len(own)):
            old, new = beams[step % 2], beams[1 - step % 2]
            new.fill(0)
            for label in range(labels):
                for previous in range(labels + 1):
                    _merge(new[label], old[previous], transitions[previous, label] * emitted[step, label])
        for label in range(labels + 1):
            _merge(best[sequence], beams[len(own) % 2, label], np.float32(1))


@kernel
def _merge(kept: np.ndarray, offered: np.ndarray, factor: np.float32) -> None:
    """Keep the greatest of `kept` and `offered * factor`. Both descend."""
    for rank in range(len(offered)):
        value, place = offered[rank] * factor, len(kept) - 1
        if value <= kept[place]:
            return
        while place and kept[place - 1] < value:
            kept[place] = kept[place - 1]
            place -= 1
        kept[place] = value
