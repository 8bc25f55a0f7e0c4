"""Learn word classes from preprocessed sentences. Executors count, and the driver clusters the counts."""

from collections import Counter
from collections.abc import Iterator
from functools import partial
from operator import add

from ner.bundle import Bundle
from ner.errors import TroubletagError
from ner.settings import Settings
from ner.spark.session import check_executors, session
from ner.spark.tasks import spread
from ner.spark.training.datasets import SENTENCES, read_batches
from ner.text.characters import lower
from ner.text.lexicon import with_lexicons
from ner.training import word_classes


def cluster_words(sentences: str, bundle: Bundle, settings: Settings) -> Bundle:
    """The bundle with new word classes, and without its CRFs, which learned from the old ones."""
    parts = SENTENCES.parts(sentences)
    if not parts:
        raise TroubletagError(f"{sentences} holds no sentences")
    with session(conf=settings.spark.properties) as spark:
        check_executors(spark, SENTENCES.folder(sentences), parts)
        counted = spread(spark, parts).flatMap(_word_counts).reduceByKey(add)
        commonest = counted.takeOrdered(word_classes.MOST_WORDS, key=lambda entry: (-entry[1], entry[0]))
        words = [word for word, count in commonest if count >= word_classes.FEWEST_USES]
        if len(words) < 2:
            raise TroubletagError(f"{sentences} has too few repeated words to cluster; give a larger corpus")
        neighbours = spread(spark, parts).map(partial(_neighbour_counts, words=words)).treeReduce(add)
    bundle = with_lexicons(bundle.with_sections("crf", {}), word_classes.cluster(words, neighbours))
    return bundle.with_note("word classes", words=len(words))


def _lowered(part: str) -> Iterator[list[list[str]]]:
    for batch in read_batches(part, ["tokens"]):
        yield [list(map(lower, words)) for words in batch["tokens"].to_pylist()]


def _word_counts(part: str) -> list[tuple[str, int]]:
    return list(Counter(word for batch in _lowered(part) for words in batch for word in words).items())


def _neighbour_counts(part: str, words: list[str]) -> object:
    id_of = {word: index for index, word in enumerate(words)}
    counts = (word_classes.count_neighbours(batch, id_of) for batch in _lowered(part))
    return sum(counts, word_classes.count_neighbours([], id_of))
