"""The taggers that ours is timed against. Each learns from our own tags, so that it does realistic work."""

import random
from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pycrfsuite
import spacy
from nltk.tag.perceptron import PerceptronTagger
from nltk.tokenize import PunktSentenceTokenizer, TreebankWordTokenizer
from spacy.training import Example as SpacyExample

import ner
from ner import storage
from ner.dictionary.matching import unflatten
from ner.pipeline import Pipeline
from ner.sources import Reader
from ner.text.split import split
from ner.training.evaluation import predict
from ner.training.examples import Example, Span, tags_of


def read_texts(corpus: str) -> list[str]:
    texts = []
    for file in storage.find(corpus):
        with storage.open(file) as stream:
            for posts, _ in Reader().read(stream, file.uri):
                texts += posts["text"].fill_null("").to_pylist()
    return texts


def tagged(texts: list[str]) -> list[Example]:
    spans = predict(ner.load(), [Example(text, []) for text in texts])
    return list(map(Example, texts, spans))


def train_spacy(examples: list[Example], epochs: int) -> Any:
    """A pipeline with nothing but a tokenizer and the NER in its default CPU architecture."""
    spacy.util.fix_random_seed(0)
    nlp = spacy.blank("en")
    nlp.add_pipe("ner")
    pairs = []
    for example in examples:
        truth = nlp.make_doc(example.text)
        spans = [truth.char_span(*span, alignment_mode="expand") for span in example.spans]
        truth.set_ents(spacy.util.filter_spans(filter(None, spans)))
        pairs.append(SpacyExample(nlp.make_doc(example.text), truth))
    optimizer = nlp.initialize(lambda: pairs)
    for _ in range(epochs):
        random.shuffle(pairs)
        for batch in spacy.util.minibatch(pairs, 32):
            nlp.update(batch, sgd=optimizer, drop=0.1)
    return nlp


class SpacyTagger:
    """Lets a spaCy pipeline be scored as ours is."""

    def __init__(self, nlp: Any) -> None:
        self._nlp = nlp

    def tag(self, texts: list[str]) -> list[list[Span]]:
        return [[Span(e.start_char, e.end_char, e.label_) for e in doc.ents] for doc in self._nlp.pipe(texts)]


def trained_spacy(texts: list[str]) -> Any:
    return train_spacy(tagged([text[:500] for text in texts]), epochs=1)


def plain_stack(texts: list[str]) -> Callable[[str], list[list[str]]]:
    """The thesis's features with dictionaries, written the usual way: a list of strings for each token."""
    bundle, tokens = ner.load().bundle, split(texts)
    tries = unflatten(bundle.sections("dictionary")["names"])
    sentences, columns = tokens.sentences(), Pipeline(bundle, ["pos"]).columns(tokens)
    penn = bundle.sections("pos")["pos"].meta["labels"]
    tags = columns.per_sequence([penn[tag - 1] for tag in columns.ids_in("pos")])
    pos = PerceptronTagger(load=False)
    pos.train([list(zip(*pair, strict=True)) for pair in zip(sentences, tags, strict=True)], nr_iter=1)

    def features(words: list[str]) -> list[list[str]]:
        rows = [
            [
                f"word={word.lower()}",
                f"pos={tag}",
                f"capital={word[0].isupper()}",
                f"other={not word.isalpha()}",
            ]
            for word, tag in pos.tag(words)
        ]
        for label, trie in tries.items():
            for row, mark in zip(rows, _marks(trie, [word.lower() for word in words]), strict=True):
                row.append(f"{label}={mark}")
        return [
            [
                f"{at - here}{each}"
                for at in range(max(here - 2, 0), min(here + 3, len(rows)))
                for each in rows[at]
            ]
            for here in range(len(rows))
        ]

    trainer = pycrfsuite.Trainer(params={"c1": 0.1, "max_iterations": 20}, verbose=False)
    for words, labels in zip(sentences, tags_of(tagged(texts), tokens), strict=True):
        trainer.append(features(words), labels)
    crf = pycrfsuite.Tagger()
    with TemporaryDirectory() as folder:
        trainer.train(str(Path(folder) / "model"))
        crf.open(str(Path(folder) / "model"))
    punkt, treebank = PunktSentenceTokenizer(), TreebankWordTokenizer()
    return lambda text: [crf.tag(features(treebank.tokenize(sentence))) for sentence in punkt.tokenize(text)]


def _marks(trie: Any, words: list[str]) -> Iterator[str]:
    start = 0
    while start < len(words):
        match = trie.longest_prefix(words[start : start + 12])
        yield from ["B", *"I" * (len(match.key) - 1)] if match else "O"
        start += len(match.key) if match else 1
