"""What both stores have in common."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from ner.errors import TroubletagError

# Given the names that lead from a listed folder to a file or folder: whether to leave out all that is there.
Skip = Callable[[Sequence[str]], bool]


class File(NamedTuple):
    """A file as it was listed. `version` changes whenever the file is written."""

    uri: str
    size: int
    version: str


class Conflict(TroubletagError):
    """A conditional write found that someone else had written first."""

    @classmethod
    def at(cls, uri: str) -> "Conflict":
        return cls(f"{uri} was written by another run; let that run end, then run again")
