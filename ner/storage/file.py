"""What both stores have in common."""

from typing import NamedTuple

from ner.errors import TroubletagError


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
