"""From MinIO to MinIO to PostgreSQL on a standalone cluster, cleanly and through every kind of failure.

`make test-cluster [CORPUS=FOLDER] [ARCHIVE=FILE]` runs it.
"""

import json
import os
import subprocess
import time
from hashlib import sha256

import psycopg
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from ner import storage
from ner.storage import s3
from ner.storage.results import Results

pytestmark = pytest.mark.cluster

INPUT = "s3://corpus/posts"
PARTS = 80  # Enough for each failure to strike while there is work left.
OUTAGE_SECONDS = 20
TABLES = "posts", "threads", "mentions", "attribute_values", "entities", "sources", "post_terms", "shadowed"


@pytest.fixture
def arguments(minio):
    s3.client().create_bucket(Bucket="corpus")
    if corpus := os.environ.get("CORPUS"):
        for file in storage.find(corpus):
            storage.upload(
                file.uri, INPUT + file.uri.removeprefix(storage.resolve(corpus).rpartition("/")[0])
            )
    else:
        text = "Firefox {0} crashes on Ubuntu 22.04 with my Dell XPS 13. Reinstalling version {0} fixed it."
        posts = ({"id": n, "thread": n - n % 3, "text": text.format(n % 130)} for n in range(4000))
        storage.write(f"{INPUT}/made-up.jsonl", "\n".join(map(json.dumps, posts)).encode())
    part_bytes = min(max(sum(file.size for file in storage.find(INPUT)) // PARTS, 1024), 32 << 20)
    storage.write("s3://corpus/settings.toml", b"[tag]\npart_bytes = %d" % part_bytes)
    return [INPUT, "--settings", "s3://corpus/settings.toml"]


def parts(output):
    return Results(output).part_files()


def results(output):
    tables = (pq.read_table(pa.BufferReader(storage.read(file))) for file in parts(output).values())
    return [(len(table), sha256(str(table.to_pylist()).encode()).hexdigest()) for table in tables]


def rows(url, sql):
    with psycopg.connect(url) as connection:
        return connection.execute(sql).fetchall()


def database(url):
    checksum = "SELECT count(*), md5(string_agg(md5(t::text), '' ORDER BY md5(t::text))) FROM {} AS t"
    names = rows(url, "SELECT tablename FROM pg_tables WHERE schemaname = current_schema() ORDER BY 1")
    return names, {table: rows(url, checksum.format(table)) for table in TABLES}


def test_after_failures_a_rerun_equals_a_clean_run(cluster, minio, arguments, new_postgres, until):
    lacking = subprocess.run(
        ["python3", "-c", "import ner"], env=cluster.environment, cwd="/", capture_output=True
    )
    assert b"No module named 'ner'" in lacking.stderr

    clean, clean_db = "s3://corpus/clean", new_postgres()
    with cluster.submit(*arguments, "--output", clean, "--db", clean_db) as job:
        assert job.wait() == 0, cluster.log.read_text()[-3000:]
    total = len(parts(clean))

    output, db = "s3://corpus/troubled", new_postgres()
    arguments += ["--output", output, "--db", db]

    def tagged(job, share):
        until(lambda: job.poll() is not None or len(parts(output)) > share * total)
        assert job.poll() is None, cluster.log.read_text()[-3000:]
        assert len(parts(output)) < total, "the corpus is too small to fail in the middle"

    with cluster.submit(*arguments) as job:
        tagged(job, 0.1)
        until(lambda: len(cluster.executors()) == 2)
        cluster.executors()[0].kill()
        tagged(job, len(parts(output)) / total + 0.15)
        job.kill_all()
    assert storage.stat(f"{output}/_lock")
    assert not Results.open(output)[1].complete

    def loader_killed(job):
        """Whether the job lived to copy rows. An outage may well end it before that."""
        copying = "SELECT 1 FROM pg_stat_activity WHERE query LIKE 'COPY%'"
        until(lambda: job.poll() is not None or rows(db, copying))
        print(f"\nThe run {'reached the load' if job.poll() is None else f'ended with {job.poll()}'}.")
        assert job.poll() in (None, 1, 3), cluster.log.read_text()[-3000:]
        return job.poll() is None

    with cluster.submit(*arguments) as job:
        tagged(job, len(parts(output)) / total + 0.1)
        minio.stop()
        time.sleep(OUTAGE_SECONDS)
        minio.start()
        killed = loader_killed(job)
    if not killed:
        with cluster.submit(*arguments) as job:
            assert loader_killed(job), cluster.log.read_text()[-3000:]
    assert rows(db, "SELECT to_regclass('posts')") == [(None,)]

    with cluster.submit(*arguments) as job:
        assert job.wait() == 0, cluster.log.read_text()[-3000:]
    assert results(output) == results(clean)
    assert database(db) == database(clean_db)
    summary = json.loads(storage.read(f"{output}/_runs/latest.json"))
    assert (
        summary["totals"]["posts"]
        == sum(count for count, _ in results(clean))
        >= summary["loaded"]["posts"]
        > 0
    )
    assert psycopg.conninfo.conninfo_to_dict(db)["password"] not in cluster.log.read_text() + str(summary)
    print(f"{summary['totals']['posts']:,} posts in {total} parts are the same in both runs.")
