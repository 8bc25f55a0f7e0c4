import gzip

import pytest

from ner import storage
from ner.settings import Settings
from ner.spark.training.preprocess import preprocess


def test_a_fault_leaves_no_staged_copy_of_the_posts(spark, tmp_path, monkeypatch):
    def fail(*_, **__):
        assert storage.walk(staging)
        raise KeyboardInterrupt

    posts = b"".join(b'{"id": "%d", "text": "My Dell %d"}\n' % (n, n**5) for n in range(300))
    (corpus := tmp_path / "posts.jsonl.gz").write_bytes(gzip.compress(posts))
    staging = f"{tmp_path}/work/sentences/_staging"
    monkeypatch.setattr("ner.spark.training.preprocess.run", fail)
    with pytest.raises(KeyboardInterrupt):
        preprocess([str(corpus)], f"{tmp_path}/work", Settings.load(None, tag={"part_bytes": 4096}))
    assert storage.walk(staging) == []
