"""The model file: named arrays, and JSON that says what they are and how they were made.

troubletag-bundle <format version> <SHA-256 of the rest>\\n
<a NumPy .npz archive, without pickles; its array `meta` holds the JSON>
"""

import hashlib
import io
import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ner.errors import TroubletagError

FORMAT_VERSION = 1
_MAGIC = b"troubletag-bundle"
_ID_LENGTH = 16


@contextmanager
def refusing_damage() -> Iterator[None]:
    """Around code that takes a bundle apart. A checksum only shows that the bytes are those once written."""
    try:
        yield
    except (TroubletagError, MemoryError):
        raise
    except Exception as error:  # zipfile and NumPy alone raise ten kinds.
        raise TroubletagError(f"the bundle is damaged ({error!r:.200}); build it again") from error


class Section(NamedTuple):
    """One part of a model, such as a CRF or a lexicon."""

    meta: dict[str, Any]
    arrays: dict[str, np.ndarray]

    def array(
        self, name: str, kind: type, *shape: int, within: tuple[float, float] | None = None
    ) -> np.ndarray:
        """One that is safe to give to a kernel, which checks no bounds. Without `shape`, of any length."""
        array = self.arrays[name]
        if array.dtype != kind or array.shape != (shape or (array.size,)):
            raise ValueError(f"the array {name} has the wrong type or shape")
        if within and array.size and not within[0] <= array.min() <= array.max() <= within[1]:
            raise ValueError(f"the array {name} holds a number out of range")
        return array


@dataclass(frozen=True, eq=False)
class Bundle:
    meta: dict[str, Any] = field(default_factory=dict)
    arrays: dict[str, np.ndarray] = field(default_factory=dict)

    @cached_property
    def id(self) -> str:
        """The start of the checksum. Each result row names the bundle that tagged it by this."""
        return self.to_bytes().split(maxsplit=3)[2][:_ID_LENGTH].decode()

    @refusing_damage()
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
        with refusing_damage():
            arrays = dict(np.load(io.BytesIO(body), allow_pickle=False))
            bundle = cls(dict(unpack_json(arrays.pop("meta"))), arrays)
        vars(bundle)["id"] = checksum[:_ID_LENGTH].decode()
        return bundle

    def _arrays_under(self, prefix: str) -> dict[str, np.ndarray]:
        return {path[len(prefix) :]: array for path, array in self.arrays.items() if path.startswith(prefix)}


def pack_json(value: Any) -> np.ndarray:
    """JSON as an array, for what is too long to parse each time that a bundle opens."""
    return np.frombuffer(json.dumps(value, separators=(",", ":")).encode(), np.uint8)


def unpack_json(array: np.ndarray) -> Any:
    return json.loads(array.tobytes())


def strings(values: Any) -> list[str]:
    """JSON that has to be a list of strings."""
    if not isinstance(values, list) or not set(map(type, values)) <= {str}:
        raise ValueError("a list of strings holds something else")
    return values


def _checksum(body: bytes) -> bytes:
    return hashlib.sha256(body).hexdigest().encode()
