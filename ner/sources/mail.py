"""Mail: mbox files, Pipermail's archives, and single messages such as .eml files and a Maildir's."""

import email
import re
from codecs import BOM_UTF8
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from email.errors import HeaderParseError
from email.header import decode_header
from email.message import Message
from email.policy import Compat32
from email.utils import parseaddr, parsedate_to_datetime
from functools import partial
from typing import Any

import chardet
from w3lib.encoding import resolve_encoding

from ner.sources import limits
from ner.sources.blocks import blocks, records
from ner.sources.file import File
from ner.sources.finish import digest
from ner.sources.mail_text import own_text, unflowed
from ner.sources.options import ReadOptions
from ner.sources.pages.clean import html_to_text
from ner.sources.post import Post, Reject
from ner.sources.rows import Parse, Rows

HEADER = rb"(?i:Return-Path|Received|Delivered-To|From|Date|Message-ID|Subject|X-[\w-]{1,60}):"
# Many writers do not escape a body's "From ", so a separator must also have a date, or a header after it.
# The date of 2001 is what `git format-patch` writes, and here marks a patch pasted into a message.
SEPARATOR = re.compile(
    rb"^From (?![0-9a-f]{40} Mon Sep 17 00:00:00 2001)"
    rb"(?:\S{0,200}(?: at \S{1,200})? {1,3}[A-Z][a-z]{2} [A-Z][a-z]{2} [ \d]?\d [\d:]{4,8} [\w +-]{4,20}\r?\n"
    rb"|\S{0,200}(?: {1,3}[A-Z][a-z]{2},? [^\n]{5,20}\d:\d\d[^\n]{0,40}| ?\r?)\n" + HEADER + rb")",
    re.MULTILINE,
)
_ESCAPED_FROM = re.compile(rb"\n>(>*From )")
_MESSAGE_ID = re.compile(r"<([^<>]+)>")
_REPLY_PREFIX = re.compile(
    r"^(\[[^\]]{1,60}\] ?)?(?:(?:re|aw|sv|antw|odp)(?:\[\d+\])? ?: ?(?:\1)?)+", re.IGNORECASE
)
_LONGEST_HEADER = 4096


class _ShortHeaders(Compat32):
    """The email package takes quadratic time over some headers. Its newer policies are far slower still."""

    def header_fetch_parse(self, name: str, value: str) -> Any:
        return super().header_fetch_parse(
            name, value if name.lower() == "references" else value[:_LONGEST_HEADER]
        )


def read_mbox(file: File, options: ReadOptions) -> Iterator[Parse]:
    for offset, block in blocks(file, SEPARATOR):
        yield Parse(len(block), partial(_parse_mbox, offset, block, options))


def read_message(file: File, options: ReadOptions) -> Iterator[Parse]:
    data = file.whole()
    yield Parse(len(data), lambda: Rows.of_posts([_read("", data, options)]))


def _parse_mbox(offset: int, block: bytes, options: ReadOptions) -> Rows:
    return Rows.of_posts(
        _read(
            position,
            data if len(data) > limits.MAX_RECORD_BYTES else _ESCAPED_FROM.sub(rb"\n\1", data),
            options,
        )
        for position, data in records(offset, block, SEPARATOR)
        if data.strip()
    )


def _read(position: str, data: bytes, options: ReadOptions) -> Post | Reject:
    if len(data) > limits.MAX_RECORD_BYTES:
        return Reject(position, limits.TOO_LARGE)
    try:
        return _post(
            email.message_from_bytes(data.removeprefix(BOM_UTF8).lstrip(), policy=_ShortHeaders()), options
        )
    except RecursionError:
        return Reject(position, "the message's parts are nested too deeply")
    except (ValueError, LookupError, HeaderParseError) as fault:
        return Reject(position, f"the message is damaged: {fault}")


def _post(message: Message, options: ReadOptions) -> Post:
    if not any(name in message for name in ("From", "Subject", "Message-ID")):
        raise ValueError("it has no From, Subject or Message-ID header")
    own = _ids(message["Message-ID"])[:1]
    references = _ids(message["References"])
    parents = _ids(message["In-Reply-To"])[:1] or references[-1:]
    title, prefixed = _REPLY_PREFIX.subn(r"\1", _header(message, "Subject"))
    is_reply = bool(parents or prefixed)
    sender = _header(message, "From")
    name, address = parseaddr(sender.replace(" at ", "@"))
    text = "\n\n".join(_texts(message, options))
    return Post(
        id=next(iter(own), None),
        thread=next(iter(references + parents + own), None),
        parent=next(iter(parents), None),
        role="reply" if is_reply else "question",
        url=next(iter(_MESSAGE_ID.findall(_header(message, "Archived-At"))), None),
        title=title,
        created=_date(message),
        author=address.lower() or sender,
        text=own_text(text, author=name, is_reply=is_reply, keep_quotes=options.keep_quotes),
    )


def _ids(header: object) -> list[str]:
    """Digests, as a Message-ID often holds its sender's address."""
    text = str(header or "")
    found = _MESSAGE_ID.findall(text) or (text.split() if len(text.split()) == 1 else [])
    return [digest("".join(id_.split())) for id_ in found]


def _header(message: Message, name: str) -> str:
    value = message.get(name, "")
    if isinstance(value, str):
        value = " ".join(value.split())
    try:
        parts = decode_header(value)
    except HeaderParseError:
        return str(value)
    text = "".join(part if isinstance(part, str) else _decoded(part, charset) for part, charset in parts)
    return " ".join(text.split())


def _date(message: Message) -> datetime | None:
    """When it was written, else when it was delivered."""
    delivered = (message.get_unixfrom() or "").split()[-5:]
    for value in (message["Date"], " ".join(delivered)):
        with suppress(ValueError, OverflowError):
            date = parsedate_to_datetime(str(value))
            return date.astimezone(UTC) if date.tzinfo else date.replace(tzinfo=UTC)
    return None


def _texts(part: Message, options: ReadOptions) -> list[str]:
    """What a mail program would show: no attachment, and of alternatives the plain one."""
    if part.get_content_disposition() == "attachment":
        return []
    if part.is_multipart():
        children = [child for child in part.get_payload() if isinstance(child, Message)]
        if part.get_content_subtype() != "alternative":
            return [text for child in children for text in _texts(child, options)]
        children.sort(key=lambda child: child.get_content_type() != "text/plain")
        return next(filter(None, (_texts(child, options) for child in children)), [])
    if part.get_content_maintype() == "multipart":
        raise ValueError("its MIME boundary is missing")
    if part.get_content_type() not in ("text/plain", "text/html"):
        return []
    payload = part.get_payload(decode=True)
    text = _decoded(payload if isinstance(payload, bytes) else b"", part.get_content_charset())
    text = text.replace("\r\n", "\n")
    if part.get_content_subtype() == "html":
        text = html_to_text(text, keep_quotes=options.keep_quotes)
    elif str(part.get_param("format")).lower() == "flowed":
        text = unflowed(text, delete_space=str(part.get_param("delsp")).lower() == "yes")
    return [text] if text.strip() else []


def _decoded(data: bytes, charset: str | None) -> str:
    """Many messages, and all of Pipermail's, declare no charset, or one that says nothing."""
    declared = charset and charset != "us-ascii" and resolve_encoding(charset)
    encoding = declared or chardet.detect(data, encoding_era=chardet.EncodingEra.MODERN_WEB)["encoding"]
    return data.decode(encoding or "utf-8", errors="replace")
