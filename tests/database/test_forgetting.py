import random
from pathlib import Path

import pytest

from ner.database import forget, load
from ner.database.connection import connect
from ner.errors import TroubletagError


def test_a_forgotten_post_stays_out_with_all_its_copies(results, url, select):
    results.write(
        0, {"id": "1", "text": "old Dell"}, {"id": "2", "parent": "1"}, {"id": "1", "source": "other"}
    )
    load(results.write(1, {"id": "1", "text": "new Dell", "input": "later"}), url)
    assert forget(url, "forum", ["1"]) == 1
    results.write(2, {"id": "1", "text": "newest Dell", "input": "latest"})
    load(results.drop(1), url)
    assert select(url, "SELECT source, id FROM posts ORDER BY 1") == [("forum", "2"), ("other", "1")]
    assert (
        select(url, "SELECT name FROM entities UNION SELECT term FROM vocabulary WHERE term = 'dell'") == []
    )
    assert select(url, "SELECT * FROM sources ORDER BY 1") == [("forum", 1, 1), ("other", 1, 1)]


def test_a_forgotten_source_takes_no_new_posts(results, url, select):
    load(results.write(0, {"id": "1"}, {"id": "2"}, {"id": "1", "source": "other"}), url)
    assert forget(url, "forum") == 2
    assert load(results.write(1, {"id": "3"}), url).posts == 1


def test_an_empty_id_does_not_mean_the_whole_source(url):
    with pytest.raises(TroubletagError, match="cannot be empty"):
        forget(url, "forum", [""])


def test_no_trace_stays_in_the_file_or_its_log(results, tmp_path):
    path, chance = tmp_path / "a.db", random.Random(1)
    others = [
        {"id": f"n{n}", "text": " ".join(chance.randbytes(4).hex() for _ in range(20))} for n in range(1000)
    ]

    def traces():
        stored = b"".join(map(Path.read_bytes, tmp_path.glob("a.db*"))).lower()
        return [word for word in (b"qzzxq", b"wvvkw", b"jjxjj") if word in stored]

    load(results.write(0, *others[:500], {"id": "1", "text": "zqqzzxq " * 900}, *others[500:]), str(path))
    with connect(str(path), "write") as idle:  # Keeps the log from being removed on closing.
        idle.rows("SELECT count(*) FROM posts")
        load(
            results.write(1, {"id": "1", "text": "zwwvvkw", "title": "zzjjxjj", "input": "later"}), str(path)
        )
        assert len(traces()) == 3
        forget(str(path), "forum", ["1"])
        assert traces() == []
