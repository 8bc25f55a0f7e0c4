import pytest

from ner import TroubletagError
from ner.training.standoff import restore


@pytest.mark.parametrize(
    ("row", "fault"),
    [
        (b"7\t4", "line 3: expected an id"),
        (b"7\tfour\t11\t0123abcd", "line 3: expected an id"),
        (b"7\t4\t11\t0123abcd\t3,VENDOR", "line 3: expected an id"),
        (b"\xff", "not UTF-8"),
    ],
)
def test_a_broken_row_is_refused_before_the_corpus_is_read(tmp_path, row, fault):
    (labels := tmp_path / "labels.tsv").write_bytes(b"# A comment\n\n" + row)
    with pytest.raises(TroubletagError, match=fault):
        restore(str(labels), [str(tmp_path / "absent.jsonl")])
