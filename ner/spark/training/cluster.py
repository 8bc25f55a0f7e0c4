"""Learn word classes from preprocessed sentences. Executors count, and the driver clusters the counts."""

from collections.abc import Iterator
from functools import partial
from itertools import chain
from operator import add

from scipy import sparse

from ner.bundle import Bundle
from ner.errors import TroubletagError
from ner.settings import Settings
from ner.spark.session import check_executors, session
from ner.spark.tasks import spread
from ner.spark.training.datasets import SENTENCES, read_batches
from ner.text.lexicon import with_lexicons
from ner.training import word_classes


def cluster_words(sentences: str, bundle: Bundle, settings: Settings) -> Bundle:
    """The bundle with new word classes, and without its CRFs, which learned from the old ones."""
    parts = SENTENCES.parts(sentences)
    if not parts:
        raise TroubletagError(f"{sentences} holds no sentences")
    with session(conf=settings.spark.properties) as spark:
        check_executors(spark, SENTENCES.folder(sentences), parts)
        counted = spread(spark, parts).flatMap(_count_uses).reduceByKey(_add_uses)
        frequent = counted.filter(lambda entry: entry[1][0] >= word_classes.FEWEST_USES)
        uses = dict(frequent.takeOrdered(word_classes.MOST_WORDS, key=lambda entry: (-entry[1][0], entry[0])))
        words = [word for word, counts in uses.items() if counts[0] >= word_classes.FEWEST_USES_FOR_A_CLASS]
        if len(words) < 2:
            raise TroubletagError(f"{sentences} has too few repeated words to cluster; give a larger corpus")
        neighbours = spread(spark, parts).map(partial(_count_neighbours, words=words)).treeReduce(add)
    lexicons = word_classes.cluster(words, neighbours) | {"usage": word_classes.usage_lexicon(uses)}
    return with_lexicons(bundle.with_sections("crf", {}), lexicons).with_note(
        "word classes", words=len(words)
    )


def _batches(part: str) -> Iterator[list[list[str]]]:
    return (batch["tokens"].to_pylist() for batch in read_batches(part, ["tokens"]))


def _count_uses(part: str) -> list[tuple[str, list[int]]]:
    return list(word_classes.count_uses(chain.from_iterable(_batches(part))).items())


def _add_uses(left: list[int], right: list[int]) -> list[int]:
    return list(map(add, left, right))


def _count_neighbours(part: str, words: list[str]) -> sparse.csr_array:
    id_of = {word: index for index, word in enumerate(words)}
    counts = (word_classes.count_neighbours(batch, id_of) for batch in _batches(part))
    return sum(counts, word_classes.count_neighbours([], id_of))
