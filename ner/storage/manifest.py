"""The manifest: which part each piece of input belongs to, and what the last run left in each part."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from hashlib import sha256
from typing import NamedTuple, Self

import orjson

from ner.errors import TroubletagError
from ner.storage.file import File
from ner.storage.forgotten import Forgotten
from ner.storage.units import Cut, Piece, pack

FORMAT = 1


class Entry(NamedTuple):
    """One input file, present or gone.

    `edition` counts the changes seen in it. Piece n goes to `parts[n]`, and `former` lists the parts that it
    has outgrown, which may still hold its older posts.
    """

    version: str
    edition: int
    cut: Cut
    parts: list[int]
    former: list[int]


class Record(NamedTuple):
    """What a part holds. It is kept in the part's own footer; the manifest has a copy, to save opening it.

    `reading` and `tagging` fingerprint its input and its model. `posts`, `rejects` and `skipped` count what
    the last reading gave, `unreadable` names a file that it could not finish, and `carried` is the size in
    bytes of the older posts that stayed.
    """

    reading: str
    tagging: str
    posts: int = 0
    rejects: int = 0
    skipped: int = 0
    unreadable: str | None = None
    carried: int = 0

    def fault(self, max_reject_share: float) -> str | None:
        """Why this reading cannot be trusted, if it cannot."""
        records = self.posts + self.rejects
        if not self.unreadable and self.rejects > max_reject_share * records:
            return f"{self.rejects:,} of {records:,} records were rejected (limit: {max_reject_share:g})"
        return self.unreadable


class Stored(NamedTuple):
    version: str
    record: Record


class Totals(NamedTuple):
    """Counts over all parts. Of the `repeated` keys, `differing` have more than one text."""

    posts: int
    repeated: int
    differing: int
    entities: dict[str, int]


class Unit(NamedTuple):
    """The input of one part, and the edition of each of its files."""

    part: int
    pieces: list[Piece]
    editions: dict[str, int]
    reading: str


@dataclass(frozen=True)
class Manifest:
    """While `forgetting` is true, parts may still hold posts that are `forgotten`."""

    run: int = 0
    complete: bool = False
    part_count: int = 0
    totals: Totals | None = None
    parts: dict[int, Stored] = field(default_factory=dict)
    files: dict[str, Entry] = field(default_factory=dict)
    forgotten: Forgotten = field(default_factory=Forgotten)
    forgetting: bool = False

    def known_cut(self, file: File) -> Cut | None:
        entry = self.files.get(file.uri)
        return entry.cut if entry and entry.version == file.version else None

    def assign(self, cuts: Mapping[File, Cut], part_bytes: int) -> Self:
        """Give each piece a part. New files form new parts; a changed file leaves only an overfull one."""
        files = dict(self.files)
        changed = [file for file, cut in cuts.items() if self.known_cut(file) != cut]
        for file in changed:
            old = files.get(file.uri, Entry("", -1, cuts[file], [], []))
            files[file.uri] = Entry(file.version, old.edition + 1, cuts[file], [*old.parts], [*old.former])

        load: Counter[int] = Counter()
        for entry in files.values():
            for part in entry.parts:
                load[part] += entry.cut.weight
        crowded = {part for part, stored in self.parts.items() if stored.record.carried > part_bytes}

        homeless = []
        for file in changed:
            entry = files[file.uri]
            for number in range(entry.cut.pieces):
                if number < len(entry.parts):
                    part = entry.parts[number]
                    if part not in crowded and load[part] <= 2 * part_bytes:
                        continue
                    load[part] -= entry.cut.weight
                    entry.former.append(part)
                homeless.append(Piece(file, entry.cut, number))

        packs = list(pack(homeless, part_bytes))
        for part, pieces in enumerate(packs, self.part_count):
            for piece in pieces:
                files[piece.file.uri].parts[piece.number : piece.number + 1] = [part]
        return replace(self, files=files, part_count=self.part_count + len(packs))

    def units(self, present: list[File], reader: str) -> list[Unit]:
        """One unit for each part, with no pieces if its files have gone. `reader` fingerprints the reader."""
        pieces: list[list[Piece]] = [[] for _ in range(self.part_count)]
        for file in present:
            entry = self.files[file.uri]
            for number, part in enumerate(entry.parts[: entry.cut.pieces]):
                pieces[part].append(Piece(file, entry.cut, number))
        return [self._unit(part, own, reader) for part, own in enumerate(pieces)]

    def _unit(self, part: int, pieces: list[Piece], reader: str) -> Unit:
        editions = {piece.file.uri: self.files[piece.file.uri].edition for piece in pieces}
        return Unit(part, pieces, editions, fingerprint(reader, pieces, editions))

    def pruned(self, present: list[File]) -> Self:
        """As it stands once no part holds older posts."""
        return replace(self, files={file.uri: self.files[file.uri]._replace(former=[]) for file in present})

    def to_bytes(self) -> bytes:
        content = {"format": FORMAT, **vars(self), "parts": {str(n): part for n, part in self.parts.items()}}
        return orjson.dumps(content | {"checksum": fingerprint(content)}, default=tuple)

    @classmethod
    def from_bytes(cls, data: bytes, uri: str) -> Self:
        try:
            saved = orjson.loads(data)
            check_format(saved["format"], uri)
            # One wrong digit could send a file to another's part.
            if "checksum" in saved and saved.pop("checksum") != fingerprint(saved):
                raise ValueError("the checksum does not match")
            parts, files = saved["parts"], saved["files"]
            # In place: there may be millions.
            for name, (version, edition, cut, own, former) in files.items():
                files[name] = Entry(version, edition, Cut(*cut), own, former)
            return cls(
                run=saved["run"],
                complete=saved["complete"],
                part_count=saved["part_count"],
                totals=saved["totals"] and Totals(*saved["totals"]),
                parts={int(part): Stored(version, Record(*rest)) for part, (version, rest) in parts.items()},
                files=files,
                forgotten=Forgotten(*map(tuple, saved.get("forgotten", ()))),
                forgetting=saved.get("forgetting", False),
            )
        except (ValueError, TypeError, KeyError, AttributeError) as error:
            raise TroubletagError(f"{uri} is damaged; restore it, or tag into a new folder") from error


def check_format(version: int, uri: str) -> None:
    if version > FORMAT:
        raise TroubletagError(
            f"{uri} has format {version}, and this release knows {FORMAT}; upgrade troubletag"
        )


def fingerprint(*values: object) -> str:
    return sha256(orjson.dumps(values, default=tuple)).hexdigest()[:24]
