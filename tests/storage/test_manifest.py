from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ner.errors import TroubletagError
from ner.storage import File
from ner.storage.forgotten import Forgotten
from ner.storage.manifest import Manifest, Record, Stored, Totals
from ner.storage.units import MOST_PIECES, Cut

PART = 100
SAVED = Manifest(
    run=2,
    complete=True,
    part_count=1,
    totals=Totals(9, 1, 0, {"VENDOR": 3}),
    parts={0: Stored("v", Record("r", "t", 9))},
    forgotten=Forgotten(("spam",), (["forum", "7"],)),
).assign({File("é", 250, "v"): Cut(2, PART, PART)}, PART)


def cuts_of(sizes):
    return {
        File(name, size, f"v{size}"): Cut(size // PART, PART, PART) if size >= 2 * PART else Cut(1, 0, size)
        for name, size in sorted(sizes.items())
    }


@given(
    st.lists(st.dictionaries(st.sampled_from("abcdef"), st.integers(0, 40) | st.integers(0, 500)), max_size=6)
)
def test_through_any_changes_each_piece_has_one_part_of_bounded_weight(nights):
    manifest = Manifest()
    for sizes in nights:
        cuts, before = cuts_of(sizes), manifest.to_bytes()
        last, manifest = manifest, manifest.assign(cuts, PART)
        units = manifest.units(list(cuts), "reader")

        placed = sorted((piece.file, piece.number) for unit in units for piece in unit.pieces)
        assert placed == [(file, number) for file, cut in cuts.items() for number in range(cut.pieces)]
        for unit in units:
            assert sum(piece.cut.weight for piece in unit.pieces) <= 2 * PART
            assert len(unit.editions) == len(unit.pieces)
        for name, old in last.files.items():
            new = manifest.files[name]
            assert set(old.parts + old.former) <= set(new.parts + new.former)
            assert new == old if new.version == old.version else new.edition > old.edition
        assert last.to_bytes() == before
        assert manifest.assign(cuts, PART) == manifest == Manifest.from_bytes(manifest.to_bytes(), "uri")


def test_a_changed_file_leaves_a_part_that_older_posts_have_filled():
    first = Manifest().assign(cuts_of({"a": 50}), PART)
    full = Manifest(
        1, True, 1, Totals(9, 0, 0, {}), {0: Stored("v", Record("r", "t", carried=PART + 1))}, first.files
    )
    assert Manifest.from_bytes(full.to_bytes(), "uri") == full
    entry = full.assign(cuts_of({"a": 51}), PART).files["a"]
    assert (entry.parts, entry.former) == ([1], [0])


def test_tiny_files_fill_a_part_by_their_number():
    assert Manifest().assign(cuts_of({str(n): 0 for n in range(MOST_PIECES + 1)}), PART).part_count == 2


@settings(max_examples=500)
@given(
    st.integers(0, len(SAVED.to_bytes())),
    st.integers(0, 3),
    st.binary(max_size=2) | st.sampled_from([b"7", b"-", b"1e9", b"null", b"[]", b"{}", b'""', b"true"]),
)
def test_any_damage_is_refused_or_changes_nothing(at, lost, junk):
    data = SAVED.to_bytes()
    with suppress(TroubletagError):
        assert Manifest.from_bytes(data[:at] + junk + data[at + lost :], "uri") == SAVED


def test_a_wrong_part_number_is_damage():
    with pytest.raises(TroubletagError, match="uri is damaged"):
        Manifest.from_bytes(SAVED.to_bytes().replace(b"[1,2]", b"[1,0]"), "uri")
