"""Stack Exchange's Posts.xml. Each row is parsed alone, so no outside entity can be declared."""

import io
import re
from collections.abc import Iterator
from functools import partial

from lxml import etree

from ner.sources import limits
from ner.sources.blocks import blocks, records
from ner.sources.file import File, Unreadable
from ner.sources.options import ReadOptions
from ner.sources.pages.clean import html_to_text
from ner.sources.post import Reject
from ner.sources.rows import Parse, Rows, match_columns, strings

_PROLOG = re.compile(
    rb"(?:\xef\xbb\xbf)?(?:\s++|<!--.*?-->|<\?.*?\?>|<!DOCTYPE[^\[>]*+(?:\[.*?\]\s*)?>)*+", re.DOTALL
)
_ROW = re.compile(rb"<row\s")
_CLOSING_TAG = re.compile(rb"</posts|<posts\s*/>")
_START_TAG = re.compile(rb"""<row(?:[^"'>]++|"[^"]*+"|'[^']*+')*+>""")
_AROUND_ROWS = re.compile(rb"(?:\s++|</?posts[^<>]*+>|</row>|<!--.*?-->)*+", re.DOTALL)
# The dumps hold characters that XML forbids.
_CONTROL = re.compile(
    rb"&#(?:x0*(?:[0-8bcef]|1[0-9a-f]|fff[ef])|0*(?:[0-8]|1[124-9]|2[0-9]|3[01]));", re.IGNORECASE
)
_CONTROLS_TO_SPACES = bytes(byte if byte >= 32 or byte in b"\t\n\r" else 32 for byte in range(256))
_SURROGATES = re.compile(rb"(?:&#x(d[89a-f][0-9a-f]{2});)+", re.IGNORECASE)
_ROLES = {"1": "question", "2": "reply"}


def read_stackexchange(file: File, options: ReadOptions) -> Iterator[Parse]:
    file = file.as_utf8(options.encoding)
    root = root_offset(file.head)
    block = b""
    for offset, block in blocks(file, _ROW):
        skip = max(root - offset, 0)
        yield Parse(len(block), partial(_parse, offset + skip, block[skip:], options))
    if file.start == 0 and not _CLOSING_TAG.search(block if file.end is None else _tail(file)):
        raise Unreadable("it does not end with </posts>, so it is cut off; fetch the file again")


def root_offset(head: bytes) -> int:
    return _end_of(_PROLOG, head)


def _tail(file: File) -> bytes:
    file.stream.seek(max(file.stream.seek(0, io.SEEK_END) - limits.HEAD_BYTES, 0))
    return file.stream.read()


def _parse(offset: int, block: bytes, options: ReadOptions) -> Rows:
    parser = etree.XMLParser(huge_tree=True, resolve_entities=False)
    posts, positions, rejects = [], [], []
    for position, record in records(offset, block.translate(_CONTROLS_TO_SPACES), _ROW):
        tag = _START_TAG.match(record)
        rest = tag.end() if tag else 0
        try:
            if len(record) > limits.MAX_RECORD_BYTES:
                raise ValueError(limits.TOO_LARGE)
            if tag:
                posts.append(_post(_attributes(tag[0], parser), options))
                positions.append(position)
            if _end_of(_AROUND_ROWS, record, rest) < len(record):
                raise ValueError("a row is damaged or cut off")
        except ValueError as fault:
            rejects.append(Reject(position, str(fault)))
    names = {"text", *options.keep}.union(*posts)
    columns = {name: strings([post.get(name) for post in posts]) for name in names}
    return Rows(columns, positions.__getitem__, rejects)


def _attributes(tag: bytes, parser: etree.XMLParser) -> dict[str, str]:
    tag = tag if tag.endswith(b"/>") else tag[:-1] + b"/>"
    try:
        return dict(etree.fromstring(tag, parser).items())
    except etree.XMLSyntaxError:
        tag = _SURROGATES.sub(_joined_surrogates, _CONTROL.sub(b" ", tag))
    try:
        return dict(etree.fromstring(tag, parser).items())
    except etree.XMLSyntaxError as error:
        raise ValueError(f"the row is not valid XML: {error.msg.partition(', line')[0]}") from None


def _joined_surrogates(match: re.Match[bytes]) -> bytes:
    units = bytes.fromhex(re.sub("[&#xX;]", "", match[0].decode()))
    return units.decode("utf-16-be", errors="replace").encode()


def _post(row: dict[str, str], options: ReadOptions) -> dict[str, str | None]:
    if "Id" not in row:
        raise ValueError("the row has no Id")
    link = f"{'a' if 'ParentId' in row else 'q'}/{row['Id']}"
    post = {
        "id": row["Id"],
        "thread": row.get("ParentId", row["Id"]),
        "parent": row.get("ParentId"),
        "accepted_id": row.get("AcceptedAnswerId"),
        "role": _ROLES.get(row.get("PostTypeId", "")),
        "url": options.base_url and options.base_url + link,
        "title": row.get("Title"),
        "created": row.get("CreationDate"),
        "updated": row.get("LastEditDate"),
        "text": html_to_text(row.get("Body", ""), keep_quotes=options.keep_quotes),
    }
    if options.keep:
        found = match_columns(row, options)
        post |= {name: row[found[name][0]] for name in options.keep if name in found}
    return post


def _end_of(pattern: re.Pattern[bytes], data: bytes, start: int = 0) -> int:
    match = pattern.match(data, start)
    return match.end() if match else start
