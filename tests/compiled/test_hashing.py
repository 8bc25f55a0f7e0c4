import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from ner.compiled.hashing import find, hash_strings, index_of


def test_hashes_never_change_because_bundles_store_them():
    assert hash_strings(["", "Ubuntu"]).tolist() == [0xCBF29CE484222325, 0x181A3CD89FE0789E]


@given(st.lists(st.text(), unique=True))
def test_distinct_strings_get_distinct_hashes(strings):
    assert len(set(hash_strings(strings).tolist())) == len(strings)


@given(st.lists(st.integers(0, 2**64 - 1), unique=True, min_size=1))
def test_an_index_finds_its_keys_and_no_others(numbers):
    absent, *keys = np.array(numbers, np.uint64)
    index = index_of(np.array(keys, np.uint64))
    assert [find(index, key) for key in keys] == list(range(1, len(keys) + 1))
    assert find(index, absent) == 0
