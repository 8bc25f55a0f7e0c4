"""A results folder: what is where, and which run may write to it."""

import re
from collections.abc import Collection
from dataclasses import dataclass, replace
from pathlib import PurePosixPath
from typing import Self

from ner import storage
from ner.errors import TroubletagError
from ner.storage.manifest import Manifest, Unit, fingerprint


@dataclass(frozen=True)
class Results:
    """`version` is that of the manifest as this run last saw it. A later run takes over by changing it."""

    uri: str
    version: str | None = None

    @classmethod
    def open(cls, uri: str) -> tuple[Self, Manifest]:
        """The folder and its manifest, less what that says of parts that have been written since."""
        results, manifest = cls.as_saved(uri)
        versions = {number: part.version for number, part in results.part_files().items()}
        parts = {number: was for number, was in manifest.parts.items() if was.version == versions.get(number)}
        return results, replace(manifest, parts=parts)

    @classmethod
    def as_saved(cls, uri: str) -> tuple[Self, Manifest]:
        results = cls.at(uri)
        file = storage.stat(results.manifest)
        if file is None:
            if storage.walk(results.posts):
                raise TroubletagError(
                    f"{uri} holds posts/ but no _manifest; give a new folder for the output"
                )
            return results, Manifest()
        return replace(results, version=file.version), Manifest.from_bytes(storage.read(file), file.uri)

    @classmethod
    def at(cls, uri: str) -> Self:
        if storage.stat(uri):
            raise TroubletagError(f"{uri} is a file; give a folder for the output")
        return cls(storage.resolve(uri))

    @property
    def manifest(self) -> str:
        return storage.join(self.uri, "_manifest")

    @property
    def posts(self) -> str:
        return storage.join(self.uri, "posts")

    @property
    def staging(self) -> str:
        return storage.join(self.uri, "_staging")

    def part(self, number: int) -> str:
        return storage.join(self.posts, f"part-{number:05}.parquet")

    # The next two are named after what they describe, so no crash or straggler can leave a wrong one in use.

    def rejects(self, unit: Unit) -> str:
        return storage.join(self.uri, "_rejects", f"part-{unit.part:05}-{unit.reading}.jsonl")

    def digest(self, part: storage.File) -> str:
        name = PurePosixPath(part.uri).stem
        return storage.join(self.uri, "_digests", f"{name}-{fingerprint(part.version)}.npz")

    def part_files(self) -> dict[int, storage.File]:
        named = ((re.search(r"/part-(\d+)\.parquet$", file.uri), file) for file in storage.walk(self.posts))
        return {int(name[1]): file for name, file in named if name}

    def save(self, manifest: Manifest) -> Self:
        file = storage.write_if(self.manifest, manifest.to_bytes(), version=self.version)
        return replace(self, version=file.version)

    def replace_part(self, number: int, data: bytes, old: storage.File | None) -> storage.File:
        """Write a part, unless it has changed since `old` or another run has begun."""
        self._check_owner()
        return storage.write_if(self.part(number), data, version=old.version if old else None)

    def sweep(self, keep: Collection[str]) -> None:
        """Delete stale rejects and digests, and the drafts of dead runs."""
        self._check_owner()
        for folder in ("_rejects", "_digests"):
            for file in storage.walk(storage.join(self.uri, folder)):
                if file.uri not in keep:
                    storage.delete(file.uri)
        for file in storage.walk(self.posts):
            if re.search(r"/_[0-9a-f]{32}\.tmp$", file.uri):
                storage.delete(file.uri)

    def _check_owner(self) -> None:
        file = storage.stat(self.manifest)
        if not file or file.version != self.version:
            raise storage.Conflict.at(self.manifest)


def clear_staging(folder: str) -> None:
    # Counts first: each promises that its file's chunks are all there.
    for file in sorted(storage.walk(folder), key=lambda file: not file.uri.endswith("count")):
        storage.delete(file.uri)
