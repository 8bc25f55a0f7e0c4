"""How input is divided: a file is cut into pieces, and pieces are packed into units of work."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ner.storage.file import File

UNIT_BYTES = 32 << 20

# However small its files are, a unit pays for opening each.
MOST_PIECES = 2000


class Cut(NamedTuple):
    """How one version of a file is cut: into byte ranges of `span`, or into staged chunks of about that.

    `weight` estimates the unpacked bytes of one piece.
    """

    pieces: int
    span: int
    weight: int
    staged: bool = False


class Piece(NamedTuple):
    file: File
    cut: Cut
    number: int


def pack(pieces: Iterable[Piece], unit_bytes: int) -> Iterator[list[Piece]]:
    """Neighbours share a unit while they fit. A piece of a big file fills one alone."""
    unit: list[Piece] = []
    weight = 0
    for piece in pieces:
        shares = piece.cut.pieces == 1 and weight + piece.cut.weight <= unit_bytes and len(unit) < MOST_PIECES
        if unit and not (shares and unit[-1].cut.pieces == 1):
            yield unit
            unit, weight = [], 0
        unit.append(piece)
        weight += piece.cut.weight
    if unit:
        yield unit
