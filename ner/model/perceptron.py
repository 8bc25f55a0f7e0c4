"""Train a greedy tagger with NLTK's averaged perceptron."""

import random
from collections.abc import Sequence

from nltk.tag.perceptron import AveragedPerceptron

from ner.errors import TroubletagError
from ner.model.crf import attributes
from ner.model.weights import START, Weights
from ner.text.columns import Sequences


def fit_perceptron(
    templates: Sequence[str], sequences: Sequences, tags: Sequence[Sequence[str]], *, epochs: int = 6
) -> AveragedPerceptron:
    """Its features are the templates' attributes, as bytes, and the previous tag, as a string."""
    sequences.check_shape(tags, "the tags")
    model = AveragedPerceptron()
    model.classes = {tag for sentence in tags for tag in sentence}
    if not model.classes:
        raise TroubletagError("there is nothing to train on: no tagged sentence has a token")
    examples = list(zip(attributes(templates, sequences), tags, strict=True))
    shuffler = random.Random(0)
    for _ in range(epochs):
        shuffler.shuffle(examples)
        for sentence, truths in examples:
            guess = START
            for token, truth in zip(sentence, truths, strict=True):
                features = dict.fromkeys([*token, guess], 1)
                guess, _ = model.predict(features)
                model.update(truth, guess, features)
    model.average_weights()
    return model


def weights_of(model: AveragedPerceptron, templates: Sequence[str]) -> Weights:
    entries = [(name, tag, weight) for name, row in model.weights.items() for tag, weight in row.items()]
    features = {(int(name, 16), tag): weight for name, tag, weight in entries if isinstance(name, bytes)}
    transitions = {(name, tag): weight for name, tag, weight in entries if isinstance(name, str)}
    # On a tie NLTK takes the last tag in the alphabet, and the decoder the first in its list.
    return Weights.of(sorted(model.classes, reverse=True), templates, features, transitions)
