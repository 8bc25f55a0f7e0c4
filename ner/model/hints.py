"""A CRF's doubts as columns for a later CRF: the likeliest entity tag, and how likely any entity is."""

import numpy as np

from ner.compiled import Floats, Ints, kernel
from ner.text.columns import Table

_STEPS = np.array([0.01, 0.05, 0.2, 0.5, 0.8], np.float32)  # Below the first there is no hint.


class Hints:
    def __init__(self, name: str, labels: list[str]) -> None:
        pairs = [("O", "0"), *((label, str(level + 1)) for label in labels for level in range(len(_STEPS)))]
        self.table = Table.of(
            {
                f"{name}_hint": [" ".join(pair) for pair in pairs],
                f"{name}_guess": [guess for guess, _ in pairs],
                f"{name}_level": [level for _, level in pairs],
            }
        )
        self._outside = labels.index("O") if "O" in labels else -1

    def ids(self, marginals: Floats) -> Ints:
        ids = np.empty(len(marginals), np.int32)
        _hint_ids(marginals, self._outside, ids)
        return ids


@kernel
def _hint_ids(marginals: Floats, outside: int, ids: Ints) -> None:
    for token in range(len(marginals)):
        inside = 1 - marginals[token, outside] if outside >= 0 else 1
        ids[token] = 1
        if inside > _STEPS[0]:
            guess, top = 0, np.float32(-1)
            for label in range(marginals.shape[1]):
                if label != outside and marginals[token, label] > top:
                    guess, top = label, marginals[token, label]
            ids[token] += guess * len(_STEPS)
            for step in _STEPS:
                ids[token] += inside > step
