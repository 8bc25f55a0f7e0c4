import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ner import TroubletagError
from ner.bundle import Bundle, Section

SECTIONS = {"b": Section({"size": 3}, {"keys": np.arange(3)}), "a": Section({}, {})}
BUNDLE = Bundle().with_sections("crf", SECTIONS).with_note("crf", texts=1)
DATA = BUNDLE.to_bytes()


def test_a_bundle_comes_back_whole_with_its_sections_in_order():
    opened = Bundle.from_bytes(DATA)
    assert (opened.id, opened.meta, opened.to_bytes()) == (BUNDLE.id, BUNDLE.meta, DATA)
    assert list(opened.sections("crf")) == ["b", "a"]
    assert opened.sections("crf")["b"].arrays["keys"].tolist() == [0, 1, 2]


def test_any_change_gives_another_id():
    opened = Bundle.from_bytes(DATA)
    assert len({opened.id, opened.with_note("crf", texts=2).id, opened.with_sections("crf", {}).id}) == 3


@given(st.integers(0, len(DATA) - 1), st.integers(1, 255))
def test_a_changed_or_missing_byte_is_refused(place, change):
    for damaged in (DATA[:place], DATA[:place] + bytes([DATA[place] ^ change]) + DATA[place + 1 :]):
        with pytest.raises(TroubletagError):
            Bundle.from_bytes(damaged)


def test_a_newer_format_is_refused():
    with pytest.raises(TroubletagError, match=r"format 2.*upgrade"):
        Bundle.from_bytes(DATA.replace(b"bundle 1", b"bundle 2", 1))


def test_a_pickle_is_never_loaded():
    with pytest.raises(TroubletagError, match="damaged"):
        Bundle.from_bytes(Bundle({}, {"objects": np.array([{}], object)}).to_bytes())
