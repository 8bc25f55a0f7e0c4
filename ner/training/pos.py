"""Learn POS tags and lemmas from a treebank."""

from collections.abc import Sequence
from pathlib import Path

from ner.bundle import Bundle
from ner.dictionary import debian
from ner.model.perceptron import fit_perceptron, weights_of
from ner.model.templates import window
from ner.tagger import Pipeline
from ner.text import TOKENIZER_VERSION
from ner.text.lemmas import lemma_table
from ner.text.lexicon import Lexicon
from ner.text.split import presplit
from ner.text.treebank import TaggedSentence

# No joined templates and a narrow window, so that a token costs three cached rows.
POS_TEMPLATES = [
    *window("zeroed suffix3 suffix2 shape", -1, 1),
    *window("form lemma prefix1 prefix3 suffix1 suffix4 tail", 0, 0),
]


def learn_pos(treebank: Sequence[TaggedSentence], share: Path = debian.SHARE) -> Bundle:
    """The first parts of a new bundle."""
    wordnet = debian.packaged(share, "wordnet", "wordnet-base")
    lemmas = Lexicon.of(lemma_table(sorted(debian.ordinary_words(share)), treebank, wordnet))
    bundle = Bundle({"tokenizer": TOKENIZER_VERSION}).with_sections("lexicon", {"lemma": lemmas.to_section()})
    sequences = Pipeline(bundle).columns(presplit([sentence.words for sentence in treebank]))
    model = fit_perceptron(POS_TEMPLATES, sequences, [sentence.tags for sentence in treebank])
    return bundle.with_sections("pos", {"pos": weights_of(model, POS_TEMPLATES).to_section()})
