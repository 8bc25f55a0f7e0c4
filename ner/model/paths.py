"""Kernels that choose labels from scores, and say how probable they are.

`scores` is [token, label]. `transitions` is [previous label, label], with a last row for a sequence's start.
Both are padded to whole vectors, and a transition that is illegal or into the padding scores minus infinity.
"""

import math

import numpy as np

from ner.compiled import Floats, Ints, kernel
from ner.compiled.lanes import LANES, add, load, maximum, minimum, multiply, peak, spread, store

_FAINTEST = np.float32(-30)  # Keeps products of probabilities clear of underflow.


@kernel
def _best_of_sum(left: Floats, left_row: int, right: Floats, right_row: int) -> int:
    """`argmax(left[left_row] + right[right_row])`"""
    top, best = peak(add(load(left, left_row, 0), load(right, right_row, 0)))
    for lane in range(LANES, left.shape[1], LANES):
        value, place = peak(add(load(left, left_row, lane), load(right, right_row, lane)))
        best = lane + place if value > top else best
        top = max(top, value)
    return best


@kernel
def greedy(scores: Floats, bounds: Ints, transitions: Floats, path: Ints) -> None:
    for sequence in range(len(bounds) - 1):
        label = len(transitions) - 1
        for token in range(bounds[sequence], bounds[sequence + 1]):
            label = path[token] = _best_of_sum(scores, token, transitions, label)


@kernel
def viterbi(
    scores: Floats, bounds: Ints, transitions: Floats, arrivals: Floats, best: Floats, path: Ints
) -> None:
    """`arrivals` is [label, previous label], with a last row of zeros for a sequence's end.

    `best` is room for one sequence: the score of the best path to each label of each token. Finding the way
    back from those is cheaper than storing a pointer for every label.
    """
    labels = len(transitions) - 1
    for sequence in range(len(bounds) - 1):
        first, last = bounds[sequence], bounds[sequence + 1]
        for step in range(last - first):
            for lane in range(0, scores.shape[1], LANES):
                top = load(transitions, labels, lane) if step == 0 else spread(-math.inf)
                for previous in range(labels if step else 0):
                    top = maximum(
                        top, add(spread(best[step - 1, previous]), load(transitions, previous, lane))
                    )
                store(best, step, lane, add(top, load(scores, first + step, lane)))
        label = labels
        for step in range(last - first - 1, -1, -1):
            label = path[first + step] = _best_of_sum(best, step, arrivals, label)


@kernel
def forward_backward(
    scores: Floats, transitions: Floats, arrivals: Floats, emitted: Floats, forward: Floats, backward: Floats
) -> None:
    """For one sequence, with both transition matrices exponentiated.

    `emitted` gets the exponentiated scores, scaled so that each row of `forward` sums to one. Then
    `forward * backward` is each label's probability.
    """
    labels, width = len(transitions) - 1, scores.shape[1]
    for step in range(len(scores)):
        _exponentiate(scores, labels, step, emitted)
    for step in range(len(scores)):
        for lane in range(0, width, LANES):
            inflow = load(transitions, labels, lane) if step == 0 else spread(0)
            for previous in range(labels if step else 0):
                inflow = add(
                    inflow, multiply(spread(forward[step - 1, previous]), load(transitions, previous, lane))
                )
            store(forward, step, lane, multiply(inflow, load(emitted, step, lane)))
        total = np.float32(0)
        for label in range(labels):
            total += forward[step, label]
        scale = spread(np.float32(1) / total)
        for lane in range(0, width, LANES):
            store(forward, step, lane, multiply(scale, load(forward, step, lane)))
            store(emitted, step, lane, multiply(scale, load(emitted, step, lane)))
    for step in range(len(scores) - 1, -1, -1):
        is_last = step == len(scores) - 1
        for lane in range(0, width, LANES):
            outflow = spread(1 if is_last else 0)
            for label in range(0 if is_last else labels):
                onward = spread(emitted[step + 1, label] * backward[step + 1, label])
                outflow = add(outflow, multiply(onward, load(arrivals, label, lane)))
            store(backward, step, lane, outflow)


@kernel
def _exponentiate(scores: Floats, labels: int, step: int, into: Floats) -> None:
    """`exp(scores[step] - max(scores[step]))`, as `exp(x / 64) ** 64`, for which a short series will do."""
    top = scores[step, 0]
    for label in range(1, labels):
        top = max(top, scores[step, label])
    for lane in range(0, scores.shape[1], LANES):
        below = minimum(maximum(add(load(scores, step, lane), spread(-top)), spread(_FAINTEST)), spread(0))
        power = spread(1)
        for term in range(7, 0, -1):
            power = add(spread(1), multiply(power, multiply(below, spread(1 / 64 / term))))
        for _ in range(6):
            power = multiply(power, power)
        store(into, step, lane, power)


@kernel
def marginals_in_place(
    scores: Floats, bounds: Ints, transitions: Floats, arrivals: Floats, room: Floats
) -> None:
    """Replace each label's score by its probability."""
    emitted, forward, backward = room[0], room[1], room[2]
    for sequence in range(len(bounds) - 1):
        own = scores[bounds[sequence] : bounds[sequence + 1]]
        forward_backward(own, transitions, arrivals, emitted, forward, backward)
        for step in range(len(own)):
            for lane in range(0, own.shape[1], LANES):
                store(own, step, lane, multiply(load(forward, step, lane), load(backward, step, lane)))


@kernel
def span_probabilities(
    scores: Floats,
    bounds: Ints,
    transitions: Floats,
    arrivals: Floats,
    room: Floats,
    path: Ints,
    continuations: Ints,
    spans: Ints,
    probabilities: Floats,
) -> None:
    """How probable it is that each span has its labels of `path`, and that the next token does not extend it.

    Each row of `spans` is a first and a last token (exclusive), in order. `continuations[label]` is the label
    that would extend a span, or -1. Sequences without a span cost nothing.
    """
    emitted, forward, backward = room[0], room[1], room[2]
    sequence = first = last = 0
    for span in range(len(spans)):
        start, end = spans[span, 0], spans[span, 1]
        if start >= last:
            while bounds[sequence + 1] <= start:
                sequence += 1
            first, last = bounds[sequence], bounds[sequence + 1]
            forward_backward(scores[first:last], transitions, arrivals, emitted, forward, backward)
        probability = forward[start - first, path[start]]
        for token in range(start + 1, end):
            probability *= transitions[path[token - 1], path[token]] * emitted[token - first, path[token]]
        label, step = path[end - 1], end - first
        rest, longer = backward[step - 1, label], continuations[label]
        if end < last and longer >= 0:
            rest -= transitions[label, longer] * emitted[step, longer] * backward[step, longer]
        probabilities[span] = min(max(probability * rest, 0), 1)
