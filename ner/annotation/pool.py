"""The sentences to choose among, each with the post around it."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import orjson
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from ner import storage
from ner.errors import TroubletagError
from ner.sources import POST_SCHEMA, Reader
from ner.text.split import split
from ner.training.examples import Span

SCHEMA = pa.schema(POST_SCHEMA.field(name) for name in ("source", "id", "url", "title", "text"))

LONGEST_SENTENCE = 1_000  # Characters. Nobody labels a longer one.
CONTEXT = 2_000  # Characters of the post that are kept on each side.
_SENTENCE_CHARACTERS = 80  # About.


class Sentence(NamedTuple):
    text: str
    origin: str = ""  # The post's id, `@`, and where the sentence starts in it.
    source: str = ""
    url: str = ""
    title: str = ""
    before: str = ""
    after: str = ""
    guesses: Sequence[Span] = ()


class Pool:
    def __init__(self, posts: pa.Table) -> None:
        self._posts = posts
        tokens = split(posts["text"].fill_null("").to_pylist())
        starts, ends = tokens.starts[tokens.bounds[:-1]], tokens.ends[tokens.bounds[1:] - 1]
        fit = ends - starts <= LONGEST_SENTENCE
        self.texts = tokens.slices(starts[fit], ends[fit])
        self._owners = tokens.text_of(starts[fit])
        self._starts = starts[fit] - tokens.text_starts[self._owners]

    def sentence(self, index: int) -> Sentence:
        [row] = self._posts.slice(self._owners[index], 1).to_pylist()
        post = {name: value or "" for name, value in row.items()}
        text, start = self.texts[index], int(self._starts[index])
        before, after = post["text"][:start][-CONTEXT:], post["text"][start + len(text) :][:CONTEXT]
        return Sentence(
            text, f"{post['id']}@{start}", post["source"], post["url"], post["title"], before, after
        )


def post_of(origin: str) -> str:
    return origin.rpartition("@")[0]


def write_posts(posts: pa.Table, path: Path) -> None:
    sink = pa.BufferOutputStream()
    pq.write_table(posts, sink, compression="zstd")
    storage.write(str(path), sink.getvalue().to_pybytes())


def to_json_lines(sentences: Sequence[Sentence]) -> bytes:
    """The model's spans go under `guesses`, so that no reader takes them for labels."""
    records = (each._asdict() | {"guesses": [span._asdict() for span in each.guesses]} for each in sentences)
    return b"".join(orjson.dumps(record) + b"\n" for record in records)


def sample_posts(patterns: Sequence[str], reader: Reader, sentences: int, seed: int) -> pa.Table:
    """Random posts with about this many sentences in all. Memory holds at most twice as many."""
    rng, budget = np.random.default_rng(seed), sentences * _SENTENCE_CHARACTERS
    kept: list[pa.Table] = []
    size = 0
    for posts in _read(patterns, reader):
        kept.append(pa.table(posts.select(SCHEMA.names)).append_column("draw", [rng.random(len(posts))]))
        size += posts["text"].nbytes
        if size > 2 * budget:
            kept, size = [_lowest_draws(kept, budget)], budget
    if not sum(map(len, kept)):
        raise TroubletagError(f"{' '.join(patterns)} holds no posts; `troubletag extract` shows why")
    return _lowest_draws(kept, budget).drop_columns("draw")


def _read(patterns: Sequence[str], reader: Reader) -> Iterator[pa.RecordBatch]:
    for file in dict.fromkeys(file for pattern in patterns for file in storage.find(pattern)):
        with storage.open(file) as stream:
            if reader.check(stream, file.uri):
                yield from (posts for posts, _ in reader.read(stream, file.uri))


def _lowest_draws(tables: list[pa.Table], budget: int) -> pa.Table:
    """What one post counts for is capped, so that a huge one cannot crowd out the rest."""
    posts = pa.concat_tables(tables)
    order = posts["draw"].to_numpy().argsort()
    sizes = pc.binary_length(posts["text"]).fill_null(0).to_numpy().clip(max=max(budget // 100, 10_000))
    return posts.take(order[: sizes[order].cumsum().searchsorted(budget) + 1])
