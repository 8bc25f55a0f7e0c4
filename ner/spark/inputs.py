"""From the inputs that a user names to units of work, and from a unit to batches of posts."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import PurePosixPath

from pyspark.sql import SparkSession

from ner import storage
from ner.errors import TroubletagError
from ner.sources import Batch, Reader, is_packed
from ner.spark.staging import Staging
from ner.spark.tasks import Progress, silent
from ner.storage import File
from ner.storage.units import UNIT_BYTES, Cut, Piece, pack

COMPRESSION = 4  # About how much text shrinks in a compressed file.
CHECKS_PER_SUFFIX = 10


def find_inputs(patterns: Sequence[str], exclude: str) -> list[File]:
    """The files that `patterns` stand for, each once and sorted, less those in the folder `exclude`."""
    excluded = _real(storage.resolve(exclude)) + "/"
    files = {file.uri: file for pattern in patterns for file in storage.find(pattern)}
    folders = {uri.rpartition("/")[0] for uri in files}
    own = {folder for folder in folders if (_real(folder) + "/").startswith(excluded)}
    found = [files[uri] for uri in sorted(files) if uri.rpartition("/")[0] not in own]
    if not found:
        raise TroubletagError(f"{' '.join(patterns)} holds only this job's output; name another input")
    if odd := next(
        (file.uri for file in found if file.uri.encode(errors="ignore").decode() != file.uri), None
    ):
        raise TroubletagError(f"the name {odd!r} is not UTF-8; rename the file")
    return found


def _compression(file: File) -> int:
    return COMPRESSION if is_packed(file.uri) or file.uri.endswith((".parquet", ".pq")) else 1


def _real(uri: str) -> str:
    return uri if uri.startswith("s3://") else os.path.realpath(uri)


@dataclass(frozen=True)
class Inputs:
    """Cuts files into pieces on the driver, and reads pieces on executors."""

    reader: Reader
    staging: Staging
    unit_bytes: int = UNIT_BYTES

    def check(self, files: Iterable[File], *, whole_input: bool = True) -> None:
        """Refuse options that do not fit the first few files of each kind, and input of no known format."""
        checked: Counter[str] = Counter()
        known, example = False, ""
        for file in files:
            suffix = PurePosixPath(file.uri[-12:]).suffix
            kind = suffix if suffix[1:].isalpha() else ""  # A Maildir's names all end differently.
            if checked[kind] < CHECKS_PER_SUFFIX:
                checked[kind] += 1
                example = file.uri
                with storage.open(file) as stream:
                    known |= self.reader.check(stream, file.uri)
        if whole_input and example and not known:
            raise TroubletagError(f"{example} is in no known format, nor is the rest; name one with --format")

    def cut(self, files: list[File]) -> dict[File, Cut]:
        """A file that must be staged counts as one piece until it has been."""
        cuts = {file: Cut(1, 0, file.size * _compression(file)) for file in files}
        big = [file for file, cut in cuts.items() if cut.weight > 1.5 * self.unit_bytes]
        return cuts | self._cut_all_big(big)

    def review(self, cuts: Mapping[File, Cut]) -> dict[File, Cut]:
        """Cuts from an earlier run, but staged where other options, such as an encoding, rule out ranges."""
        ranged = [file for file, cut in cuts.items() if cut.pieces > 1 and not cut.staged]
        return {**cuts, **{file: cut for file, cut in self._cut_all_big(ranged).items() if cut.staged}}

    def plan(self, spark: SparkSession, files: list[File], progress: Progress = silent) -> list[list[Piece]]:
        """Units for a job that reads everything afresh. Call `staging.clear` when it is done."""
        cuts = self.cut(files)
        cuts |= self.staging.stage(spark, cuts, progress)
        pieces = (Piece(file, cut, number) for file, cut in cuts.items() for number in range(cut.pieces))
        return list(pack(pieces, self.unit_bytes))

    def read(self, unit: list[Piece]) -> Iterator[tuple[str, Batch]]:
        """Each batch of posts and rejects, with the URI of its file."""
        for piece in unit:
            for batch in self.staging.read(piece) if piece.cut.staged else self._read_range(piece):
                yield piece.file.uri, batch

    def _cut_all_big(self, files: list[File]) -> dict[File, Cut]:
        with ThreadPoolExecutor(8) as pool:  # On S3, a look at each file's start is mostly waiting.
            return dict(zip(files, pool.map(self._cut_big, files), strict=True))

    def _cut_big(self, file: File) -> Cut:
        with storage.open(file) as stream:
            if not self.reader.can_split(file.uri, stream):
                return Cut(1, self.unit_bytes, self.unit_bytes, staged=True)
        span = self.unit_bytes // _compression(file)
        return Cut(round(file.size / span), span, self.unit_bytes)  # The last range takes the remainder.

    def _read_range(self, piece: Piece) -> Iterator[Batch]:
        start = piece.number * piece.cut.span
        end = start + piece.cut.span if piece.number + 1 < piece.cut.pieces else None
        with storage.open(piece.file) as stream:
            yield from self.reader.read(stream, piece.file.uri, start, end)
