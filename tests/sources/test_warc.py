import gzip
import io

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ner.sources.pages import MAX_PAGE_BYTES
from ner.sources.post import Reject
from ner.sources.warc import posts_of, warc_pages


def record(body, headers="Content-Type: text/html", status="200 OK", kind="response"):
    block = f"HTTP/1.1 {status}\r\n{headers}\r\n\r\n".encode() + body
    head = (
        f"WARC/1.0\r\nWARC-Type: {kind}\r\nWARC-Target-URI: http://forum.example/1\r\n"
        f"WARC-Date: 2021-03-14T09:30:00Z\r\nContent-Length: {len(block)}\r\n\r\n"
    )
    return head.encode() + block + b"\r\n\r\n"


def read(data):
    pages = warc_pages(io.BytesIO(data))
    return [item for page in pages for item in ([page] if isinstance(page, Reject) else posts_of(page))]


def texts(data):
    return [getattr(item, "text", "reject") for item in read(data)]


THREE = [record(b"<p>one</p>"), record(b"<p>two</p>"), record(b"<p>three</p>")]
PACKINGS = pytest.mark.parametrize("pack", [bytes, gzip.compress])


def test_a_post_has_its_records_url_date_and_charset():
    [post] = read(record("café".encode("latin-1"), "Content-Type: text/html; charset=ISO-8859-1"))
    assert (post.text, post.url, post.fetched.year) == ("café", "http://forum.example/1", 2021)


@PACKINGS
def test_the_last_record_is_cut(pack):
    assert texts(b"".join(map(pack, THREE))[:-20]) == ["one", "two", "reject"]


def test_a_file_gzipped_as_a_whole():
    assert texts(gzip.compress(b"".join(THREE))) == ["one", "two", "three"]


@PACKINGS
def test_reading_goes_on_after_a_damaged_record(pack):
    one, two, three = map(pack, THREE)
    assert texts(one + two[:2] + b"\xff" * 30 + two[32:] + three) == ["one", "reject", "three"]


@pytest.mark.parametrize(("name", "codec"), [("gzip", "gzip"), ("br", "brotli"), ("zstd", "zstd")])
def test_chunked_and_compressed_bodies(name, codec):
    body = pa.compress(b"<p>one</p>", codec, asbytes=True)
    chunks = b"".join(b"%x\r\n%b\r\n" % (len(chunk), chunk) for chunk in (body[:5], body[5:], b""))
    assert texts(record(chunks, f"Transfer-Encoding: chunked\r\nContent-Encoding: {name}")) == ["one"]


def test_what_is_not_a_page_is_passed_over():
    others = record(b"PNG", "Content-Type: image/png") + record(b"Gone", status="404 Not Found")
    assert texts(others + record(b"", kind="revisit") + THREE[0]) == ["one"]


@pytest.mark.parametrize(
    ("pack", "headers"), [(bytes, "Server: x"), (gzip.compress, "Content-Encoding: gzip")]
)
def test_a_page_past_the_size_limit(pack, headers):
    reject, post = read(record(pack(b"a" * 2 * MAX_PAGE_BYTES), headers) + THREE[0])
    assert "16 MiB" in reject.reason
    assert post.text == "one"


@PACKINGS
@given(data=st.data())
def test_damage_never_costs_an_earlier_record(pack, data):
    one, two, three = map(pack, THREE)
    start = data.draw(st.integers(0, len(two)))
    damaged = two[:start] + data.draw(st.binary(max_size=9)) + two[start + data.draw(st.integers(0, 9)) :]
    assert texts(one + damaged + three)[0] == "one"


@pytest.mark.shared_data
def test_real_files(shared_data):
    files = sorted((shared_data / "formats").glob("*.warc*"))
    assert [[type(item).__name__ for item in read(path.read_bytes())] for path in files] == [["Post"]] * 3
