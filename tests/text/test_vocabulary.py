import re

from hypothesis import given
from hypothesis import strategies as st

from ner.compiled.hashing import hash_strings
from ner.text.lexicon import UNKNOWN, Lexicon, keys_of
from ner.text.split import presplit
from ner.text.vocabulary import Vocabulary

words = st.text("abcXYZé019-._", min_size=1, max_size=12)
LEMMAS = Lexicon.of({"ab": "first", "X": "second"})


def spelled(word):
    """The columns as one would write them in plain Python."""
    lower = word.lower()
    marks = re.sub("[0-9]", "0", re.sub("[A-Z]", "X", re.sub("[a-zé]", "x", word)))
    return {
        "form": word,
        "lower": lower,
        "capital": str(int(word[0].isupper())),
        "nonletter": str(int(not word.isalpha())),
        "shape": re.sub(r"(.)\1+", r"\1", marks),
        "long_shape": re.sub(r"(.)\1{4,}", r"\1" * 4, marks),
        "zeroed": re.sub(r"\d", "0", lower),
        "head": re.match("[a-zé]*", lower)[0],
        "tail": re.search("[a-zé0-9]*$", lower)[0],
        **{f"prefix{length}": lower[:length] for length in range(1, 6)},
        **{f"suffix{length}": lower[-length:] for length in range(1, 6)},
        "lemma": {"ab": "first", "x": "second"}.get(lower, UNKNOWN),
    }


@given(st.lists(st.lists(words, max_size=8), max_size=6))
def test_columns_are_right_also_when_the_cache_overflows(batches):
    vocabulary = Vocabulary({"lemma": LEMMAS}, capacity=6)
    table = vocabulary.table
    for batch in batches:
        for word, word_id in zip(batch, vocabulary.ids_of(presplit([batch])), strict=True):
            expected = spelled(word)
            values = [table.values[word_id, table.columns.index(column)] for column in expected]
            assert values == list(hash_strings(expected.values()))


def test_the_cache_stays_within_its_bound():
    vocabulary = Vocabulary({}, capacity=50)
    for number in range(100):
        vocabulary.ids_of(presplit([[f"w{number}x{each}" for each in range(10)]]))
    assert len(vocabulary.table.values) == 50


def test_an_empty_lexicon_knows_no_word():
    assert Lexicon.of({}).look_up(["ab"]) == [UNKNOWN]


def test_swapped_letters_share_a_key():
    ubuntu, ubunut, kubuntu = keys_of(["Ubuntu", "ubunut", "kubuntu"], "letters")
    assert ubuntu == ubunut != kubuntu


@given(st.lists(words))
def test_a_lexicon_gives_the_same_values_as_strings(batch):
    assert LEMMAS.look_up(batch) == [spelled(word)["lemma"] for word in batch]
