"""A file to posts: unpack it, tell its format, cut it into chunks, parse each, and finish the rows."""

import io
from collections.abc import Callable, Iterator
from functools import partial
from hashlib import sha256
from pathlib import PurePosixPath
from typing import IO, NamedTuple

import pyarrow as pa

from ner.errors import TroubletagError
from ner.sources import limits
from ner.sources.containers import Unpacker, is_packed
from ner.sources.dates import AmbiguousDate
from ner.sources.file import File, Unreadable
from ner.sources.finish import finish, post_schema
from ner.sources.formats import format_by_name, format_of
from ner.sources.masking import mask
from ner.sources.options import ReadOptions
from ner.sources.post import Reject
from ner.sources.rows import Parse, Rows, missing_column

# Raise it whenever the same bytes would give other posts, so that stored results are made again.
VERSION = 1


class Batch(NamedTuple):
    posts: pa.RecordBatch
    rejects: list[Reject]


class Reader:
    """Reads any file under one set of options. Bad content gives rejects, never an exception.

    `name` is a file's absolute path or URI, and `stream` its bytes, which must be seekable.
    """

    def __init__(self, options: ReadOptions | None = None) -> None:
        self.options = options or ReadOptions()
        self.schema = post_schema(self.options)
        self.fingerprint = sha256(f"{VERSION} {self.options.model_dump_json()}".encode()).hexdigest()

    def can_split(self, name: str) -> bool:
        """Whether it pays to read the file as byte ranges. They may be cut anywhere."""
        known = format_by_name(name, self.options)
        return known is not None and known.splits and not is_packed(name)

    def check(self, stream: IO[bytes], name: str) -> bool:
        """Whether the file is in a known format. Raises if its start shows that the options do not fit it."""
        known = True
        for file, parse in self._parses(stream, name, 0, None):
            rows = parse()
            if rows.rejects and rows.rejects[0].kind == "skipped":
                known = False
                continue
            faults = finish(rows, "", self.options)[1]
            ambiguous = (
                f"{rows.position(row)}: {e}" for row, e in faults.items() if isinstance(e, AmbiguousDate)
            )
            unreadable = (reject.reason for reject in rows.rejects if reject.kind == "unreadable")
            missing = missing_column(rows.names, self.options) if rows.names else None
            if fault := missing or next(unreadable, None) or next(ambiguous, None):
                raise TroubletagError(self._printable(f"{name}: {_inside(file, fault)}"))
            return True
        return known

    def read(self, stream: IO[bytes], name: str, start: int = 0, end: int | None = None) -> Iterator[Batch]:
        """The posts whose records begin from byte `start` up to byte `end`."""
        return (chunk() for chunk in self.chunks(stream, name, start, end))

    def chunks(
        self, stream: IO[bytes], name: str, start: int = 0, end: int | None = None
    ) -> Iterator[Callable[[], Batch]]:
        """As `read`, but a chunk is parsed only when it is called.

        A file always gives the same chunks, so n tasks can share it by each calling every nth.
        """
        return (partial(self._batch, file, parse) for file, parse in self._parses(stream, name, start, end))

    def _parses(
        self, stream: IO[bytes], name: str, start: int, end: int | None
    ) -> Iterator[tuple[File, Parse]]:
        size = stream.seek(0, io.SEEK_END)
        stream.seek(0)
        whole = File(PurePosixPath(name), stream, stream.read(limits.HEAD_BYTES), start=start, end=end)
        stream.seek(0)
        if start == end:
            return
        try:
            for file in Unpacker(size).files(whole):
                if isinstance(file, Reject):
                    yield whole, partial(Rows.of_posts, [file])
                else:
                    yield from ((file, parse) for parse in self._plain_parses(file))
        except Unreadable as fault:
            yield whole, partial(Rows.of_posts, [Reject("", str(fault), "unreadable")])

    def _plain_parses(self, file: File) -> Iterator[Parse]:
        known = format_of(file, self.options)
        if not file.head or (file.start > 0 and not (known and known.splits)):
            return
        if known is None:
            reason = "not in a known format; if it holds posts, name its format with --format"
            yield partial(Rows.of_posts, [Reject("", reason, "skipped")])
            return
        try:
            yield from known.read(file, self.options)
        except Unreadable as fault:
            yield partial(Rows.of_posts, [Reject("", str(fault), "unreadable")])

    def _batch(self, file: File, parse: Parse) -> Batch:
        rows = parse()
        posts, faults = finish(rows, _folder(file.path), self.options)
        rejects = rows.rejects + [Reject(rows.position(row), str(faults[row])) for row in sorted(faults)]
        return Batch(
            posts,
            [
                Reject(
                    self._printable(_inside(file, reject.position) or "file"),
                    self._printable(reject.reason),
                    reject.kind,
                )
                for reject in rejects
            ],
        )

    def _printable(self, message: str) -> str:
        """Messages quote the input, which may hold addresses and a terminal's control codes."""
        message = "".join(char if char.isprintable() else " " for char in message)
        return mask(message) if self.options.mask else message


def _inside(file: File, position: str) -> str:
    return ", ".join(filter(None, (file.member, position)))


def _folder(path: PurePosixPath) -> str:
    # A Maildir moves each message from new/ to cur/, which must not make it another post.
    folder = path.parent.parent if path.parent.name in ("cur", "new") else path.parent
    return folder.name.encode(errors="replace").decode()
