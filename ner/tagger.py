"""The pipeline's steps, in order, and the tagger that users call."""

from collections.abc import Iterable, Iterator, Sequence
from importlib.resources import files
from pathlib import Path
from threading import Lock

import numpy as np
import pyarrow as pa

from ner import storage
from ner.bundle import Bundle
from ner.dictionary.matching import MATCHES, Matcher
from ner.entity import ENTITIES, ENTITY, Entity
from ner.errors import TroubletagError
from ner.model.decoder import Decoder
from ner.model.weights import Weights
from ner.text import TOKENIZER_VERSION
from ner.text.columns import Sequences, Table
from ner.text.lexicon import Lexicon
from ner.text.spacing import SPACING, spacing_ids
from ner.text.split import Tokens, split
from ner.text.vocabulary import Vocabulary

# Each step passes over a piece of this many tokens, whose arrays stay in the processor's cache meanwhile.
PIECE_TOKENS = 8_192
_GROUP_CHARACTERS = 400_000
LONGEST_TEXT = 100_000_000  # Characters.


class Pipeline:
    """Gives tokens the columns of every part that a bundle holds. Not for use by two threads at once."""

    def __init__(self, bundle: Bundle) -> None:
        if bundle.meta.get("tokenizer", TOKENIZER_VERSION) != TOKENIZER_VERSION:
            raise TroubletagError(
                f"the bundle needs tokenizer {bundle.meta['tokenizer']}; upgrade troubletag"
            )
        lexicons = {name: Lexicon.from_section(each) for name, each in bundle.sections("lexicon").items()}
        self._vocabulary = Vocabulary(lexicons)
        self._matchers = [Matcher(each) for each in bundle.sections("dictionary").values()]
        self._pos_taggers = _decoders(bundle, "pos")
        self._crfs = _decoders(bundle, "crf")

    def columns(self, tokens: Tokens) -> Sequences:
        """They hold until the next call."""
        words, word_ids = self._vocabulary.table, self._vocabulary.ids_of(tokens)
        sequences = Sequences(tokens.bounds, {words: word_ids, SPACING: spacing_ids(tokens)})
        for tags, tagger in self._pos_taggers:
            sequences.ids[tags] = tagger.greedy_path(sequences) + 1
        for matcher in self._matchers:
            sequences.ids[MATCHES] = matcher.match(tokens.bounds, word_ids, words)
        for tags, crf in self._crfs:
            sequences.ids[tags] = crf.best_path(sequences) + 1
        return sequences

    def run(self, texts: Sequence[str]) -> Iterator[tuple[Tokens, Sequences]]:
        for tokens in split(texts).pieces(PIECE_TOKENS):
            yield tokens, self.columns(tokens)


class Tagger:
    """Finds entities with a bundle's last CRF. Threads may share one, and take turns."""

    def __init__(self, bundle: Bundle, min_confidence: float = 0.0) -> None:
        if not bundle.sections("crf"):
            raise TroubletagError("the bundle holds no entity model yet; run `troubletag train` on it")
        self.bundle = bundle
        self.min_confidence = min_confidence
        *earlier, (_, last) = bundle.sections("crf").items()
        self._pipeline = Pipeline(bundle.with_sections("crf", dict(earlier)))
        self._decoder = Decoder(Weights.from_section(last))
        self._lock = Lock()

    def tag(self, texts: Iterable[str | None]) -> list[list[Entity]]:
        """The entities of each text. None has none."""
        if isinstance(texts, str):
            raise TypeError("tag takes a list of texts; for one text, call tag([text])[0]")
        texts = ["" if text is None else text for text in texts]
        found: list[list[Entity]] = [[] for _ in texts]
        for owners, fields in self._find(texts):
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

    def _find(self, texts: list[str]) -> Iterator[tuple[np.ndarray, list]]:
        """Piece by piece: the index of each entity's text, and a column for each field of `Entity`."""
        with self._lock:
            for first, group in _groups(texts):
                for tokens, sequences in self._pipeline.run(group):
                    spans = self._decoder.spans(sequences)
                    if not spans.labels:
                        continue
                    starts, ends = tokens.starts[spans.firsts], tokens.ends[spans.lasts - 1]
                    mentions = [
                        tokens.joined[a:b] for a, b in zip(starts.tolist(), ends.tolist(), strict=True)
                    ]
                    owners = tokens.text_of(starts)
                    origins = tokens.text_starts[owners]
                    yield (
                        owners + first,
                        [
                            starts - origins,
                            ends - origins,
                            mentions,
                            spans.labels,
                            spans.probabilities,
                            mentions,
                            [None] * len(mentions),
                        ],
                    )


def load(uri: str | Path | None = None, *, min_confidence: float = 0.0) -> Tagger:
    """A tagger for the bundle at a path or `s3://` URI, or for the default one."""
    return Tagger(Bundle.from_bytes(read_bundle(uri)), min_confidence)


def read_bundle(uri: str | Path | None) -> bytes:
    return (files("ner") / "default.bundle").read_bytes() if uri is None else storage.read(str(uri))


def _decoders(bundle: Bundle, kind: str) -> list[tuple[Table, Decoder]]:
    """Each model's tags become a column with the model's name."""
    decoders = {name: Decoder(Weights.from_section(each)) for name, each in bundle.sections(kind).items()}
    return [(Table.of({name: decoder.labels}), decoder) for name, decoder in decoders.items()]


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
