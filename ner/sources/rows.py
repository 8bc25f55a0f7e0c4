"""What every format parses into: columns of values as the records give them, and rejects."""

import json
import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import pyarrow as pa
import pyarrow.compute as pc

from ner.sources.options import DATE_FIELDS, FIELDS, DateOrder, ReadOptions
from ner.sources.post import Post, Reject

TIMESTAMP = pa.timestamp("us", "UTC")
_SURROGATE = re.compile("[\ud800-\udfff]")
_FILLER = re.compile(r"[\s_\ufeff-]+")


@dataclass
class Rows:
    """`columns` go by field. They hold strings, or for dates perhaps timestamps; only `text` must be there.

    `position` tells where row i is in its file. `names` are the input's own columns, if it has any.
    """

    columns: dict[str, pa.Array]
    position: Callable[[int], str]
    rejects: list[Reject]
    names: Collection[str] = ()
    date_order: DateOrder | None = None

    @classmethod
    def of_posts(cls, items: Iterable[Post | Reject]) -> Self:
        items = list(items)
        posts = [item for item in items if isinstance(item, Post)]
        columns = {}
        for field in FIELDS:
            values = [getattr(post, "edited" if field == "updated" else field) for post in posts]
            columns[field] = pa.array(values, TIMESTAMP) if field in DATE_FIELDS else strings(values)
        return cls(columns, "post {}".format, [item for item in items if isinstance(item, Reject)])

    @classmethod
    def of_records(
        cls,
        records: Sequence[Mapping[str, Any]],
        position: Callable[[int], str],
        rejects: list[Reject],
        options: ReadOptions,
    ) -> Self:
        names: set[str] = set().union(*records)
        columns = {
            field: pc.coalesce(*(strings([record.get(name) for record in records]) for name in spellings))
            for field, spellings in match_columns(names, options).items()
        }
        columns.setdefault("text", pa.nulls(len(records), pa.string()))
        return cls(columns, position, rejects, sorted(names))


class Parse(NamedTuple):
    """The parsing of about `size` bytes, put off until its rows are asked for."""

    size: int
    rows: Callable[[], Rows]

    @classmethod
    def of_reject(cls, reject: Reject, names: Collection[str] = ()) -> Self:
        return cls(0, lambda: Rows({"text": strings([])}, str, [reject], names))


def column_key(name: str) -> str:
    """`Post ID`, `post_id` and `postId` are one column."""
    return _FILLER.sub("", name).casefold()


def match_columns(names: Iterable[str], options: ReadOptions) -> dict[str, list[str]]:
    """For each field that `names` can fill, the names that do: the exact spelling first."""
    spellings: dict[str, list[str]] = {}
    for name in sorted(names):
        spellings.setdefault(column_key(name), []).append(name)
    return {
        field: sorted(found, key=column.__ne__)
        for field, column in options.column_of.items()
        if (found := spellings.get(column_key(column)))
    }


def missing_column(names: Collection[str], options: ReadOptions) -> str | None:
    """What to tell the user, if a column that the options name is not among `names`."""
    found = match_columns(names, options)
    for field, column in options.named_columns.items():
        if field not in found:
            flag = f"--{field}-column" if field in ("text", "id") else f"--column {field}=NAME"
            flag = "--keep" if field in options.keep else flag
            listed = ", ".join(repr(name[:40]) for name in list(names)[:30])
            return f"no column {column!r} among {listed}; name one with {flag}"
    return None


def strings(values: list[Any]) -> pa.Array:
    """Any values as Arrow strings."""
    if set(map(type, values)) <= {str, type(None)}:
        try:
            return pa.array(values, pa.string())
        except UnicodeEncodeError:
            pass
    return pa.array(map(_string, values), pa.string())


def without_surrogates(text: str) -> str:
    """UTF-8 cannot hold them."""
    return _SURROGATE.sub("\ufffd", text)


def _string(value: Any) -> str | None:
    match value:
        case None:
            return None
        case str():
            return without_surrogates(value)
        case bytes():
            return value.decode(errors="replace")
        case float() if value != value:
            return None
        case float() if value.is_integer():  # pandas writes whole numbers so, once a column has a gap.
            return str(int(value))
        case bool() | list() | dict():
            return _string(json.dumps(value, ensure_ascii=False, separators=(",", ":"), default=str))
    return str(value)
