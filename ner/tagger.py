"""The tagger that users call: split, give tokens their columns, decode spans, and name them."""

from collections.abc import Iterable, Iterator
from importlib.resources import files
from pathlib import Path
from threading import Lock
from typing import Any

import numpy as np
import pyarrow as pa

from ner import storage
from ner.bundle import Bundle
from ner.dictionary.canonical import Catalog
from ner.entity import ENTITIES, ENTITY, Entity
from ner.errors import TroubletagError
from ner.model.decoder import Decoder, Spans
from ner.model.templates import columns_read
from ner.model.weights import Weights
from ner.pipeline import Pipeline
from ner.text.split import Tokens

LONGEST_TEXT = 100_000_000  # Characters.
_GROUP_CHARACTERS = 400_000


class Tagger:
    """Finds entities with a bundle's last CRF. Threads may share one, and take turns."""

    def __init__(self, bundle: Bundle, min_confidence: float = 0.0) -> None:
        if not bundle.sections("crf"):
            raise TroubletagError("the bundle holds no entity model yet; run `troubletag train` on it")
        self.bundle = bundle
        self.min_confidence = min_confidence
        final = Weights.from_section([*bundle.sections("crf").values()][-1])
        self.pipeline = Pipeline(bundle, columns_read(final.templates))
        self.decoder = Decoder(final)
        catalog = bundle.sections("catalog").get("names")
        self._catalog = Catalog.from_section(catalog) if catalog else Catalog([])
        self._lock = Lock()

    def tag(self, texts: Iterable[str | None]) -> list[list[Entity]]:
        """The entities of each text. None has none."""
        if isinstance(texts, str):
            raise TypeError("tag takes a list of texts; for one text, call tag([text])[0]")
        strings = ["" if text is None else text for text in texts]
        found: list[list[Entity]] = [[] for _ in strings]
        for owners, fields in self._find(strings):
            plain = [field.tolist() if isinstance(field, np.ndarray) else field for field in fields]
            for owner, entity in zip(owners.tolist(), map(Entity, *plain), strict=True):
                found[owner].append(entity)
        return found

    def tag_arrow(self, strings: pa.Array | pa.ChunkedArray) -> pa.ListArray:
        """As `tag`, from Arrow strings to an Arrow list of structs for each."""
        texts = strings.cast(pa.large_string()).fill_null("").to_numpy(zero_copy_only=False).tolist()
        owners, entities = [np.empty(0, np.intp)], [pa.array([], ENTITY)]
        for piece_owners, fields in self._find(texts):
            owners.append(piece_owners)
            arrays = [pa.array(field, column.type) for field, column in zip(fields, ENTITY, strict=True)]
            entities.append(pa.StructArray.from_arrays(arrays, fields=list(ENTITY)))
        offsets = np.concatenate(owners).searchsorted(np.arange(len(texts) + 1)).astype(np.int32)
        return pa.ListArray.from_arrays(offsets, pa.concat_arrays(entities), ENTITIES)

    def _find(self, texts: list[str]) -> Iterator[tuple[np.ndarray, list[Any]]]:
        """Piece by piece: the index of each entity's text, and a column for each field of `Entity`."""
        with self._lock:
            for first, group in _groups(texts):
                for tokens, sequences in self.pipeline.run(group):
                    spans = self.decoder.spans(sequences, self.min_confidence)
                    if spans.labels:
                        owners, fields = self._entities(tokens, spans)
                        yield owners + first, fields

    def _entities(self, tokens: Tokens, spans: Spans) -> tuple[np.ndarray, list[Any]]:
        starts, ends = tokens.starts[spans.firsts], tokens.ends[spans.lasts - 1]
        mentions = tokens.slices(starts, ends)
        names, versions = self._catalog.resolve(mentions, spans.labels, tokens.joined, ends.tolist())
        owners = tokens.text_of(starts)
        origins = tokens.text_starts[owners]
        return owners, [
            starts - origins,
            ends - origins,
            mentions,
            spans.labels,
            spans.probabilities,
            names,
            versions,
        ]


def load(uri: str | Path | None = None, *, min_confidence: float = 0.0) -> Tagger:
    """A tagger for the bundle at a path or `s3://` URI, or for the default one."""
    return Tagger(open_bundle(uri), min_confidence)


def open_bundle(uri: str | Path | None) -> Bundle:
    return Bundle.from_bytes(read_bundle(uri))


def read_bundle(uri: str | Path | None) -> bytes:
    return (files("ner") / "default.bundle").read_bytes() if uri is None else storage.read(str(uri))


def _groups(texts: list[str]) -> Iterator[tuple[int, list[str]]]:
    """Runs of texts of a bounded total length, each with the index of its first."""
    first = size = 0
    for index, length in enumerate(map(len, texts)):
        if length > LONGEST_TEXT:
            raise TroubletagError(f"text {index} has {length:,} characters; the limit is {LONGEST_TEXT:,}")
        size += length + 1
        if size >= _GROUP_CHARACTERS:
            yield first, texts[first : index + 1]
            first, size = index + 1, 0
    yield first, texts[first:]
