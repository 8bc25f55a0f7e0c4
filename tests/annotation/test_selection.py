import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ner.annotation.selection import NEAR_DUPLICATE, OURS, Selector
from ner.errors import TroubletagError
from ner.model.uncertainty import MEASURES
from ner.tagger import open_bundle

DUMP = "[ 12.345] usb 1-1: Zorblax 0x1f 0x2e (rev 03) [8086:1c20] IRQ=16, Quuxly=2"


@pytest.fixture(scope="module")
def bundle():
    return open_bundle(None)


@pytest.fixture(scope="module")
def selector(bundle):
    return Selector(bundle)


@pytest.mark.parametrize("measure", [OURS, *MEASURES])
def test_doubt_comes_first_and_dumps_never(bundle, measure):
    pool = ["Thank you very much.", DUMP, "I switched from Zorblax to Quuxly.", "Zorblax " * 70, "", "!!!"]
    assert list(Selector(bundle, measure).choose(pool, 10)) == [2, 0]


def test_near_duplicates_of_chosen_and_known_sentences_are_passed_over(selector):
    pool = [f"Zorblax {n} crashes when I open the settings {when}." for n, when in enumerate(["now", "too"])]
    assert len(selector.choose(pool, 2)) == 1
    assert selector.choose(pool, 2, known=["zorblax 7 crashes when I open the settings."]) == {}
    assert selector.choose([], 2) == {}


def test_a_sentence_gains_by_resembling_others(selector):
    def priority(name):
        others = [f"Since day {number} I use {name} with it." for number in range(50)]
        return selector.choose(["I switched to Zorblax.", *others], 2)[0]

    assert priority("Zorblax") > priority("Quuxly")


@settings(max_examples=40)
@given(st.lists(st.sets(st.sampled_from("abcdefghijkl"), min_size=1), max_size=30))
def test_exactly_the_near_duplicates_are_left_out(selector, sets):
    def near(one, other):
        return len(sets[one] & sets[other]) >= NEAR_DUPLICATE * len(sets[one] | sets[other])

    chosen = selector.choose([" ".join(sorted(words)) for words in sets], len(sets))
    assert list(chosen.values()) == pytest.approx(sorted(chosen.values(), reverse=True))
    for index in range(len(sets)):
        assert (index in chosen) != any(near(index, other) for other in chosen if other != index)


def test_an_unknown_measure(bundle):
    with pytest.raises(TroubletagError, match=r"no measure 'doubt'.*margin"):
        Selector(bundle, "doubt")
