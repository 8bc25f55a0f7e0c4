"""The compiled decoder against CRFsuite, NLTK and brute force."""

import math
import random
from itertools import pairwise, product

import numpy as np
import pycrfsuite
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ner import TroubletagError
from ner.model import iob
from ner.model.crf import CrfOptions, CrfTrainer, attributes
from ner.model.decoder import Decoder
from ner.model.perceptron import fit_perceptron, weights_of
from ner.model.templates import columns_read, window
from ner.model.weights import START
from ner.text.columns import Sequences
from ner.training.examples import example_of

WORDS = ["a", "b", "c", "a\n", "a\0", "a\0b", "", "é", "x:1"]
TEMPLATES = [*window("word", -2, 2), "size[0]", "size[3]", "word[-1]&size[0]", "word[0]&word[1]&size[1]"]
FEW = ["O", "B-X", "I-X", "B-Y", "I-Y"]
MANY = [f"label\n{number}" for number in range(37)]  # Three vectors wide.
FIT = CrfOptions(l1=0.01, l2=0.05, iterations=40)

word_lists = st.lists(st.lists(st.sampled_from([*WORDS, "unseen"]), max_size=7), max_size=4)


def columns(sentences):
    sizes = [[str(len(word)) for word in words] for words in sentences]
    return Sequences.from_columns({"word": sentences, "size": sizes})


def noisy_data(labels):
    rng = random.Random(0)
    sentences = [rng.choices(WORDS, k=rng.randint(1, 8)) for _ in range(300)]
    tags = [
        [labels[(WORDS.index(w) * 4 + rng.choice([0, 0, 1, 2, 3, 4])) % len(labels)] for w in s]
        for s in sentences
    ]
    return columns(sentences), tags


def trained(sequences, tags, templates, folder):
    trainer = CrfTrainer(templates)
    trainer.add(sequences, tags)
    trainer.write(folder / "model", FIT)
    oracle = pycrfsuite.Tagger()
    oracle.open(str(folder / "model"))
    return trainer.read(folder / "model"), oracle


def unmasked(weights):
    return Decoder(weights, np.ones_like(weights.transitions, bool))


@pytest.fixture(scope="module", params=[FEW, MANY], ids=["5 labels", "37 labels"])
def model(request, tmp_path_factory):
    return trained(*noisy_data(request.param), TEMPLATES, tmp_path_factory.mktemp("crf"))


@pytest.fixture(scope="module")
def iob_model(tmp_path_factory):
    return trained(*noisy_data(FEW), TEMPLATES, tmp_path_factory.mktemp("crf"))


@given(word_lists)
def test_tags_and_marginals_agree_with_crfsuite(model, sentences):
    weights, oracle = model
    sequences, decoder = columns(sentences), unmasked(weights)
    marginals = sequences.per_sequence(decoder.marginals(sequences).tolist())
    for features, tags, rows in zip(
        attributes(TEMPLATES, sequences), decoder.tags(sequences), marginals, strict=True
    ):
        assert tags == [weights.labels[int(label)] for label in oracle.tag(features)]
        for token, row in enumerate(rows):
            assert row == pytest.approx(
                [oracle.marginal(str(label), token) for label in range(len(row))], abs=1e-4
            )


