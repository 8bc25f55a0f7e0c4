import bz2
import gzip
import io
import lzma
import tarfile
import threading
import zipfile
from functools import cache

import py7zr
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ner.sources import limits
from ner.sources.containers import zstd

LINES = b"".join(b'{"id": %d, "text": "post %d"}\n' % (n, n * 7919) for n in range(3000))
POSTS_XML = b'<posts><row Id="1" Body="a"/></posts>'


def zipped(files):
    with zipfile.ZipFile(stream := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return stream.getvalue()


def seven_zipped(files, password=None):
    with py7zr.SevenZipFile(stream := io.BytesIO(), "w", password=password) as archive:
        for name, data in files.items():
            archive.writestr(data, name)
    return stream.getvalue()


def tarred(files):
    with tarfile.open(fileobj=(stream := io.BytesIO()), mode="w:gz") as archive:
        for name, data in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(data)
            archive.addfile(member, io.BytesIO(data))
    return stream.getvalue()


ARCHIVES = {"zip": zipped, "7z": seven_zipped, "tar.gz": tarred}
PACKERS = {"gz": gzip.compress, "bz2": bz2.compress, "xz": lzma.compress, "zst": zstd.compress}
PACKERS |= {name: lambda data, pack=pack: pack({"posts.jsonl": data}) for name, pack in ARCHIVES.items()}


@pytest.mark.parametrize("suffix", PACKERS)
def test_packing_changes_nothing(read, suffix):
    assert read(PACKERS[suffix](LINES), f"posts.jsonl.{suffix}") == read(LINES)


@pytest.mark.parametrize("suffix", PACKERS)
def test_a_cut_file_is_unreadable(read, suffix):
    packed = PACKERS[suffix](LINES)
    result = read(packed[: len(packed) // 2], f"posts.jsonl.{suffix}")
    assert {reject.kind for reject in result.rejects} == {"unreadable"}
    assert result.posts == read(LINES).posts[: len(result.posts)]
    assert result.posts or suffix != "gz"


@pytest.mark.parametrize("suffix", ARCHIVES)
def test_a_dump_is_named_for_its_site(read, check, suffix):
    users = b'<users><row Id="1" DisplayName="Jo"/></users>'
    dump = ARCHIVES[suffix]({"Badges.xml": b"<badges/>", "Posts.xml": POSTS_XML, "Users.xml": users})
    assert check(dump, f"ask.example.{suffix}")
    result = read(dump, f"ask.example.{suffix}")
    assert [(post["source"], post["text"]) for post in result.posts] == [("ask.example", "a")]
    assert [(each.position, each.kind) for each in result.rejects] == [
        ("Badges.xml", "skipped"),
        ("Users.xml", "skipped"),
    ]


def test_a_bad_member_costs_only_itself(read):
    files = {"a.jsonl.gz": b"\x1f\x8bxx", "b.csv.gz": gzip.compress(b"text\nb"), "__MACOSX/._b.csv": b"\0"}
    result = read(zipped(files | {"inner.7z": seven_zipped({"Posts.xml": POSTS_XML})}), "all.zip")
    assert result.column("text") == ["b", "a"]
    assert [(each.position, each.kind) for each in result.rejects] == [("a.jsonl.gz", "unreadable")]


def test_a_damaged_tar_header_is_not_taken_for_the_end(read):
    tar = gzip.decompress(tarred({"a.txt": b"a", "b.txt": b"b"})).replace(b"b.txt", b"c.txt")
    result = read(tar, "all.tar")
    assert (result.column("text"), [reject.kind for reject in result.rejects]) == (["a"], ["unreadable"])


def test_a_password_is_named(read):
    [reject] = read(seven_zipped({"Posts.xml": POSTS_XML}, password="x"), "dump.7z").rejects
    assert "password" in reject.reason


def test_a_7z_that_is_left_half_read_leaves_no_thread(check):
    before = set(threading.enumerate())
    assert check(seven_zipped({f"{n}.jsonl": LINES for n in range(5)}), "dump.7z")
    assert set(threading.enumerate()) <= before


def test_the_nesting_limit(read):
    data = LINES
    for _ in range(limits.MAX_CONTAINERS + 1):
        data = gzip.compress(data)
    [reject] = read(data, "posts.jsonl.gz").rejects
    assert "levels deep" in reject.reason


@pytest.mark.parametrize("suffix", ["bz2", "xz", "zst", "zip", "7z"])
def test_the_expansion_limit(read, monkeypatch, suffix):
    monkeypatch.setattr(limits, "FREE_EXPANSION_BYTES", 0)
    [reject] = read(PACKERS[suffix](b" " * 4_000_000), f"posts.jsonl.{suffix}").rejects
    assert "times its size" in reject.reason


@cache
def small(suffix):
    return PACKERS[suffix](b'{"text": "a"}')


@pytest.mark.parametrize("suffix", PACKERS)
@given(share=st.floats(0, 1), lost=st.integers(0, 5), junk=st.binary(max_size=2))
def test_damage_anywhere_is_a_reject_and_no_crash(read, suffix, share, lost, junk):
    packed = small(suffix)
    at = int(share * len(packed))
    result = read(packed[:at] + junk + packed[at + lost :], f"posts.jsonl.{suffix}")
    assert result.rejects or result.column("text") == ["a"]
