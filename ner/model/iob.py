"""IOB2: `B-X` starts a span of class X, `I-X` continues it, and any other label is outside all spans."""

from collections.abc import Sequence

import numpy as np

from ner.compiled import Ints, kernel


def legal_transitions(labels: Sequence[str]) -> np.ndarray:
    """[previous label, label], with a last row for a sequence's start.

    A class with no `B-` label at all is not IOB2, and is left free.
    """
    return np.array(
        [
            [
                not label.startswith("I-")
                or f"B-{label[2:]}" not in labels
                or previous in (label, f"B-{label[2:]}")
                for label in labels
            ]
            for previous in [*labels, None]
        ]
    )


def continuations(labels: Sequence[str]) -> Ints:
    """For each label, the id of the one that would extend its span, or -1."""
    id_of = {label: index for index, label in enumerate(labels)}
    return np.array(
        [id_of.get(f"I-{label[2:]}", -1) if label[:2] in ("B-", "I-") else -1 for label in labels], np.int32
    )


@kernel
def scan_spans(path: Ints, begins: np.ndarray, continuations: Ints, spans: Ints) -> int:
    """Write each span's first and last token (exclusive), and return their number. The path is legal."""
    count = 0
    for token in range(len(path)):
        if begins[path[token]]:
            end = token + 1
            while end < len(path) and path[end] == continuations[path[token]]:
                end += 1
            spans[count, 0], spans[count, 1] = token, end
            count += 1
    return count
