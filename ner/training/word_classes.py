"""Cluster words by the company that they keep, so that what is learned of one name holds for its like."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence

import numpy as np
from scipy import sparse
from sklearn.cluster import MiniBatchKMeans
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from ner.text.characters import lower
from ner.text.lexicon import Lexicon

CLASS_COUNTS = (64, 256, 1024)
MOST_WORDS = 100_000
MOST_NEIGHBOURS = 4_000  # Only the commonest words count as company.
FEWEST_USES = 2
FEWEST_USES_FOR_A_CLASS = 3
_OFFSETS = (-2, -1, 1, 2)
_DIMENSIONS = 100


def usage_lexicon(counts: Mapping[str, Sequence[int]]) -> Lexicon:
    """From each word's uses, those past a sentence's first word, and those among them with a capital.

    A word that the lexicon lacks is one that the corpus hardly knows: a typo, a nickname or a new product.
    """
    return Lexicon.of(
        {
            word: f"{min((uses.bit_length() - 1) // 2, 4)} {int(4 * (capitals + 0.5) / (inside + 1))}"
            for word, (uses, inside, capitals) in counts.items()
        }
    )


def count_uses(sentences: Iterable[Sequence[str]]) -> dict[str, list[int]]:
    """As `usage_lexicon` takes them."""
    counts: dict[str, list[int]] = defaultdict(lambda: [0, 0, 0])
    forms = Counter((word, place > 0) for words in sentences for place, word in enumerate(words))
    for (word, inside), count in forms.items():
        entry = counts[lower(word)]
        entry[0] += count
        entry[1] += count * inside
        entry[2] += count * (inside and word[0].isupper())
    return counts


def count_neighbours(sentences: Sequence[Sequence[str]], id_of: Mapping[str, int]) -> sparse.csr_array:
    """[word, offset and neighbour]. The ids rank the words, commonest first."""
    edge, rare = [len(id_of)] * 2, len(id_of) + 1
    ids = np.array(
        [
            *edge,
            *(
                each
                for words in sentences
                for each in [*(id_of.get(lower(word), rare) for word in words), *edge]
            ),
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
