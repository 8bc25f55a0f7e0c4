"""A Parquet part as rows of the database's tables, made a column at a time."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from hashlib import md5, sha256
from typing import NamedTuple

import numpy as np
import orjson
import pyarrow as pa
import pyarrow.compute as pc

from ner import storage
from ner.database.ids import post_ids
from ner.database.terms import TITLE_END, chunk_terms, error_term, name_terms
from ner.sources.post import POST_SCHEMA
from ner.storage.parts import EDITION, Part

LONGEST_KEY = 300  # Characters. Two keys must fit the 2,704 bytes of a PostgreSQL index entry.
_OUTER_PUNCTUATION = '.,:;!?()[]<>"*`'
_OWN_COLUMNS = {*POST_SCHEMA.names, "entities", "title_entities", "attributes", "input", "model", EDITION}


class PartFile(NamedTuple):
    id: int
    folder: str
    number: int
    file: storage.File


def read_ahead(part: PartFile) -> Iterator[dict[str, pa.Table]]:
    """As `batches`, but each is made while the database takes in the one before."""
    source = batches(part)
    with ThreadPoolExecutor(1) as pool:
        coming = pool.submit(next, source, None)
        while batch := coming.result():
            coming = pool.submit(next, source, None)
            yield batch


def batches(part: PartFile) -> Iterator[dict[str, pa.Table]]:
    """For each row group: the rows of each staged table, with its columns in the schema's order."""
    first = 0
    with Part(part.file) as stored:
        for table in stored.tables():
            rows = {name: table[name].combine_chunks() for name in table.column_names}
            terms = _terms(rows)
            ids = pa.array(post_ids(part.id, first, pc.count_substring(terms, " ").to_numpy() + 1))
            first += len(table)
            mentions = (
                _mentions(ids, rows["title_entities"], "title"),
                _mentions(ids, rows["entities"], "text"),
            )
            yield {
                "posts": _posts(ids, rows),
                "post_terms": pa.table({"post_id": ids, "terms": terms}),
                "mentions": pa.concat_tables(mentions).sort_by("post_id"),
                "attribute_values": _values(ids, rows["attributes"]),
            }


def short_key(key: str) -> str:
    """A key that is too long to index ends in a digest of the whole."""
    if len(key) <= LONGEST_KEY:
        return key
    return f"{key[: LONGEST_KEY - 33]}~{sha256(key.encode(errors='replace')).hexdigest()[:32]}"


def _posts(ids: pa.Array, rows: dict[str, pa.Array]) -> pa.Table:
    keys = {name: _short(rows[name]) for name in ("source", "id", "thread", "parent", "accepted_id")}
    parent = pc.if_else(pc.equal(keys["parent"], keys["id"]), None, keys["parent"])
    texts = rows["text"].cast(pa.binary()).to_numpy(zero_copy_only=False)
    return pa.table(
        {
            "post_id": ids,
            "source": keys["source"],
            "id": keys["id"],
            "thread": pc.coalesce(keys["thread"], parent, keys["id"]),
            "stated_thread": keys["thread"],
            "parent": parent,
            "accepted_id": keys["accepted_id"],
            "role": rows["role"],
            "created": _time(rows["created"]),
            "updated": _time(rows["updated"]),
            "input": rows["input"],
            "text_md5": [md5(text, usedforsecurity=False).hexdigest() for text in texts],
            **{name: rows[name] for name in ("model", "url", "title")},
            "kept": _kept(rows),
            "text": rows["text"],
        }
    )


def _mentions(ids: pa.Array, lists: pa.ListArray, field: str) -> pa.Table:
    mentions = _spans(ids, lists, ("start", "end", "text", "label", "confidence", "name", "version"))
    mentions["name"] = _short(mentions["name"])
    return pa.table(mentions).add_column(1, "field", pa.repeat(field, len(mentions["name"])))


def _values(ids: pa.Array, lists: pa.ListArray) -> pa.Table:
    values = _spans(ids, lists, ("start", "end", "text", "attribute", "confidence"))
    return pa.table(values | {"signature": _signatures(lists)})


def _spans(ids: pa.Array, lists: pa.ListArray, fields: tuple[str, ...]) -> dict[str, pa.Array]:
    spans = lists.flatten()
    return {"post_id": ids.take(lists.value_parent_indices())} | {name: spans.field(name) for name in fields}


def _signatures(lists: pa.ListArray) -> pa.Array:
    values = lists.flatten()
    has_any = values.type.get_field_index("signature") >= 0  # The oldest parts do not.
    return values.field("signature") if has_any else pa.nulls(len(values), pa.string())


def _terms(rows: dict[str, pa.Array]) -> pa.Array:
    """The title's words and names, `TITLE_END`, and the text's words, names and errors."""
    title_end = pc.if_else(rows["title"].is_valid(), TITLE_END, None)
    errors = _joined(rows["attributes"], _signatures(rows["attributes"]), error_term)
    title = _words(rows["title"]), _names(rows["title_entities"]), title_end
    sections = *title, _words(rows["text"]), _names(rows["entities"]), errors
    stacked = pa.concat_arrays(sections).take(np.arange(6 * len(errors)).reshape(6, -1).T.ravel())
    return _join(np.arange(len(errors)).repeat(6), stacked, len(errors))


def _words(texts: pa.Array) -> pa.Array:
    """Case and outer punctuation change no term. Without them, far fewer chunks are distinct."""
    chunks = pc.ascii_split_whitespace(pc.ascii_lower(texts))
    return _joined(chunks, pc.ascii_trim(chunks.flatten(), _OUTER_PUNCTUATION), chunk_terms)


def _names(lists: pa.ListArray) -> pa.Array:
    mentions = lists.flatten()
    names = pc.binary_join_element_wise(mentions.field("name"), mentions.field("version").fill_null(""), "\0")
    return _joined(lists, names, lambda name: name_terms(*name.rsplit("\0", 1)))


def _joined(lists: pa.ListArray, items: pa.Array, terms: Callable[[str], str]) -> pa.Array:
    """For each list, the terms of its items. Each distinct item is looked at once."""
    coded = items.dictionary_encode()
    distinct = pa.array(map(terms, coded.dictionary.to_numpy(zero_copy_only=False)), pa.string())
    return _join(lists.value_parent_indices().to_numpy(), distinct.take(coded.indices), len(lists))


def _join(owners: np.ndarray, strings: pa.Array, count: int) -> pa.Array:
    """For each owner below `count`, its strings that are not empty, with spaces between."""
    filled = pc.not_equal(strings, "").fill_null(False)
    offsets = owners[filled.to_numpy(zero_copy_only=False)].searchsorted(np.arange(count + 1))
    return pc.binary_join(pa.ListArray.from_arrays(offsets.astype(np.int32), strings.filter(filled)), " ")


def _short(keys: pa.Array) -> pa.Array:
    if (pc.max(pc.binary_length(keys)).as_py() or 0) <= LONGEST_KEY:
        return keys
    return pa.array([key and short_key(key) for key in keys.to_pylist()], pa.string())


def _time(column: pa.Array) -> pa.Array:
    """UTC, as SQLite writes it."""
    return pc.replace_substring(column.cast(pa.timestamp("us")).cast(pa.string()), ".000000", "")


def _kept(rows: dict[str, pa.Array]) -> pa.Array:
    if kept := {name: column for name, column in rows.items() if name not in _OWN_COLUMNS}:
        return pa.array(map(orjson.dumps, pa.table(kept).to_pylist()), pa.string())
    return pa.nulls(len(rows["id"]), pa.string())
