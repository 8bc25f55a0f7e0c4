import gzip

import pytest

from ner import TroubletagError
from ner.text.treebank import read_treebank

PACKED = gzip.compress(b"# text = Hi\n1\tHi\thi\tINTJ\tUH\t_\t0\troot\t_\t_\n")


def test_a_gzipped_treebank_is_read(tmp_path):
    (path := tmp_path / "a.conllu.gz").write_bytes(PACKED)
    assert read_treebank(str(path)) == [("Hi", False, ["Hi"], ["hi"], ["UH"])]


@pytest.mark.parametrize("data", [PACKED[:-12], PACKED[:10] + b"\xff" * 30, b"plain"], ids=len)
def test_a_broken_gzip_file_is_named(tmp_path, data):
    (path := tmp_path / "a.conllu.gz").write_bytes(data)
    with pytest.raises(TroubletagError, match=r"a\.conllu\.gz is no whole gzip"):
        read_treebank(str(path))
