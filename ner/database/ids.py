"""What a `post_id` is made of: from the top, the numbers of its folder, part and row, and its size.

So an executor needs no counter, and a part's posts are one range. The size is there because the full-text
index gives nothing but ids, and a search must tell a short post that matches from a long one that holds
every word.
"""

import numpy as np

NUMBER_BITS = 20  # Of a part's id, below its folder.
ROW_BITS = 32  # Of a post's id, below its part.
MOST_FOLDERS = 1 << 63 - ROW_BITS - NUMBER_BITS
_SIZE_BITS = 4
_SIZES = np.array([4, 8, 12, 16, 24, 32, 48, 64, 96, 128, 192, 256, 384, 512, 1024, 4096])


def post_ids(part_id: int, first_row: int, term_counts: np.ndarray) -> np.ndarray:
    sizes = np.searchsorted(_SIZES[:-1], term_counts)
    rows = np.arange(first_row, first_row + len(sizes))
    return part_id << ROW_BITS | rows << _SIZE_BITS | sizes


def rough_term_counts(ids: np.ndarray) -> np.ndarray:
    return _SIZES[ids & (1 << _SIZE_BITS) - 1]
