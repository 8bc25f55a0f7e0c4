"""Work out, at training time, each English word's lemma and the parts of speech that it can be."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from nltk.corpus.reader.wordnet import WordNetCorpusReader

from ner.text.characters import lower
from ner.text.treebank import TaggedSentence

_PARTS_OF_SPEECH = {"noun": "n", "verb": "v", "adj": "a", "adv": "r"}


def readings(words: Iterable[str], wordnet: Path) -> dict[str, dict[str, str]]:
    """For each word that WordNet knows, its base form as each part of speech, nouns first."""
    # NLTK's reader wants files that Debian's WordNet lacks, so only its suffix rules are used.
    words = list(words)
    found: dict[str, dict[str, str]] = {}
    for name, code in _PARTS_OF_SPEECH.items():
        bases = {row[0] for row in _rows(wordnet / f"index.{name}")}
        irregular = {row[0]: row[1] for row in _rows(wordnet / f"{name}.exc")}
        rules = WordNetCorpusReader.MORPHOLOGICAL_SUBSTITUTIONS[code]
        for word in words:
            regular = [word.removesuffix(old) + new for old, new in rules if word.endswith(old)]
            if base := next((each for each in [irregular.get(word), word, *regular] if each in bases), None):
                found.setdefault(word, {})[name] = base
    return found


def lemma_table(readings: Mapping[str, dict[str, str]], treebank: Sequence[TaggedSentence]) -> dict[str, str]:
    """A word's commonest lemma in the treebank, or else its first in WordNet.

    A word has one lemma whatever its tag, so that the lemma can be cached with the word.
    """
    pairs = Counter(
        (lower(word), lower(lemma))
        for sentence in treebank
        for word, lemma, tag in zip(sentence.words, sentence.lemmas, sentence.tags, strict=True)
        if lemma != "_" and tag not in ("NNP", "NNPS", "ADD", "CD")
    )
    from_wordnet = {word: next(iter(bases.values())) for word, bases in readings.items()}
    return from_wordnet | dict(pair for pair, _ in reversed(pairs.most_common()))


def part_of_speech_table(readings: Mapping[str, dict[str, str]]) -> dict[str, str]:
    """Such as `noun+ verb+` for `drives`, where a plus marks an inflected form."""
    return {
        word: " ".join(name + "+" * (base != word) for name, base in bases.items())
        for word, bases in readings.items()
    }


def _rows(path: Path) -> list[list[str]]:
    return [line.split() for line in path.read_text("utf-8").splitlines() if not line.startswith(" ")]
