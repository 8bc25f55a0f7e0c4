"""Cluster words by the company that they keep, so that what is learned of one name holds for its like."""

from collections.abc import Mapping, Sequence

import numpy as np
from scipy import sparse
from sklearn.cluster import MiniBatchKMeans
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from ner.text.lexicon import Lexicon

CLASS_COUNTS = (64, 256, 1024)
MOST_WORDS = 60_000
MOST_NEIGHBOURS = 4_000  # Only the commonest words count as company.
FEWEST_USES = 3
_OFFSETS = (-2, -1, 1, 2)
_DIMENSIONS = 100


def count_neighbours(sentences: Sequence[Sequence[str]], id_of: Mapping[str, int]) -> sparse.csr_array:
    """[word, offset and neighbour]. The ids rank the words, commonest first."""
    edge, rare = [len(id_of)] * 2, len(id_of) + 1
    ids = np.array(
        [
            *edge,
            *(each for words in sentences for each in [*(id_of.get(word, rare) for word in words), *edge]),
        ]
    )
    width = MOST_NEIGHBOURS + 2
    company = np.where(ids == len(id_of), width - 1, np.minimum(ids, MOST_NEIGHBOURS))
    places = np.flatnonzero(ids < len(id_of))
    rows = np.tile(ids[places], len(_OFFSETS))
    columns = np.concatenate(
        [index * width + company[places + offset] for index, offset in enumerate(_OFFSETS)]
    )
    return sparse.csr_array(
        (np.ones(len(rows), np.float32), (rows, columns)), (len(id_of), len(_OFFSETS) * width)
    )


def cluster(words: Sequence[str], counts: sparse.csr_array) -> dict[str, Lexicon]:
    """k-means, at several sizes, over an SVD of the positive pointwise mutual information."""
    cells = counts.tocoo()
    smoothed = counts.sum(axis=0) ** 0.75  # Else rare neighbours weigh too much.
    information = np.log(cells.data / counts.sum(axis=1)[cells.row] * smoothed.sum() / smoothed[cells.col])
    positive = sparse.csr_array((np.maximum(information, 0), (cells.row, cells.col)), counts.shape)
    left, strengths, _ = randomized_svd(normalize(positive), min(_DIMENSIONS, len(words)), random_state=0)
    vectors = normalize(left * np.sqrt(strengths))
    lexicons = {}
    for count in CLASS_COUNTS:
        means = MiniBatchKMeans(min(count, len(words)), batch_size=4096, n_init=1, random_state=0)
        lexicons[f"class{count}"] = Lexicon.of(
            dict(zip(words, map(str, means.fit_predict(vectors)), strict=True))
        )
    return lexicons
