"""Whether a token touches its neighbours, which tells `a/b` from `a / b`."""

import numpy as np

from ner.compiled import Ints, kernel
from ner.text.characters import NEWLINE, kind_of
from ner.text.columns import Table
from ner.text.split import Tokens

SPACING = Table.of({"touches": ["neither", "left", "right", "both"]})


def spacing_ids(tokens: Tokens) -> Ints:
    ids = np.empty(len(tokens.starts), np.int32)
    _mark_spacing(tokens.characters, tokens.starts, tokens.ends, ids)
    return ids


@kernel
def _mark_spacing(text: Ints, starts: Ints, ends: Ints, ids: Ints) -> None:
    for token in range(len(starts)):
        left, right = kind_of(text[starts[token] - 1]) > NEWLINE, kind_of(text[ends[token]]) > NEWLINE
        ids[token] = 1 + left + 2 * right
