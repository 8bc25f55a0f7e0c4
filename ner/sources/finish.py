"""Rows to posts: the rules that hold for every format, applied a column at a time."""

from collections.abc import Callable
from hashlib import sha256
from unicodedata import normalize
from urllib.parse import urljoin, urlsplit

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ner.sources.dates import timestamps
from ner.sources.masking import mask_column
from ner.sources.options import DATE_FIELDS, FIELDS, ID_FIELDS, ReadOptions
from ner.sources.post import POST_SCHEMA
from ner.sources.rows import Rows

_ROLES = {"question": "question", "reply": "reply", "answer": "reply"}
_HOST = r"^(?:[A-Za-z][A-Za-z0-9+.-]*:)?//(?:[^/?#]*@)?(?P<host>\[[^\]/]+\]|[^/?#:]+)"
_NULL = pa.scalar(None, pa.string())


def post_schema(options: ReadOptions) -> pa.Schema:
    return pa.schema([*POST_SCHEMA, *((name, pa.string()) for name in options.keep)])


def finish(rows: Rows, folder: str, options: ReadOptions) -> tuple[pa.RecordBatch, dict[int, ValueError]]:
    """The posts, and the fault of each row that gave none."""
    absent = pa.nulls(len(rows.columns["text"]), pa.string())
    given = {name: _without_nul(rows.columns.get(name, absent)) for name in (*FIELDS, *options.keep)}
    post = {name: _trimmed(given[name]) for name in (*ID_FIELDS, "source", "role", "url", "title", "author")}
    post["text"] = given["text"].fill_null("")

    faults: dict[int, ValueError] = {}
    for name in DATE_FIELDS:
        post[name], found = timestamps(given[name], options.date_order or rows.date_order)
        faults = found | faults
    post["updated"] = pc.coalesce(post["updated"], post["fetched"], post["created"])
    post["role"] = _roles(post["role"])
    post["url"] = _absolute(post["url"], options.base_url)
    post["source"] = _source(post, folder, options)
    for name in ID_FIELDS:
        post[name] = _without_addresses(post[name])
    post["id"] = _ids(post)

    post |= {name: given[name] for name in options.keep}
    if options.mask:
        post |= {name: mask_column(post[name]) for name in ("text", "title", *options.keep)}

    schema = post_schema(options)
    posts = pa.record_batch([post[name] for name in schema.names], schema=schema)
    return posts.take(np.delete(np.arange(len(posts)), list(faults))) if faults else posts, faults


def digest(text: str) -> str:
    return sha256(text.encode(errors="replace")).hexdigest()[:32]


def _ids(post: dict[str, pa.Array]) -> pa.Array:
    """Where the site gives no id: a hash that an edit leaves alone, if date and author allow it."""
    if not post["id"].null_count:
        return post["id"]
    date = post["created"].cast(pa.int64()).cast(pa.string())
    known = pc.and_(date.is_valid(), post["author"].is_valid())
    parts = (post["thread"], date, post["author"], pc.if_else(known, "", post["text"]))
    keys = pc.binary_join_element_wise(*parts, "\0", null_handling="replace")
    return _change(post["id"], post["id"].is_null(), digest, keys)


def _without_addresses(ids: pa.Array) -> pa.Array:
    """A Message-ID may hold its sender's address. Masks would make ids equal, while digests still link."""
    if ids.null_count == len(ids) or not pc.match_substring(ids, "@").true_count:
        return ids
    return _change(ids, pc.not_equal(ids, mask_column(ids)), lambda id_: digest(id_.strip("<>")))


def _source(post: dict[str, pa.Array], folder: str, options: ReadOptions) -> pa.Array:
    if options.source:
        return pa.repeat(options.source, len(post["source"]))
    if not post["source"].null_count:
        return post["source"]
    host = pc.utf8_lower(pc.struct_field(pc.extract_regex(post["url"], _HOST), 0))
    return pc.coalesce(post["source"], host, urlsplit(options.base_url or "").hostname or folder)


def _absolute(urls: pa.Array, base_url: str | None) -> pa.Array:
    if base_url is None:
        return urls
    relative = pc.invert(pc.match_substring_regex(urls, "^(?:[A-Za-z][A-Za-z0-9+.-]*:|//)"))
    return _change(urls, relative, lambda url: urljoin(base_url, url))


def _without_nul(column: pa.Array) -> pa.Array:
    """PostgreSQL cannot store a NUL. Hardly any text has one, so the buffer is searched as a whole first."""
    if column.type != pa.string() or b"\0" not in bytes(column.buffers()[2] or b""):
        return column
    return pc.replace_substring(column, "\0", " ")


def _trimmed(column: pa.Array) -> pa.Array:
    if column.null_count == len(column):
        return column
    column = pc.utf8_trim_whitespace(column)
    return pc.if_else(pc.equal(column, ""), _NULL, column)


def _roles(column: pa.Array) -> pa.Array:
    distinct = column.dictionary_encode()
    names = (normalize("NFKC", name).lower().rstrip(".") for name in distinct.dictionary.to_pylist())
    return pa.array(map(_ROLES.get, names), pa.string()).take(distinct.indices)


def _change(
    column: pa.Array, where: pa.Array, change: Callable[[str], str], values: pa.Array | None = None
) -> pa.Array:
    """Replace the chosen rows by `change` of their own value, or of the one in `values`."""
    where = where.fill_null(False)
    chosen = (column if values is None else values).filter(where).to_pylist()
    return pc.replace_with_mask(column, where, pa.array(map(change, chosen), pa.string()))
