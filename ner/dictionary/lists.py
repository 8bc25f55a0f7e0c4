"""Read name lists: the ones that ship with the package, and a user's own, as text or CSV."""

import json
from collections.abc import Iterator
from importlib.resources import files
from pathlib import PurePosixPath
from typing import NamedTuple

from ner import storage
from ner.entity import LABELS
from ner.errors import TroubletagError
from ner.sources import Reader, ReadOptions

_SHIPPED = files("ner.dictionary") / "names"
_SHIPPED_LISTS = {label.lower(): label for label in LABELS} | {"games": "APPLICATION"}
_USAGE = "give LABEL=FILE with a name on each line, or a table with the columns name and label"


class Name(NamedTuple):
    text: str
    label: str
    well_known: bool = False  # Someone chose it, so it stays even if it is also an ordinary word.
    ambiguous: bool = False


def shipped_names() -> Iterator[Name]:
    for stem, label in _SHIPPED_LISTS.items():
        yield from _lines((_SHIPPED / f"{stem}.txt").read_text("utf-8"), label)


def shipped_non_names() -> set[str]:
    """Jargon that no English word list holds, such as `wifi`."""
    return {name.text.lower() for name in _lines((_SHIPPED / "not_names.txt").read_text("utf-8"), "")}


def users_names(argument: str, encoding: str | None = None) -> list[Name]:
    """From `LABEL=FILE`, or from a `FILE` that is a table with the columns `name` and `label`.

    A text file has a name on each line. Files are read as posts are, so a table may be saved in any way.
    """
    label, equals, uri = argument.partition("=")
    if not (equals and label.isalpha()):
        label, uri = "", argument
    is_table = not label or PurePosixPath(uri.lower()).suffix in (".csv", ".tsv")
    options = ReadOptions.parse(
        {"encoding": encoding, "mask": False}
        | ({"format": "csv", "text_column": "name"} if is_table else {"format": "lines"})
        | ({} if label else {"keep": ["label"]})
    )
    names: list[Name] = []
    with storage.open(uri) as stream:
        for rows, rejects in Reader(options).read(stream, storage.resolve(uri)):
            for reject in rejects:
                where = f"{uri}, {reject.position}" if reject.position else uri
                raise TroubletagError(
                    f"{where}: {_USAGE if reject.kind == 'unreadable' and is_table else reject.reason}"
                )
            for row in rows.to_pylist():
                names += _lines(row["text"] or "", _checked(label or row["label"] or "", uri))
    return names


def users_text(uri: str, encoding: str | None = None) -> str:
    try:
        data = storage.read(uri)
        return data.decode(encoding or json.detect_encoding(data))
    except (LookupError, UnicodeDecodeError) as error:
        raise TroubletagError(f"cannot decode {uri} ({error}); name its encoding with --encoding") from error


def _checked(label: str, uri: str) -> str:
    if label.strip().upper() not in LABELS:
        raise TroubletagError(f"{uri}: the label {label!r} is none of {', '.join(LABELS)}")
    return label.strip().upper()


def _lines(text: str, label: str) -> Iterator[Name]:
    for line in map(str.strip, text.splitlines()):
        if line and not line.startswith("# "):
            yield Name(line.removesuffix(" ?"), label, well_known=True, ambiguous=line.endswith(" ?"))
