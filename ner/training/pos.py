"""Learn POS tags and lemmas from a treebank."""

from collections.abc import Sequence
from pathlib import Path

from ner.bundle import Bundle
from ner.dictionary import debian
from ner.model.features import POS
from ner.model.perceptron import fit_perceptron, weights_of
from ner.model.templates import columns_read
from ner.pipeline import Pipeline
from ner.text import TOKENIZER_VERSION
from ner.text.lemmas import lemma_table, part_of_speech_table, readings
from ner.text.lexicon import Lexicon, with_lexicons
from ner.text.split import presplit
from ner.text.treebank import TaggedSentence


def learn_pos(treebank: Sequence[TaggedSentence], share: Path = debian.SHARE) -> Bundle:
    """The first parts of a new bundle."""
    known = readings(sorted(debian.ordinary_words(share)), debian.packaged(share, "wordnet", "wordnet-base"))
    lexicons = {
        "lemma": Lexicon.of(lemma_table(known, treebank)),
        "can_be": Lexicon.of(part_of_speech_table(known)),
    }
    bundle = with_lexicons(Bundle({"tokenizer": TOKENIZER_VERSION}), lexicons)
    sequences = Pipeline(bundle, columns_read(POS)).columns(
        presplit([sentence.words for sentence in treebank])
    )
    model = fit_perceptron(POS, sequences, [sentence.tags for sentence in treebank])
    bundle = bundle.with_sections("pos", {"pos": weights_of(model, POS).to_section()})
    return bundle.with_note("pos", sentences=len(treebank))
