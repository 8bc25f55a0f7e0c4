"""Compressed files and archives, told by their first bytes and unpacked as streams."""

import bz2
import gzip
import lzma
import re
import sys
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import PurePosixPath
from typing import IO, Any

from ner.sources import limits
from ner.sources.file import File, Unreadable, is_damage, pieces_of
from ner.sources.post import Reject

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

Members = Iterator[tuple[str, Iterable[bytes]]]

_SUFFIX = re.compile(r"(?<=.)(\.(gz|gzip|tgz|bz2|xz|zst|zstd|zip|7z|tar))+$", re.IGNORECASE)
_OFFICE = re.compile(r"\.(xlsx|docx|pptx|od[stp]|epub|jar|xpi)", re.IGNORECASE)  # Zip files in name only.
_DAMAGE = (
    EOFError,
    NotImplementedError,
    UnicodeDecodeError,
    OSError,
    zlib.error,
    lzma.LZMAError,
    zstd.ZstdError,
    zipfile.BadZipFile,
    tarfile.TarError,
)
_COMPRESSIONS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh[1-9](1AY&SY|\x17rE8P)": bz2.open,
    rb"\xfd7zXZ\x00": lzma.open,
    rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18": zstd.open,
}


def _zip_members(file: File) -> Members:
    with file.seekable() as stream, zipfile.ZipFile(stream) as archive:
        for member in archive.infolist():
            if member.header_offset < 0:  # Seeking there would look like a failing disk.
                raise zipfile.BadZipFile("bad offset")
            if not member.filename.endswith("/"):
                yield member.filename, _zip_pieces(archive, member)


def _zip_pieces(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> Iterator[bytes]:
    # zipfile puts no bound on how far one read of the other methods expands.
    if member.flag_bits & 1 or member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise Unreadable("it has a password or a rare kind of compression; unpack it first")
    with archive.open(member) as stream:
        yield from pieces_of(stream)


def _tar_members(file: File) -> Members:
    with tarfile.open(fileobj=file.stream, mode="r|", bufsize=tarfile.BLOCKSIZE) as archive:
        for member in archive:
            if member.isfile():
                yield member.name, pieces_of(archive.extractfile(member))
    # tarfile takes a damaged header for the end. Reading on also brings gzip to its checksum.
    if any(piece.strip(b"\0") for piece in file.pieces()):
        raise tarfile.ReadError("bad header")


def _7z_members(file: File) -> Members:
    from ner.sources.sevenzip import members  # py7zr is slow to import.

    with file.seekable() as stream:
        yield from members(stream)


_ARCHIVES: dict[bytes, Callable[[File], Members]] = {
    rb"PK\x03\x04|PK\x05\x06": _zip_members,
    rb"7z\xbc\xaf\x27\x1c": _7z_members,
    rb"(?s).{257}ustar(\x00|  \x00)": _tar_members,
}


class Unpacker:
    """Unpacks one input file, and keeps count of how far it has expanded."""

    def __init__(self, size: int) -> None:
        self._allowance = max(size * limits.MAX_EXPANSION, limits.FREE_EXPANSION_BYTES)

    def files(self, file: File, depth: int = 0) -> Iterator[File | Reject]:
        """The plain files in `file`, or else that file itself. Each must be read before the next."""
        decompress, list_members = _by_magic(_COMPRESSIONS, file), _by_magic(_ARCHIVES, file)
        if not (decompress or list_members) or _OFFICE.fullmatch(file.path.suffix) or is_gzipped_warc(file):
            yield file
        elif depth == limits.MAX_CONTAINERS:
            raise Unreadable(f"it is packed more than {limits.MAX_CONTAINERS} levels deep")
        elif decompress:
            pieces = self._metered(pieces_of(decompress(file.stream)))
            yield from self.files(File.of_pieces(_bare(file.path), pieces, file.member), depth + 1)
        else:
            with _reporting_damage():
                yield from self._members(file, list_members(file), depth + 1)

    def _members(self, archive: File, members: Members, depth: int) -> Iterator[File | Reject]:
        for name, pieces in members:
            inside = PurePosixPath(name.replace("\\", "/").lstrip("/"))
            if inside.name.startswith(".") or "__MACOSX" in inside.parts:
                continue
            folder, member = _bare(archive.path), str(archive.member / inside)
            # posts.zip around posts.csv is only compression; askubuntu.com.7z is a folder.
            if folder.name in (_bare(inside).name, inside.stem):
                folder = folder.parent
            try:
                yield from self.files(File.of_pieces(folder / inside, self._metered(pieces), member), depth)
            except Unreadable as fault:
                yield Reject(member, str(fault), "unreadable")
            if self._allowance < 0:
                return

    def _metered(self, pieces: Iterable[bytes]) -> Iterator[bytes]:
        with _reporting_damage():
            for piece in pieces:
                self._allowance -= len(piece)
                if self._allowance < 0:
                    raise Unreadable(
                        f"it expands to over {limits.MAX_EXPANSION} times its size; unpack it first"
                    )
                yield piece


def is_packed(name: str) -> bool:
    return bool(_SUFFIX.search(name))


def is_container(file: File) -> bool:
    return _by_magic(_COMPRESSIONS | _ARCHIVES, file) is not None


def is_gzipped_warc(file: File) -> bool:
    """It is left packed: each record is a gzip member, so its reader can go on after a damaged one."""
    return file.path.name.lower().endswith(".warc.gz") and file.head.startswith(b"\x1f\x8b")


def _bare(path: PurePosixPath) -> PurePosixPath:
    return path.parent / _SUFFIX.sub("", path.name)


def _by_magic(table: dict[bytes, Any], file: File) -> Any:
    return next((opener for magic, opener in table.items() if re.match(magic, file.head)), None)


@contextmanager
def _reporting_damage() -> Iterator[None]:
    try:
        yield
    except _DAMAGE as error:
        if not is_damage(error):
            raise
        raise Unreadable(f"the packed data is damaged or cut off ({error}); fetch the file again") from None
