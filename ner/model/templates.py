"""A template names the columns that one feature reads, and how far from the token: `lower[-1]&lower[0]`.

The trainer and the decoder both take a feature's key from here, so they cannot disagree.
"""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple

import numpy as np

from ner.compiled import Hashes, kernel
from ner.compiled.hashing import hash_strings, mix
from ner.errors import TroubletagError
from ner.text.columns import Sequences

_PART = re.compile(r"([^\[\]&]+)\[([+-]?\d{1,2})\]")


class Template(NamedTuple):
    seed: np.uint64  # Keeps equal values of different templates apart.
    parts: tuple[tuple[str, int], ...]  # Each is a column and an offset.


@cache
def parse(template: str) -> Template:
    matches = [_PART.fullmatch(part) for part in template.split("&")]
    parts = tuple((match[1], int(match[2])) for match in matches if match)
    if len(parts) < len(matches):
        raise TroubletagError(f"{template!r} is no feature template; write it like 'lower[-1]&lower[0]'")
    return Template(hash_strings([template])[0], parts)


def window(columns: str, first: int, last: int) -> list[str]:
    """A template for each of these columns, given with spaces between them, at each offset."""
    return [f"{column}[{offset}]" for column in columns.split() for offset in range(first, last + 1)]


def columns_read(templates: list[str]) -> set[str]:
    return {column for template in templates for column, _ in parse(template).parts}


def feature_keys(templates: Iterable[str], sequences: Sequences) -> Iterator[Hashes]:
    """For each template, the key of its feature at each token."""
    values: dict[tuple[str, int], Hashes] = {}
    for seed, parts in map(parse, templates):
        keys = np.empty(sequences.token_count, np.uint64)
        keys.fill(seed)
        for part in parts:
            if part not in values:
                values[part] = sequences.values_at(*part)
            _mix_in(keys, values[part])
        yield keys


@kernel
def _mix_in(keys: Hashes, values: Hashes) -> None:
    for token in range(len(keys)):
        keys[token] = mix(keys[token], values[token])
