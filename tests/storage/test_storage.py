import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from ner import storage
from ner.errors import TroubletagError


def names(files, folder):
    return [file.uri.removeprefix(f"{folder}/") for file in files]


def test_every_spelling_of_a_uri_resolves_to_one(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    place = str(tmp_path / "my posts")
    assert storage.resolve("./my posts/") == storage.resolve((tmp_path / "my posts").as_uri()) == place
    assert storage.resolve("s3a://bucket/a b+c%20/") == "s3://bucket/a b+c%20"


def test_other_schemes_are_refused():
    with pytest.raises(TroubletagError, match="hdfs:// is not supported"):
        storage.find("hdfs://namenode/posts")


@pytest.mark.parametrize(
    ("pattern", "found"),
    [
        ("in", ["in/[x].txt", "in/a b+c.txt", "in/deep/d.txt", "in/e.csv"]),
        ("in/*.txt", ["in/[x].txt", "in/a b+c.txt"]),
        ("in/**/*.txt", ["in/[x].txt", "in/a b+c.txt", "in/deep/d.txt"]),
        ("i?/de*", ["in/deep/d.txt"]),
        ("in/[x].txt", ["in/[x].txt"]),
        ("in/_hidden", ["in/_hidden/f.txt"]),
    ],
)
def test_find_takes_files_folders_and_globs(folder, pattern, found):
    for name in ["a b+c.txt", "[x].txt", "deep/d.txt", "e.csv", "_hidden/f.txt", ".g.txt"]:
        storage.write(f"{folder}/in/{name}", b"x")
    storage.write(f"{folder}/input.txt", b"x")
    assert names(storage.find(f"{folder}/{pattern}"), folder) == found


def test_a_missing_file_is_named(folder):
    assert storage.stat(f"{folder}/nothing") is None
    assert storage.walk(f"{folder}/nothing") == []
    for action in (storage.find, storage.read):
        with pytest.raises(TroubletagError, match=f"at {folder}/nothing"):
            action(f"{folder}/nothing")


def test_a_link_to_a_parent_is_walked_once(tmp_path):
    (tmp_path / "a.txt").write_text("x")
    (tmp_path / "loop").symlink_to(tmp_path)
    assert names(storage.find(str(tmp_path)), tmp_path) == ["a.txt"]


def test_a_stream_seeks(folder):
    data = bytes(range(256)) * 20_000
    storage.write(f"{folder}/data", data)
    with storage.open(f"{folder}/data") as stream:
        stream.seek(-10, os.SEEK_END)
        assert stream.read() == data[-10:]
        stream.seek(5)
        assert stream.read(4_500_000) == data[5:4_500_005]
        assert stream.tell() == 4_500_005


def test_upload_and_delete(folder, tmp_path):
    (tmp_path / "local").write_bytes(b"x" * 9_000_000)
    storage.upload(tmp_path / "local", f"{folder}/a/copy")
    assert [file.size for file in storage.walk(f"{folder}/a")] == [9_000_000]
    storage.delete(f"{folder}/a/copy")
    storage.delete(f"{folder}/a/copy")
    assert storage.walk(f"{folder}/a") == []


def test_a_conditional_write_needs_the_current_version(folder):
    uri = f"{folder}/part"
    first = storage.write_if(uri, b"one", version=None)
    second = storage.write_if(uri, b"two", version=first.version)
    for stale in (None, first.version):
        with pytest.raises(storage.Conflict):
            storage.write_if(uri, b"old", version=stale)
    assert (storage.stat(uri), storage.read(uri)) == (second, b"two")


def test_one_of_many_racing_writers_wins(tmp_path):
    uri = str(tmp_path / "part")
    version = storage.write_if(uri, b"-", version=None).version
    with ThreadPoolExecutor(8) as pool:
        writes = [pool.submit(storage.write_if, uri, bytes([n]), version=version) for n in range(8)]
    assert [n for n, write in enumerate(writes) if not write.exception()] == list(storage.read(uri))


def test_a_listing_goes_past_a_thousand_keys(s3, bucket):
    from moto.core import DEFAULT_ACCOUNT_ID
    from moto.s3.models import s3_backends

    for number in range(1005):  # Straight into the server's store, which is quicker than as many requests.
        s3_backends[DEFAULT_ACCOUNT_ID]["aws"].put_object(bucket.removeprefix("s3://"), f"{number}", b"x")
    assert len(storage.find(bucket)) == 1005


def test_an_object_that_changes_is_never_read_half_and_half(bucket):
    storage.write(f"{bucket}/a", b"one")
    listed = storage.stat(f"{bucket}/a")
    storage.write(f"{bucket}/a", b"two")
    with pytest.raises(TroubletagError, match="changed while the job ran"):
        storage.read(listed)


def test_a_missing_bucket_is_named(s3):
    for action in (storage.find, storage.stat, lambda uri: storage.write(uri, b"")):
        with pytest.raises(TroubletagError, match="no bucket 'absent'"):
            action("s3://absent/posts")


@pytest.fixture
def new_client(s3):
    from ner.storage.s3 import client

    client.cache_clear()
    yield client
    client.cache_clear()


def test_missing_credentials_are_named(bucket, new_client, monkeypatch):
    monkeypatch.delenv("AWS_ACCESS_KEY_ID")
    monkeypatch.delenv("AWS_SECRET_ACCESS_KEY")
    with pytest.raises(TroubletagError, match="no AWS credentials"):
        storage.find(bucket)


def test_the_usual_setting_turns_checksums_off(bucket, new_client, monkeypatch):
    monkeypatch.setenv("AWS_REQUEST_CHECKSUM_CALCULATION", "when_required")
    headers = []
    new_client().meta.events.register("before-send", lambda request, **_: headers.extend(request.headers))
    storage.write_if(f"{bucket}/a", b"x", version=None)
    storage.delete(f"{bucket}/a")
    assert headers
    assert not [name for name in headers if "checksum" in name.lower()]


def test_small_reads_share_one_request(bucket, new_client):
    storage.write(f"{bucket}/a", bytes(1 << 20))
    requests = []
    new_client().meta.events.register("before-call.s3.GetObject", lambda **_: requests.append(1))
    with storage.open(f"{bucket}/a") as stream:
        assert sum(map(len, iter(lambda: stream.read1(1 << 16), b""))) == 1 << 20
    assert len(requests) == 1


def test_a_throttled_write_that_did_land_is_retried_and_is_no_conflict(bucket, new_client):
    attempts = []

    def throttle_once(response_dict, **_):
        attempts.append(response_dict["status_code"])
        if len(attempts) == 1:
            response_dict.update(status_code=503, body=b"<Error><Code>SlowDown</Code></Error>")

    new_client().meta.events.register("before-parse.s3.PutObject", throttle_once)
    assert storage.write_if(f"{bucket}/a", b"x", version=None) == storage.stat(f"{bucket}/a")
    assert attempts == [200, 412]


def test_boto3_is_imported_only_for_s3(tmp_path):
    script = f"import sys, ner.storage as s; s.walk({str(tmp_path)!r}); sys.exit('boto3' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
