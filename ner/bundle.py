"""The model file: named arrays, and JSON that says what they are and how they were made.

troubletag-bundle <format version> <SHA-256 of the rest>\\n
<a NumPy .npz archive, without pickles; its array `meta` holds the JSON>
"""

import hashlib
import io
import json
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple
from zipfile import BadZipFile

import numpy as np

from ner.errors import TroubletagError

FORMAT_VERSION = 1
_MAGIC = b"troubletag-bundle"
_ID_LENGTH = 16


class Section(NamedTuple):
    """One part of a model, such as a CRF or a lexicon."""

    meta: dict[str, Any]
    arrays: dict[str, np.ndarray]


@dataclass(frozen=True, eq=False)
class Bundle:
    meta: dict[str, Any] = field(default_factory=dict)
    arrays: dict[str, np.ndarray] = field(default_factory=dict)

    @cached_property
    def id(self) -> str:
        """The start of the checksum. Each result row names the bundle that tagged it by this."""
        return self.to_bytes().split(maxsplit=3)[2][:_ID_LENGTH].decode()

    def sections(self, kind: str) -> dict[str, Section]:
        """The sections of one kind, by name, in the order in which they were stored."""
        return {
            name: Section(meta, self._arrays_under(f"{kind}/{name}/"))
            for name, meta in self.meta.get("sections", {}).get(kind, {}).items()
        }

    def with_sections(self, kind: str, sections: Mapping[str, Section]) -> "Bundle":
        """A copy in which these are the only sections of their kind."""
        arrays = {path: array for path, array in self.arrays.items() if not path.startswith(f"{kind}/")}
        for name, section in sections.items():
            arrays |= {f"{kind}/{name}/{key}": array for key, array in section.arrays.items()}
        described = {name: section.meta for name, section in sections.items()}
        return Bundle(self.meta | {"sections": self.meta.get("sections", {}) | {kind: described}}, arrays)

    def with_note(self, part: str, **facts: Any) -> "Bundle":
        """A copy that records how one of its parts was made."""
        return replace(self, meta=self.meta | {"made": self.meta.get("made", {}) | {part: facts}})

    def to_bytes(self) -> bytes:
        archive = io.BytesIO()
        arrays: dict[str, Any] = {"meta": pack_json(self.meta), **self.arrays}
        np.savez_compressed(archive, **arrays)
        body = archive.getvalue()
        return b"%s %d %s\n%s" % (_MAGIC, FORMAT_VERSION, _checksum(body), body)

    @classmethod
    def from_bytes(cls, data: bytes) -> "Bundle":
        header, _, body = data.partition(b"\n")
        magic, version, checksum = (*header.split(b" ", 2), b"", b"")[:3]
        if magic != _MAGIC or not version.isdigit():
            raise TroubletagError("the model is not a bundle; give a file that `troubletag train` wrote")
        if version != b"%d" % FORMAT_VERSION:
            raise TroubletagError(
                f"the bundle has format {version.decode()}, and this release reads {FORMAT_VERSION}; "
                "upgrade troubletag"
            )
        if checksum != _checksum(body):
            raise TroubletagError("the bundle is damaged: its checksum does not match; copy it again")
        try:
            arrays = dict(np.load(io.BytesIO(body), allow_pickle=False))
            bundle = cls(unpack_json(arrays.pop("meta")), arrays)
        except (BadZipFile, EOFError, KeyError, ValueError) as error:
            raise TroubletagError(f"the bundle is damaged ({error}); build it again") from error
        vars(bundle)["id"] = checksum[:_ID_LENGTH].decode()
        return bundle

    def _arrays_under(self, prefix: str) -> dict[str, np.ndarray]:
        return {path[len(prefix) :]: array for path, array in self.arrays.items() if path.startswith(prefix)}


def pack_json(value: Any) -> np.ndarray:
    """JSON as an array, for what is too long to parse each time that a bundle opens."""
    return np.frombuffer(json.dumps(value, separators=(",", ":")).encode(), np.uint8)


def unpack_json(array: np.ndarray) -> Any:
    return json.loads(array.tobytes())


def _checksum(body: bytes) -> bytes:
    return hashlib.sha256(body).hexdigest().encode()
