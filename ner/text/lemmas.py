"""Work out, at training time, the lemma of each English word."""

from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

from nltk.corpus.reader.wordnet import WordNetCorpusReader

from ner.text.characters import lower
from ner.text.treebank import TaggedSentence

_PARTS_OF_SPEECH = {"noun": "n", "verb": "v", "adj": "a", "adv": "r"}


def lemma_table(words: Iterable[str], treebank: Sequence[TaggedSentence], wordnet: Path) -> dict[str, str]:
    """A word's commonest lemma in the treebank or else, for each of `words`, its base form in WordNet.

    A word has one lemma whatever its tag, so that the lemma can be cached with the word.
    """
    lemmas = _wordnet_lemmas(words, wordnet)
    pairs = Counter(
        (lower(word), lower(lemma))
        for sentence in treebank
        for word, lemma, tag in zip(sentence.words, sentence.lemmas, sentence.tags, strict=True)
        if lemma != "_" and tag not in ("NNP", "NNPS", "ADD", "CD")
    )
    return lemmas | dict(pair for pair, _ in reversed(pairs.most_common()))


def _wordnet_lemmas(words: Iterable[str], wordnet: Path) -> dict[str, str]:
    # NLTK's reader wants files that Debian's WordNet lacks, so only its suffix rules are used.
    words = list(words)
    lemmas: dict[str, str] = {}
    for name, code in _PARTS_OF_SPEECH.items():
        bases = {row[0] for row in _rows(wordnet / f"index.{name}")}
        irregular = {row[0]: row[1] for row in _rows(wordnet / f"{name}.exc")}
        rules = WordNetCorpusReader.MORPHOLOGICAL_SUBSTITUTIONS[code]
        for word in words:
            regular = [word.removesuffix(old) + new for old, new in rules if word.endswith(old)]
            if lemma := next((each for each in [irregular.get(word), word, *regular] if each in bases), None):
                lemmas.setdefault(word, lemma)
    return lemmas


def _rows(path: Path) -> list[list[str]]:
    return [line.split() for line in path.read_text("utf-8").splitlines() if not line.startswith(" ")]
