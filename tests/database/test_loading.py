import gzip
import json
import random
import shutil
import socket
import sqlite3
from pathlib import Path

import psycopg
import pytest

from ner import storage
from ner.database import Database, load, schema
from ner.database.connection import connect, shown
from ner.database.loading import check, stage_here
from ner.errors import TroubletagError

TEXTS = "SELECT source, id, text FROM posts ORDER BY source, id"
THREADS = "SELECT id, thread FROM posts ORDER BY id"


def test_a_second_load_reads_only_the_parts_that_changed(results, url, dump):
    results.write(0, {"id": "1", "text": "Firefox 115 on Ubuntu"})
    assert load(results.write(1, {"id": "2"}), url) == (2, 0, 2, 2, 2)
    before = dump(url)
    assert load(results.uri, url) == (0, 2, 0, 2, 2)
    assert dump(url) == before
    assert load(results.write(1, {"id": "2"}, {"id": "3"}), url) == (1, 1, 2, 3, 3)


def test_an_edit_leaves_none_of_the_old_entities_and_a_prune_uncovers_them(results, url, select):
    names = "SELECT name FROM mentions UNION ALL SELECT name FROM entities"
    load(results.write(0, {"id": "1", "text": "my Dell", "updated": "2024-01-01", "input": "z"}), url)
    load(results.write(1, {"id": "1", "text": "my Firefox", "updated": "2024-01-01 00:00:00.5"}), url)
    assert select(url, TEXTS) == [("forum", "1", "my Firefox")]
    assert select(url, names) == [("Firefox",)] * 2
    assert load(results.drop(1), url).parts_read == 1
    assert select(url, TEXTS) == [("forum", "1", "my Dell")]
    assert select(url, names) == [("Dell",)] * 2


def test_two_folders_share_a_database_until_one_replaces_the_other(new_folder, url, select):
    load(new_folder().write(0, {"id": "1", "source": "a"}, {"id": "2", "source": "a", "model": "old"}), url)
    second = new_folder().write(0, {"id": "1", "source": "b"}, {"id": "2", "source": "a", "model": "new"})
    assert load(second, url).posts == 3
    assert select(url, "SELECT model FROM posts WHERE id = '2'") == [("new",)]
    load(second, url, replace=True)
    assert select(url, TEXTS) == [("a", "2", "text"), ("b", "1", "text")]


def test_folders_that_replace_each_other_never_run_out_of_numbers(new_folder, url, monkeypatch):
    monkeypatch.setattr("ner.database.loading.MOST_FOLDERS", 2)
    for night in range(3):
        assert load(new_folder().write(0, {"id": str(night)}), url, replace=True).posts == 1
    load(new_folder().write(0, {"id": "a"}), url)
    with pytest.raises(TroubletagError, match="takes 2 folders"):
        load(new_folder().write(0, {"id": "b"}), url)


def test_a_row_that_must_be_uncovered_in_a_lost_folder_is_explained(new_folder, url):
    first, second = new_folder(), new_folder()
    load(first.write(0, {"id": "1"}), url)
    load(second.write(0, {"id": "1"}), url)
    shutil.rmtree(first.uri)
    with pytest.raises(TroubletagError, match="--replace"):
        load(second.write(0, {"id": "2"}), url)
    assert load(second.uri, url, replace=True).posts == 1


def test_a_thread_is_resolved_across_parts(results, url, select):
    load(
        results.write(0, {"id": "a", "thread": "q", "parent": "q", "role": "reply", "created": "2020-01-01"}),
        url,
    )
    question = {"id": "q", "title": "Why?", "accepted_id": "a", "role": "question", "created": "2020-01-02"}
    load(results.write(1, question), url)
    assert select(url, "SELECT thread, title, posts, accepted_id, has_fix FROM threads") == [
        ("q", "Why?", 2, "a", True)
    ]
    load(results.drop(0), url)
    assert select(url, "SELECT posts, accepted_id, has_fix FROM threads") == [(1, None, False)]


def test_a_late_mail_joins_the_two_halves_of_its_thread(results, url, select):
    mails = {"id": "a"}, {"id": "c", "thread": "b", "parent": "b"}, {"id": "d", "thread": "b", "parent": "c"}
    load(results.write(0, *mails), url)
    assert select(url, THREADS) == [("a", "a"), ("c", "b"), ("d", "b")]
    assert load(results.write(1, {"id": "b", "thread": "a", "parent": "a"}), url).threads == 1
    assert {thread for _, thread in select(url, THREADS)} == {"a"}


