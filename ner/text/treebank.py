"""Read a Universal Dependencies treebank, such as English EWT."""

import gzip
import zlib
from typing import NamedTuple

from ner import storage
from ner.errors import TroubletagError


class TaggedSentence(NamedTuple):
    text: str
    starts_paragraph: bool
    words: list[str]
    lemmas: list[str]
    tags: list[str]  # Penn's.


def read_treebank(uri: str) -> list[TaggedSentence]:
    """From a CoNLL-U file, plain or gzipped."""
    data = storage.read(uri)
    try:
        data = gzip.decompress(data) if uri.endswith(".gz") else data
    except (EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise TroubletagError(f"{uri} is no whole gzip file ({error}); copy it again") from error
    lines = data.decode("utf-8-sig", "replace").split("\n")
    sentences, text, starts_paragraph = [], "", False
    rows: list[list[str]] = []
    for number, line in enumerate([*lines, ""], 1):
        if line.startswith("#"):
            text = line.removeprefix("# text = ").strip() if line.startswith("# text = ") else text
            starts_paragraph |= line.startswith(("# newpar", "# newdoc"))
        elif line.strip():
            fields = line.split("\t")
            if len(fields) != 10:
                raise TroubletagError(f"{uri}, line {number}: a CoNLL-U row has ten fields with tabs between")
            if fields[0].isdigit():  # Ranges and empty nodes are no tokens.
                rows.append(fields)
        elif rows:
            words, lemmas, tags = ([row[place] for row in rows] for place in (1, 2, 4))
            sentences.append(TaggedSentence(text, starts_paragraph, words, lemmas, tags))
            rows, starts_paragraph = [], False
    return sentences