@given(st.lists(st.sampled_from(WORDS), min_size=1, max_size=4))
def test_spans_are_the_best_legal_path_with_their_exact_probabilities(iob_model, words):
    weights, oracle = iob_model
    sequences, legal = columns([words]), iob.legal_transitions(weights.labels)
    oracle.set(next(attributes(TEMPLATES, sequences)))
    odds = {}
    for path in product(range(len(FEW)), repeat=len(words)):
        if all(legal[step] for step in pairwise([-1, *path])):
            spans = example_of(["w"] * len(path), [weights.labels[label] for label in path]).spans
            key = tuple((start // 2, (end + 1) // 2, label) for start, end, label in spans)
            odds[key] = oracle.probability(list(map(str, path)))

    firsts, lasts, labels, probabilities = Decoder(weights).spans(sequences)
    found = tuple(zip(firsts, lasts, labels, strict=True))
    assert found == max(odds, key=odds.get)
    for span, probability in zip(found, probabilities, strict=True):
        expected = sum(value for spans, value in odds.items() if span in spans) / math.fsum(odds.values())
        assert probability == pytest.approx(expected, abs=1e-4)


@pytest.fixture(scope="module")
def perceptron():
    return fit_perceptron(TEMPLATES, *noisy_data(MANY), epochs=2)


def nltk_tags(model, templates, sequences):
    for sentence in attributes(templates, sequences):
        tag = START
        for token in sentence:
            tag, _ = model.predict(dict.fromkeys([*token, tag], 1))
            yield tag


@given(word_lists)
def test_greedy_tags_agree_with_nltk(perceptron, sentences):
    sequences, decoder = columns(sentences), Decoder(weights_of(perceptron, TEMPLATES))
    tags = [decoder.labels[label] for label in decoder.greedy_path(sequences)]
    assert tags == list(nltk_tags(perceptron, TEMPLATES, sequences))


@pytest.mark.shared_data
def test_both_oracles_agree_on_real_text(shared_data, tmp_path):
    from ner import load
    from ner.model.features import FULL, POS
    from ner.pipeline import Pipeline
    from ner.text.split import presplit, split
    from ner.text.treebank import read_treebank
    from ner.training.examples import read_examples, tags_of

    pipeline = Pipeline(load().bundle, columns_read(FULL + POS))
    examples = read_examples([str(shared_data / "labelled/train.jsonl")])
    tokens = split([example.text for example in examples[:1000]])
    weights, oracle = trained(pipeline.columns(tokens), tags_of(examples[:1000], tokens), FULL, tmp_path)
    treebank = read_treebank(str(shared_data / "ewt/train.conllu.gz"))[:300]
    words, tags = [each.words for each in treebank], [each.tags for each in treebank]
    perceptron = fit_perceptron(POS, pipeline.columns(presplit(words)), tags, epochs=2)

    unseen = pipeline.columns(split([example.text for example in examples[1000:2000]]))
    expected = [[weights.labels[int(tag)] for tag in oracle.tag(each)] for each in attributes(FULL, unseen)]
    assert unmasked(weights).tags(unseen) == expected
    decoder = Decoder(weights_of(perceptron, POS))
    assert [decoder.labels[tag] for tag in decoder.greedy_path(unseen)] == list(
        nltk_tags(perceptron, POS, unseen)
    )


def test_words_that_differ_by_a_newline_or_nul_stay_apart():
    words = [["a"], ["a\n"], ["a\0"], ["a\0b"]]
    tags = [["one"], ["two"], ["three"], ["four"]]
    trainer = CrfTrainer(["word[0]"])
    trainer.add(columns(words * 5), tags * 5)
    assert Decoder(trainer.fit()).tags(columns(words)) == tags


def test_no_training_data_is_an_error_and_not_a_crash():
    trainer = CrfTrainer(["word[0]"])
    trainer.add(columns([[]]), [[]])
    with pytest.raises(TroubletagError, match="nothing to train on"):
        trainer.fit()


def test_a_model_file_that_is_missing_or_cut_is_an_error_and_not_a_crash(tmp_path):
    trainer = CrfTrainer(TEMPLATES)
    trainer.add(*noisy_data(FEW))
    trainer.write(tmp_path / "missing" / "model", FIT)
    trainer.write(tmp_path / "model", FIT)
    (tmp_path / "half").write_bytes((tmp_path / "model").read_bytes()[:5000])
    for path in ("missing/model", "half"):
        with pytest.raises(TroubletagError, match="could not write"):
            trainer.read(tmp_path / path)


def test_misuse_is_named(iob_model):
    with pytest.raises(TroubletagError, match="column 'size'"):
        Decoder(iob_model[0]).tags(Sequences.from_columns({"word": [["a"]]}))
    with pytest.raises(TroubletagError, match="one value for each token"):
        CrfTrainer(TEMPLATES).add(columns([["a", "b"]]), [["O"]])
    with pytest.raises(TroubletagError, match="no feature template"):
        CrfTrainer(["word"]).add(columns([["a"]]), [["O"]])
