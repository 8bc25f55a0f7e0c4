"""A file to posts: unpack it, tell its format, cut it into chunks, parse each, and finish the rows."""

import io
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from hashlib import sha256
from pathlib import Path, PurePosixPath
from typing import IO, NamedTuple

import pyarrow as pa

from ner.errors import TroubletagError
from ner.sources import formats, limits, pages
from ner.sources.containers import Unpacker
from ner.sources.dates import AmbiguousDate
from ner.sources.file import File, Unreadable
from ner.sources.finish import finish, post_schema
from ner.sources.masking import mask
from ner.sources.options import ReadOptions
from ner.sources.pages.profile import parse_profile, shipped_profiles
from ner.sources.post import Reject
from ner.sources.rows import Parse, Rows, missing_column, without_surrogates

VERSION = 1  # Raise it whenever the same bytes would give other posts, so that a rerun reads them again.

_UNKNOWN = Reject("", "not in a known format; if it holds posts, name its format with --format", "skipped")


class Batch(NamedTuple):
    posts: pa.RecordBatch
    rejects: list[Reject]


@dataclass(frozen=True)
class Chunk:
    """About `size` bytes of unpacked input. Calling it does the parsing."""

    size: int
    _parse: Callable[[], Batch]

    def __call__(self) -> Batch:
        return self._parse()


def _read_local(name: str) -> bytes:
    try:
        return Path(name).read_bytes()
    except OSError as error:
        raise TroubletagError(f"cannot read {name}: {error.strerror}; check its name") from None


class Reader:
    """Reads any file under one set of options. Bad content gives rejects, never an exception.

    `name` is a file's absolute path or URI, and `stream` its bytes, which must be seekable.
    A reader holds the user's profiles, fetched by `read_file`, and can be pickled and sent to workers.
    """

    def __init__(
        self, options: ReadOptions | None = None, *, read_file: Callable[[str], bytes] = _read_local
    ) -> None:
        self.options = options = options or ReadOptions()
        self.schema = post_schema(options)
        own = [
            parse_profile(read_file(name).decode("utf-8-sig", "replace"), name) for name in options.profiles
        ]
        profiles = [*own, *shipped_profiles()] if options.use_profiles else []
        self._readers = formats.readers(profiles)
        settled = [
            options.model_dump_json(exclude={"profiles"}),
            *(each.model_dump_json() for each in profiles),
        ]
        self.fingerprint = sha256(f"{VERSION} {pages.VERSION} {settled}".encode()).hexdigest()

    def can_split(self, name: str, stream: IO[bytes] | None = None) -> bool:
        """Whether the file can be shared as byte ranges, cut anywhere. Without `stream`, by its name."""
        return formats.splits(_opened(stream or io.BytesIO(), name), self.options)

    def check(self, stream: IO[bytes], name: str) -> bool:
        """Whether the file is in a known format. Raises if its start shows that the options do not fit it."""
        known = True
        for file, parse in self._parses(stream, name, 0, None):
            rows = parse.rows()
            known = rows.rejects != [_UNKNOWN]
            if known:
                for fault in self._misfits(rows):
                    raise TroubletagError(f"{name}: {self._printable(_inside(file, fault))}")
                break
        return known

    def read(self, stream: IO[bytes], name: str, start: int = 0, end: int | None = None) -> Iterator[Batch]:
        """The posts whose records begin from byte `start` up to byte `end`."""
        return (chunk() for chunk in self.chunks(stream, name, start, end))

    def chunks(self, stream: IO[bytes], name: str, start: int = 0, end: int | None = None) -> Iterator[Chunk]:
        """As `read`, but a chunk is parsed only when it is called.

        A file always gives the same chunks, so n tasks can share it by each calling every nth.
        """
        for file, parse in self._parses(stream, name, start, end):
            yield Chunk(parse.size, partial(self._batch, file, parse))

    def _parses(
        self, stream: IO[bytes], name: str, start: int, end: int | None
    ) -> Iterator[tuple[File, Parse]]:
        size = stream.seek(0, io.SEEK_END)
        whole = _opened(stream, name)
        if start == end or (start > 0 and not formats.splits(whole, self.options)):
            return  # Of a file that does not split, the first range takes it all.
        if (start, end) != (0, None) and formats.splits(whole, self.options):
            whole = replace(whole, start=start, end=end)
        try:
            for file in Unpacker(size).files(whole):
                if isinstance(file, Reject):
                    yield whole, Parse.of_reject(file)
                else:
                    yield from ((file, parse) for parse in self._plain_parses(file))
        except Unreadable as fault:
            yield whole, _unreadable(fault)

    def _plain_parses(self, file: File) -> Iterator[Parse]:
        name = formats.format_of(file, self.options)
        if name is None:
            yield Parse.of_reject(_UNKNOWN)
            return
        try:
            yield from self._readers[name](file, self.options)
        except Unreadable as fault:
            yield _unreadable(fault)

    def _batch(self, file: File, parse: Parse) -> Batch:
        rows = parse.rows()
        posts, faults = finish(rows, self._folder(file), self.options)
        rejects = rows.rejects + [Reject(rows.position(row), str(faults[row])) for row in sorted(faults)]
        return Batch(posts, [self._located(reject, file) for reject in rejects])

    def _folder(self, file: File) -> str:
        folder = file.path.parent
        # A Maildir moves each message from new/ to cur/, which must not make it another post.
        if folder.name in ("cur", "new") and formats.format_of(file, self.options) == "eml":
            folder = folder.parent
        return without_surrogates(folder.name)

    def _misfits(self, rows: Rows) -> Iterator[str]:
        """The faults that an option mends."""
        if rows.names and (missing := missing_column(rows.names, self.options)):
            yield missing
        for row, fault in finish(rows, "", self.options)[1].items():
            if isinstance(fault, AmbiguousDate):
                yield f"{rows.position(row)}: {fault}"

    def _located(self, reject: Reject, file: File) -> Reject:
        position = self._printable(_inside(file, reject.position) or "file")
        return replace(reject, position=position, reason=self._printable(reject.reason))

    def _printable(self, message: str) -> str:
        """Messages quote the input, which may hold addresses and a terminal's control codes."""
        if not message.isprintable():
            message = "".join(char if char.isprintable() else " " for char in message)
        return mask(message) if self.options.mask else message


def _opened(stream: IO[bytes], name: str) -> File:
    stream.seek(0)
    head = stream.read(limits.HEAD_BYTES)
    stream.seek(0)
    return File(PurePosixPath(name), stream, head)


def _unreadable(fault: Unreadable) -> Parse:
    return Parse.of_reject(Reject("", str(fault), "unreadable"))


def _inside(file: File, position: str) -> str:
    return ", ".join(filter(None, (file.member, position)))
