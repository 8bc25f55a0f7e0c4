"""Labels from an SVM's scores: pairwise votes, from the end of a sequence, given the two decisions before.

There is a classifier for each of `PAIRS`, whose margin is positive for the pair's second label. A token's row
of scores has a block of three margins that always counts, and then one for each of `DECISIONS`, which holds
the products of that decision with the token's features and counts when it was made.
"""

import math

import numpy as np

from ner.compiled import Floats, Ints, kernel

PAIRS = ((0, 1), (0, 2), (1, 2))
DECISIONS = ((1, 1), (1, 2), (2, 1), (2, 2))  # How many tokens further on, and the label given there.
_SHARPNESS = 3.0  # Log odds for a margin of one.


def decode(scores: Floats, bounds: Ints) -> tuple[Floats, Ints]:
    """Each label's probability, and the labels chosen."""
    probabilities, path = np.zeros((len(scores), 3), np.float32), np.empty(len(scores), np.int32)
    _vote(scores, bounds, path)
    _weigh(scores, bounds, np.empty((2, 3, 3)), probabilities)
    return probabilities, path


@kernel
def margin(scores: Floats, token: int, pair: int, following: int, after_that: int) -> float:
    total = scores[token, pair]
    if following:
        total += scores[token, 3 * following + pair]
    if after_that:
        total += scores[token, 3 * (2 + after_that) + pair]
    return total


@kernel
def _vote(scores: Floats, bounds: Ints, path: Ints) -> None:
    """A label must win both of its contests. If none does, the token is outside."""
    for sequence in range(len(bounds) - 1):
        following = after_that = 0
        for token in range(bounds[sequence + 1] - 1, bounds[sequence] - 1, -1):
            label = 2 if margin(scores, token, 2, following, after_that) > 0 else 1
            path[token] = label if margin(scores, token, label - 1, following, after_that) > 0 else 0
            following, after_that = path[token], following


@kernel
def _weigh(scores: Floats, bounds: Ints, room: np.ndarray, probabilities: Floats) -> None:
    """Sum over every way to decide, taking margins as log odds. `now` weighs each pair of past decisions."""
    now, soon = room[0], room[1]
    for sequence in range(len(bounds) - 1):
        now[:] = 0
        now[0, 0] = 1
        for token in range(bounds[sequence + 1] - 1, bounds[sequence] - 1, -1):
            soon[:] = 0
            for following in range(3):
                for after_that in range(3):
                    inside = math.exp(min(_SHARPNESS * margin(scores, token, 0, following, after_that), 30))
                    edge = math.exp(min(_SHARPNESS * margin(scores, token, 1, following, after_that), 30))
                    weight = now[following, after_that] / (1 + inside + edge)
                    for label, odds in enumerate((1.0, inside, edge)):
                        soon[label, following] += weight * odds
                        probabilities[token, label] += weight * odds
            now, soon = soon, now
