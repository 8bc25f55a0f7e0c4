"""Each measure against the same figure worked out from every path."""

from itertools import pairwise, product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ner.model.iob import legal_transitions
from ner.model.templates import feature_keys
from ner.model.uncertainty import MEASURES, N_BEST, Uncertainty
from ner.model.weights import START, Weights
from ner.text.columns import Sequences


def entropy(probabilities):
    return -sum(p * np.log(p) for p in probabilities if p > 0)


def by_brute_force(scores, transitions):
    length, labels = scores.shape
    paths = np.array(list(product(range(labels), repeat=length)), int).reshape(labels**length, length)
    steps = pairwise([np.full(len(paths), labels), *paths.T])
    odds = np.exp(
        sum((transitions[a, b] + scores[at, b] for at, (a, b) in enumerate(steps)), np.zeros(len(paths)))
    )
    chances = odds / odds.sum()
    ranked = [*sorted(chances, reverse=True), 0]
    total = sum(entropy(np.bincount(column, chances)) for column in paths.T)
    return {
        "least_confidence": 1 - ranked[0],
        "margin": -(ranked[0] - ranked[1]),
        "token_entropy": total / max(length, 1),
        "total_token_entropy": total,
        "sequence_entropy": entropy(chances),
        "n_best_entropy": entropy(ranked[:N_BEST]),
    }


# Nine classes need more labels than one vector holds.
@pytest.mark.parametrize(("classes", "longest"), [(1, 6), (2, 4), (9, 2)])
@settings(max_examples=25)
@given(data=st.data(), seed=st.integers(0, 2**32 - 1), spread=st.sampled_from([0.1, 1.0, 4.0]))
def test_measures_equal_brute_force(classes, longest, data, seed, spread):
    lengths = data.draw(st.lists(st.integers(0, longest), min_size=1, max_size=4))
    labels = ["O", *(f"{place}-C{number}" for number in range(classes) for place in "BI")]
    words = [[f"{row} {place}" for place in range(length)] for row, length in enumerate(lengths)]
    sequences, rng = Sequences.from_columns({"word": words}), np.random.default_rng(seed)
    scores = rng.normal(0, spread, (sum(lengths), len(labels)))
    transitions = rng.normal(0, spread, (len(labels) + 1, len(labels)))
    keys = next(feature_keys(["word[0]"], sequences)).tolist()
    model = Uncertainty(
        Weights.of(
            labels,
            ["word[0]"],
            dict(zip(product(keys, labels), scores.flat, strict=True)),
            dict(zip(product([*labels, START], labels), transitions.flat, strict=True)),
        )
    )

    masked = np.where(legal_transitions(labels), transitions, -np.inf)
    expected = [by_brute_force(scores[first:last], masked) for first, last in pairwise(sequences.bounds)]
    for name in MEASURES:
        assert model.measure(sequences, name) == pytest.approx([each[name] for each in expected], abs=5e-4)