def test_a_forum_s_thread_numbers_are_not_taken_for_post_ids(results, url, select):
    load(results.write(0, {"id": "12", "thread": "3"}, {"id": "50", "thread": "12"}), url)
    assert select(url, THREADS) == [("12", "3"), ("50", "12")]


def test_a_chain_of_thousands_of_replies_is_one_thread(results, url):
    chain = [{"id": str(n), "parent": str(n - 1) if n else None} for n in range(3000)]
    assert load(results.write(0, *chain), url).threads == 1


def test_any_history_ends_as_a_fresh_load_would(results, new_url, dump):
    """Few keys, so that they collide, and parents at random, so that some form circles."""
    chance, url, held = random.Random(7), new_url(), {}
    for step in range(24):
        number = chance.randrange(4)
        held[number] = [
            {
                "id": chance.choice("abcdefgh"),
                "source": chance.choice("sst"),
                "text": f"restart {chance.choice(['Dell', 'Firefox 3', 'it'])} Ubuntu",
                "values": chance.choice([{}, {"fix": "restart"}]),
                "title": chance.choice([None, "Dell", "other"]),
                "role": chance.choice([None, None, "reply", "question"]),
                "input": chance.choice("xy"),
                **{
                    name: chance.choice([None, None, *"abcd"]) for name in ("thread", "parent", "accepted_id")
                },
                **{
                    name: chance.choice([None, "2020-01-01", "2021-01-01"]) for name in ("created", "updated")
                },
            }
            for _ in range(chance.randrange(7))
        ]
        load(results.write(number, *held[number]) if held[number] else results.drop(number), url)
        keys = {(post["source"], post["id"]) for posts in held.values() for post in posts}
        assert {row[1:3] for row in dump(url)["posts"]} == keys
        if step % 3 == 2:
            load(results.uri, fresh := new_url())
            assert dump(url) == dump(fresh)


def test_odd_text_and_keys_arrive_whole(results, url, select):
    texts = ["", 'a "b",\r\n\\.\n\\N', "\\.", "🔥 Dell", "x" * 1_000_000, "word " * 1_000_000 + "Dell"]
    long_ids = [random.Random(1).randbytes(4000).hex() + end for end in "ab"]
    posts = [{"id": str(number), "text": text, "title": text[:20]} for number, text in enumerate(texts)]
    load(results.write(0, *posts, *({"id": id_, "source": "z", "parent": id_} for id_ in long_ids)), url)
    assert [text for _, _, text in select(url, TEXTS)] == [*texts, "text", "text"]
    cut = "SELECT substr(posts.text, start + 1, stop - start) FROM mentions JOIN posts USING (post_id)"
    assert select(url, f"{cut} WHERE field = 'text'") == [("Dell",)] * 2


def test_kept_columns_arrive_as_json(results, url, select):
    load(results.write(0, {"id": "1", "score": "7"}, keep=["score"]), url)
    assert json.loads(select(url, "SELECT CAST(kept AS text) FROM posts")[0][0]) == {"score": "7"}


def test_readers_see_the_old_state_and_a_failed_load_changes_nothing(results, url, dump):
    load(results.write(0, {"id": "1", "text": "old"}), url)
    before = dump(url)

    def stage_while_a_run_begins(db, parts):
        stage_here(db, parts)
        results.finish(complete=False)

    with pytest.raises(TroubletagError, match="not complete"):  # Found only after the merge.
        load(results.write(0, {"id": "1", "text": "new"}), url, stage=stage_while_a_run_begins)
    assert dump(url) == before
    with connect(url) as reader:
        assert reader.rows(TEXTS) == [("forum", "1", "old")]
        load(results.finish(), url)
        assert reader.rows(TEXTS) == [("forum", "1", "old")]
    assert dump(url) != before


def test_a_second_writer_is_refused(results, url, monkeypatch):
    for engine in ("sqlite", "postgres"):
        monkeypatch.setattr(f"ner.database.{engine}.WAIT_SECONDS", 0.05)
    with connect(url, "create") as db, db.transaction(), pytest.raises(TroubletagError, match="another load"):
        load(results.write(0, {"id": "1"}), url)


