"""Plain text: a post for each file, or for each line."""

from collections.abc import Iterator
from functools import partial

from ner.sources import limits
from ner.sources.blocks import LINE, blocks, records
from ner.sources.file import NOT_UTF8, File, Unreadable
from ner.sources.options import ReadOptions
from ner.sources.post import Post, Reject
from ner.sources.rows import Parse, Rows


def read_text(file: File, options: ReadOptions) -> Iterator[Parse]:
    data = file.as_utf8(options.encoding).whole()
    if len(data) > limits.MAX_RECORD_BYTES:
        raise Unreadable(f"{limits.TOO_LARGE}; if each line is a post, pass --format lines")
    yield Parse(len(data), lambda: Rows.of_posts([_post("", data)]))


def read_lines(file: File, options: ReadOptions) -> Iterator[Parse]:
    for offset, block in blocks(file.as_utf8(options.encoding), LINE):
        yield Parse(len(block), partial(_parse_lines, offset, block))


def _parse_lines(offset: int, block: bytes) -> Rows:
    return Rows.of_posts(
        _post(position, line) for position, line in records(offset, block, LINE) if line.strip()
    )


def _post(position: str, data: bytes) -> Post | Reject:
    if len(data) > limits.MAX_RECORD_BYTES:
        return Reject(position, limits.TOO_LARGE)
    try:
        return Post(text=data.decode("utf-8-sig").replace("\r\n", "\n").rstrip("\n"))
    except UnicodeDecodeError:
        return Reject(position, NOT_UTF8)
