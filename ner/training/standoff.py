"""Labels that are stored without their text, as a post's id and offsets, and joined to it again."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from zlib import crc32

from ner import storage
from ner.errors import TroubletagError
from ner.sources import Reader, ReadOptions
from ner.training.examples import Example, Span

_ROW = re.compile(r"[^\t]+\t\d+\t\d+\t[0-9a-f]{8}(\t\d+,\d+,[^\t,]+)*")


def checksum(text: str) -> str:
    return f"{crc32(text.encode()):08x}"


def restore(uri: str, corpus: Sequence[str]) -> list[Example]:
    """Each row of the file has, with tabs between: id, start, end, the text's checksum, and its spans.

    A span is `start,end,LABEL`, counted from the row's own start.
    """
    rows = defaultdict(list)
    for number, line in enumerate(storage.read_text(uri).splitlines(), 1):
        if line and not line.startswith("#"):
            if not _ROW.fullmatch(line):
                raise TroubletagError(
                    f"{uri}, line {number}: expected an id, a start, an end, a checksum and spans, with tabs"
                )
            post, *fields = line.split("\t")
            rows[post].append(fields)
    examples = []
    for post, text in _posts(corpus):
        for start, end, expected, *spans in rows.pop(post, []):
            sentence = text[int(start) : int(end)]
            if checksum(sentence) != expected:
                raise TroubletagError(f"the post {post} differs from the one that was labelled in {uri}")
            triples = (span.split(",") for span in spans)
            examples.append(
                Example(sentence, [Span(int(a), int(b), label) for a, b, label in triples], f"{post}@{start}")
            )
    if rows:
        raise TroubletagError(f"the corpus lacks {len(rows):,} posts that {uri} labels, such as {min(rows)}")
    return examples


def _posts(corpus: Sequence[str]) -> Iterator[tuple[str, str]]:
    reader = Reader(ReadOptions(mask=False))  # Masking would move the offsets.
    for file in (file for pattern in corpus for file in storage.find(pattern)):
        with storage.open(file) as stream:
            for posts, _ in reader.read(stream, file.uri):
                yield from zip(posts["id"].to_pylist(), posts["text"].to_pylist(), strict=True)