def test_unfit_results_make_no_database(results, tmp_path):
    path = str(tmp_path / "new.db")
    with pytest.raises(TroubletagError, match="no results at"):
        load(results.uri, path)
    results.write(0, {"id": "1"})
    storage.delete(f"{results.uri}/posts/part-00000.parquet")
    with pytest.raises(TroubletagError, match="is missing"):
        load(results.uri, path)
    with pytest.raises(TroubletagError, match="not complete"):
        load(results.finish(complete=False), path)
    assert not Path(path).exists()


def test_results_load_from_s3(new_folder, bucket, tmp_path):
    assert load(new_folder(bucket).write(0, {"id": "1"}), str(tmp_path / "a.db")).posts == 1


def test_results_of_format_1_load(url):
    assert load(str(Path(__file__).parents[1] / "storage" / "format-1"), url).posts > 0


def test_a_newer_schema_or_a_foreign_table_is_refused(results, new_url):
    newer, foreign = new_url(), new_url()
    load(results.write(0, {"id": "1"}), newer)
    for url, change, message in (
        (newer, "INSERT INTO troubletag_schema VALUES (99)", "upgrade troubletag"),
        (foreign, "CREATE TABLE posts (mine text)", "of its own"),
    ):
        with connect(url, "create") as db:
            db.rows(change)
        for use in (check, Database, lambda url: load(results.uri, url)):
            with pytest.raises(TroubletagError, match=message):
                use(url)


def test_a_load_migrates_an_older_schema(results, url, select, monkeypatch):
    load(results.write(0, {"id": "1"}), url)
    monkeypatch.setattr(schema, "VERSION", 2)
    monkeypatch.setattr("ner.database.connection._statements", lambda *_: ["CREATE TABLE added (n {key})"])
    with pytest.raises(TroubletagError, match="older schema 1"):
        Database(url)
    load(results.uri, url)
    assert select(url, "SELECT count(*) FROM added") == [(0,)]
    assert Database(url).overview().posts == 1


def test_a_database_of_schema_1_opens_and_takes_a_load(results, tmp_path, tagger):
    path = tmp_path / "old.db"
    path.write_bytes(gzip.decompress(Path(__file__).with_name("schema-1.db.gz").read_bytes()))
    assert load(results.write(0, {"id": "2"}), str(path)).posts == 2
    assert [hit.post.id for hit in Database(path, tagger).search("crashing").hits] == ["1"]


def test_a_file_that_is_no_database_is_left_alone(results, tmp_path):
    (path := tmp_path / "notes.txt").write_text("my notes " * 100)
    with pytest.raises(TroubletagError, match="not a database"):
        load(results.write(0, {"id": "1"}), str(path))
    assert path.read_text() == "my notes " * 100


def test_the_index_agrees_with_its_table(results, tmp_path):
    path = str(tmp_path / "a.db")
    for text in ("g++ wi-fi 日本語 Ubuntu 22.04", "", "café"):
        load(results.write(0, {"id": "1", "text": text}), path)
        sqlite3.connect(path, isolation_level=None).execute(
            "INSERT INTO post_index (post_index, rank) VALUES ('integrity-check', 1)"
        )


@pytest.mark.parametrize(
    "template",
    [
        "postgresql://me:hunter2@{}/db",
        "postgresql://{}/db?user=me&password=hunter2",
        "postgresql://me:hunter2%zz@{}/db",
        "postgresql://me:x@hunter2@{}/db",
        "postgresql://me:x/hunter2@{}/db",
        "postgresql://{}/db?password=x@hunter2",
        "postgresql://me:hunter2@{}/db?nonsense=1",
        "postgresql+psycopg://me:hunter2@{}/db",
        "postgresql:/me:hunter2@{}/db",
        "host={} password=hunter2",
    ],
)
def test_a_fault_is_one_line_without_the_password(template, monkeypatch):
    real = psycopg.connect

    def only_loopback(**parameters):
        assert parameters["host"] == "127.0.0.1"
        return real(**parameters)

    monkeypatch.setattr(psycopg, "connect", only_loopback)
    with socket.socket() as closed, pytest.raises(TroubletagError) as fault:
        closed.bind(("127.0.0.1", 0))
        check(url := template.format(f"127.0.0.1:{closed.getsockname()[1]}"))
    assert "hunter2" not in str(fault.value) + shown(url)
    assert "\n" not in str(fault.value)
