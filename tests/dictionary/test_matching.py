import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pygtrie import Trie

import ner
from ner.bundle import Bundle
from ner.dictionary.matching import AMBIGUOUS, LISTED, MARKS_OF_ID, MATCHES, WELL_KNOWN, flatten, unflatten
from ner.entity import LABELS
from ner.pipeline import Pipeline
from ner.text.characters import lower
from ner.text.split import presplit, split

names = st.lists(st.sampled_from("abc"), min_size=1, max_size=3).map(tuple)
dictionaries = st.fixed_dictionaries(
    {
        label: st.dictionaries(names, st.sampled_from([WELL_KNOWN, AMBIGUOUS, LISTED])).map(Trie)
        for label in LABELS
    }
)


def compiled_marks(tries, sentences):
    bundle = Bundle().with_sections("dictionary", {"names": flatten(tries)})
    return [
        MARKS_OF_ID[match - 1]
        for match in Pipeline(bundle, MATCHES.columns).columns(presplit(sentences)).ids[MATCHES]
    ]


def pygtrie_marks(tries, sentences):
    columns = []
    for label in LABELS:
        marks = []
        for words in sentences:
            rest = list(map(lower, words))
            while rest:
                match = tries[label].longest_prefix(rest)
                marks += ["B" + match.value] + ["I" + match.value] * (len(match.key) - 1) if match else ["O"]
                rest = rest[len(match.key) if match else 1 :]
        columns.append(marks)
    return list(zip(*columns, strict=True))


@given(dictionaries, st.lists(st.lists(st.sampled_from("abcABd"), max_size=8), max_size=3))
def test_marks_agree_with_pygtrie(tries, sentences):
    assert compiled_marks(tries, sentences) == pygtrie_marks(tries, sentences)


@pytest.mark.shared_data
def test_marks_agree_with_pygtrie_on_real_text(shared_data):
    tries = unflatten(ner.load().bundle.sections("dictionary")["names"])
    lines = (shared_data / "labelled/train.jsonl").read_bytes().splitlines()[:3000]
    sentences = split([json.loads(line)["text"] for line in lines]).sentences()
    assert compiled_marks(tries, sentences) == pygtrie_marks(tries, sentences)


@given(dictionaries)
def test_tries_come_back_from_a_bundle(tries):
    assert {k: dict(v) for k, v in unflatten(flatten(tries)).items()} == {
        k: dict(v) for k, v in tries.items()
    }


def test_a_name_does_not_match_inside_a_longer_word():
    marks = compiled_marks({"APPLICATION": Trie({("word",): WELL_KNOWN})}, [["wordpress", "Word"]])
    assert [mark[0] for mark in marks] == ["O", "B"]
