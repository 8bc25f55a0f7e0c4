"""The tagger that users call: split, give tokens their columns, decode spans, and name them."""

from collections.abc import Iterable, Iterator
from importlib.resources import files
from pathlib import Path
from threading import Lock
from typing import TypeVar

import numpy as np
import pyarrow as pa

from ner import storage
from ner.attributes.english import English
from ner.attributes.extractor import Columns, Extractor
from ner.attributes.model import POST, models_of
from ner.attributes.piece import whole_texts
from ner.attributes.value import VALUES, Value
from ner.bundle import Bundle, refusing_damage
from ner.dictionary.canonical import Catalog
from ner.entity import ENTITIES, Entity
from ner.errors import TroubletagError
from ner.model.decoder import Decoder, Spans
from ner.model.templates import columns_read
from ner.model.weights import last_crf
from ner.pipeline import Pipeline
from ner.text.split import Tokens

Record = TypeVar("Record", Entity, Value)

LONGEST_TEXT = 100_000_000  # Characters.
_GROUP_CHARACTERS = 400_000


class Tagger:
    """Finds entities with a bundle's last CRF. Threads may share one, and take turns."""

    def __init__(self, bundle: Bundle, min_confidence: float = 0.0) -> None:
        if not 0 <= min_confidence <= 1:
            raise TroubletagError(f"the least confidence cannot be {min_confidence}; give one from 0 to 1")
        self.bundle = bundle
        self.min_confidence = min_confidence
        final = last_crf(bundle)
        self.pipeline = Pipeline(bundle, columns_read(final.templates))
        self.decoder = Decoder(final)
        catalog = bundle.sections("catalog").get("names")
        self.catalog = Catalog.from_section(catalog) if catalog else Catalog([])
        self._extractors: dict[tuple[str, str], Extractor | None] = {}
        # Never taken inside a generator: an interrupt would leave that one suspended, and holding it.
        self._lock = Lock()

    def tag(self, texts: Iterable[str | None]) -> list[list[Entity]]:
        """The entities of each text. None has none."""
        strings = _listed(texts)
        with self._lock:
            return _records(self._find(strings), Entity, len(strings))

    def tag_arrow(self, strings: pa.Array | pa.ChunkedArray) -> pa.ListArray:
        """As `tag`, from Arrow strings to an Arrow list of structs for each."""
        texts = _unpacked(strings)
        with self._lock:
            return _list_array(self._find(texts), ENTITIES, len(texts))

    def attributes(
        self, texts: Iterable[str | None], category: str = POST, *, prefer: str = "balanced"
    ) -> list[list[Value]]:
        """The attribute values of each text. `prefer` is `precise`, `balanced` or `complete`."""
        strings, extractor = _listed(texts), self.extractor(category, prefer)
        with self._lock:
            return _records(_find_values(strings, extractor), Value, len(strings))

    def tag_arrow_with_attributes(
        self, strings: pa.Array | pa.ChunkedArray, *, prefer: str = "balanced"
    ) -> tuple[pa.ListArray, pa.ListArray]:
        """The entities and the attribute values of posts, in one pass."""
        texts, extractor = _unpacked(strings), self.extractor(POST, prefer)
        with self._lock:
            if extractor and isinstance(extractor.language, English):
                entities, values = self._find_both(texts, extractor, extractor.language)
            else:
                entities, values = list(self._find(texts)), list(_find_values(texts, extractor))
        return _list_array(entities, ENTITIES, len(texts)), _list_array(values, VALUES, len(texts))

    def extractor(self, category: str = POST, prefer: str = "balanced") -> Extractor | None:
        """None for posts, if the bundle has no attribute model for them."""
        if (category, prefer) not in self._extractors:
            with refusing_damage():
                models = models_of(self.bundle)
                model = models.get(category)
                extractor = Extractor(self.bundle, model, prefer) if model else None
            if not extractor and category != POST:
                raise TroubletagError(
                    f"the bundle has no category {category!r}; it has {', '.join(models) or 'none'}"
                )
            self._extractors[category, prefer] = extractor
        return self._extractors[category, prefer]

    def _find(self, texts: list[str]) -> Iterator[Columns]:
        """Piece by piece: the index of each entity's text, and a column for each field of `Entity`."""
        for first, group in _groups(texts):
            for tokens, sequences in self.pipeline.run(group):
                spans = self.decoder.spans(sequences, self.min_confidence)
                if spans.labels:
                    owners, fields = self._entities(tokens, spans)
                    yield owners + first, fields

    def _find_both(
        self, texts: list[str], extractor: Extractor, english: English
    ) -> tuple[list[Columns], list[Columns]]:
        entities, values = [], []
        for first, group in _groups(texts):
            for tokens in whole_texts(english.split(group)):
                sequences = english.pipeline.columns(tokens)
                spans = english.decoder.spans(sequences)
                owners, fields = extractor.values(english.piece_of(tokens, sequences, spans))
                values.append((owners + first, fields))
                owners, fields = self._entities(tokens, spans.at_least(self.min_confidence))
                entities.append((owners + first, fields))
        return entities, values

    def _entities(self, tokens: Tokens, spans: Spans) -> Columns:
        starts, ends = tokens.starts[spans.firsts], tokens.ends[spans.lasts - 1]
        mentions = tokens.slices(starts, ends)
        names, versions = self.catalog.resolve(mentions, spans.labels, tokens.joined, ends.tolist())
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


def _find_values(texts: list[str], extractor: Extractor | None) -> Iterator[Columns]:
    if extractor:
        for first, group in _groups(texts):
            yield from ((owners + first, fields) for owners, fields in extractor.run(group))


def _listed(texts: Iterable[str | None]) -> list[str]:
    if isinstance(texts, str):
        raise TypeError("give a list of texts; for one text, call tag([text])[0]")
    strings = ["" if text is None else text for text in texts]
    for index, text in enumerate(strings):
        if not isinstance(text, str):
            raise TypeError(f"text {index} is of type {type(text).__name__}; give a string, or None")
    return strings


def _unpacked(strings: pa.Array | pa.ChunkedArray) -> list[str]:
    return strings.cast(pa.large_string()).fill_null("").to_numpy(zero_copy_only=False).tolist()


def _records(pieces: Iterable[Columns], record: type[Record], texts: int) -> list[list[Record]]:
    found: list[list[Record]] = [[] for _ in range(texts)]
    for owners, fields in pieces:
        plain = [field.tolist() if isinstance(field, np.ndarray) else field for field in fields]
        for owner, each in zip(owners.tolist(), map(record, *plain), strict=True):
            found[owner].append(each)
    return found


def _list_array(pieces: Iterable[Columns], kind: pa.ListType, texts: int) -> pa.ListArray:
    struct = kind.value_type
    owners, structs = [np.empty(0, np.intp)], [pa.array([], struct)]
    for piece_owners, fields in pieces:
        owners.append(piece_owners)
        arrays = [pa.array(field, column.type) for field, column in zip(fields, struct, strict=True)]
        structs.append(pa.StructArray.from_arrays(arrays, fields=list(struct)))
    offsets = np.concatenate(owners).searchsorted(np.arange(texts + 1)).astype(np.int32)
    return pa.ListArray.from_arrays(offsets, pa.concat_arrays(structs), kind)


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
