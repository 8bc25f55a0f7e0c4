"""WARC files: each HTML response is a page. A damaged record costs only itself."""

import io
import zlib
from collections.abc import Iterator, Sequence
from datetime import datetime
from email.message import Message
from typing import IO, Any, NamedTuple

import pyarrow as pa
from warcio.bufferedreaders import ChunkedDataReader
from warcio.exceptions import ArchiveLoadFailed
from warcio.limitreader import LimitReader
from warcio.recordloader import ArcWarcRecord, ArcWarcRecordLoader

from ner.sources.pages import MAX_PAGE_BYTES, NO_POSTS, read_page
from ner.sources.pages.dates import parse_date
from ner.sources.pages.profile import Profile
from ner.sources.post import Post, Reject

HTML_TYPES = ("text/html", "application/xhtml+xml")
_CODECS = {"gzip": "gzip", "x-gzip": "gzip", "deflate": "gzip", "br": "brotli", "zstd": "zstd"}
_GZIP_MAGIC = b"\x1f\x8b\x08"
_BLOCK = 1 << 16


class Page(NamedTuple):
    html: bytes
    url: str | None = None
    charset: str | None = None
    fetched: datetime | None = None
    position: str = "page"


def posts_of(
    page: Page, *, profiles: Sequence[Profile] | None = None, keep_quotes: bool = False
) -> list[Post | Reject]:
    """A page's posts, or the one reason why it has none."""
    html, url, charset, fetched, position = page
    try:
        posts = read_page(
            html, url=url, charset=charset, fetched=fetched, profiles=profiles, keep_quotes=keep_quotes
        )
    except ValueError as error:
        return [Reject(position, str(error))]
    return [*posts] or [Reject(position, NO_POSTS)]


def warc_pages(source: IO[bytes]) -> Iterator[Page | Reject]:
    """The pages of a plain or gzipped WARC. Requests, redirects, errors and images are not pages.

    warcio's own iterator ends at the first damage, and does not notice a record that is cut short.
    """
    stream = io.BufferedReader(_Inflated(source), _BLOCK)
    number = 1
    lost = False  # Between a fault and the next record's first line.
    while True:
        try:
            if not (line := stream.readline(_BLOCK)):
                return
            if line.startswith(b"WARC/"):
                lost = False
                if page := _read_record(stream, line):
                    yield page._replace(position=f"record {number}")
                number += 1
            elif line.strip():
                raise ValueError("bytes that are not a WARC record")
        except (ValueError, zlib.error) as error:
            if not lost:
                yield Reject(
                    f"record {number}", str(error) if isinstance(error, ValueError) else "damaged gzip data"
                )
                number += 1
            lost = True


def _read_record(stream: IO[bytes], first_line: bytes) -> Page | None:
    loader = ArcWarcRecordLoader(verify_http=False)
    try:
        record = loader.parse_record_stream(
            LimitReader(stream, _BLOCK), first_line, "warc", no_record_parse=True
        )
        block = LimitReader(stream, max(int(record.rec_headers["Content-Length"]), 0))
        url = record.rec_headers["WARC-Target-URI"]
        record.http_headers = loader.load_http_headers(
            record.rec_type, url or "", LimitReader(block, _BLOCK), record.length
        )
    except (ArchiveLoadFailed, EOFError, TypeError, ValueError):
        raise ValueError("WARC record has a damaged or incomplete header") from None
    content_type = Message()
    content_type["Content-Type"] = _content_type(record)
    wanted = content_type.get_content_type() in HTML_TYPES
    body = block.read(MAX_PAGE_BYTES + 1) if wanted else b""
    while block.limit > 0:
        if not block.read(_BLOCK):
            raise ValueError(f"WARC record is cut short by {block.limit} bytes")
    if not wanted:
        return None
    if record.rec_headers["WARC-Truncated"]:
        raise ValueError("page was truncated when it was fetched")
    if record.http_headers and len(body) <= MAX_PAGE_BYTES:
        body = _decoded(body, record.http_headers)
    return Page(
        body, url, content_type.get_content_charset(), parse_date(record.rec_headers["WARC-Date"] or "")
    )


def _content_type(record: ArcWarcRecord) -> str:
    if record.rec_type == "resource":
        return record.content_type or ""
    if (
        record.rec_type == "response"
        and record.http_headers
        and record.http_headers.get_statuscode() == "200"
    ):
        return record.http_headers["Content-Type"] or "text/html"
    return ""


def _decoded(body: bytes, headers: Any) -> bytes:
    if "chunked" in headers.get_header("Transfer-Encoding", "").lower():
        body = ChunkedDataReader(io.BytesIO(body)).read()
    encoding = headers.get_header("Content-Encoding", "").lower()
    # Some archivers store the decoded body under the original headers.
    if encoding not in _CODECS or body.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"<"):
        return body
    try:
        return pa.CompressedInputStream(pa.BufferReader(body), _CODECS[encoding]).read(MAX_PAGE_BYTES + 1)
    except OSError:
        raise ValueError(f"page's {encoding} body is damaged") from None


class _Inflated(io.RawIOBase):
    """A file's bytes, gunzipped if need be. A damaged member raises once; reading goes on at the next."""

    def __init__(self, source: IO[bytes]) -> None:
        self.source = source
        self.pending = source.read(_BLOCK)
        self.member = zlib.decompressobj(31) if self.pending.startswith(_GZIP_MAGIC) else None
        self.inside_member = False

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = b""
        while not data:
            self.pending = self.pending or self.source.read(_BLOCK)
            if not self.pending and not self.inside_member:
                break
            if self.member is None:
                data, self.pending = self.pending[: len(buffer)], self.pending[len(buffer) :]
            else:
                data = self._inflate(self.member, len(buffer))
        buffer[: len(data)] = data
        return len(data)

    def _inflate(self, member: Any, size: int) -> bytes:
        try:
            data = member.decompress(self.pending, size)
            if not (data or self.pending or member.eof):
                raise zlib.error("cut short")
        except zlib.error:
            self._skip_to_next_member()
            raise
        self.inside_member = not member.eof
        self.pending = member.unused_data if member.eof else member.unconsumed_tail
        if member.eof:
            self.member = zlib.decompressobj(31)
        return data

    def _skip_to_next_member(self) -> None:
        rest = self.pending[1:]
        while (start := rest.find(_GZIP_MAGIC)) < 0 and (more := self.source.read(_BLOCK)):
            rest = rest[-2:] + more
        self.pending = rest[start:] if start >= 0 else b""
        self.member, self.inside_member = zlib.decompressobj(31), False
