"""Alias files: CSV tables that say which name, and perhaps which version, a spelling stands for."""

import csv
from collections.abc import Iterator
from importlib.resources import files
from typing import NamedTuple

from ner.errors import TroubletagError

_SHIPPED = ("aliases.csv", "releases.csv", "models.csv", "misspellings.csv")
_SEPARATORS = ",;\t"


class Alias(NamedTuple):
    """The fields are the file's columns. A cell that is empty or absent is an empty string."""

    alias: str
    name: str
    version: str
    label: str


def shipped_alias_files() -> list[str]:
    return [(files("ner.dictionary") / "names" / name).read_text("utf-8") for name in _SHIPPED]


def read_aliases(content: str) -> Iterator[Alias]:
    lines = content.removeprefix("\ufeff").splitlines()
    try:
        first, separator, columns = _find_header(lines)
        for number, line in enumerate(lines[first:], first + 1):
            cells = _cells(line, separator)
            if not any(cells) or line.startswith("#"):
                continue
            row = dict(zip(columns, cells, strict=False))
            alias = Alias(*(row.get(column, "") for column in Alias._fields))
            if not alias.alias or not alias.name or any(cells[len(columns) :]):
                raise TroubletagError(
                    f"line {number} of the alias file is {line!r}; give it an alias and a name, "
                    f"and quote any cell that holds {separator!r}"
                )
            yield alias
    except csv.Error as error:
        raise TroubletagError(f"the alias file cannot be read ({error}); save it as CSV") from error


def _find_header(lines: list[str]) -> tuple[int, str, list[str]]:
    """The header's line number, the separator and the columns. What stands above it is a title."""
    for number, line in enumerate(lines, 1):
        for separator in _SEPARATORS:
            columns = _cells(line.lower(), separator)
            if "alias" in columns and "name" in columns:
                return number, separator, columns
    raise TroubletagError(f"the alias file has no header; start it with the line {','.join(Alias._fields)}")


def _cells(line: str, separator: str) -> list[str]:
    return [cell.strip() for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True))]
