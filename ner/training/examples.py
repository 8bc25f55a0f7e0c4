"""Labelled texts: reading and writing them, and turning their spans into a tag for each token."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, pairwise, zip_longest
from typing import Any, NamedTuple

import numpy as np
import orjson

from ner import storage
from ner.errors import TroubletagError
from ner.text.split import Tokens, split

_MARK = re.compile(r"\{([A-Z_]+):([^{}\s](?:[^{}]*[^{}\s])?)\}")
_CONLL_ROW = re.compile(r"-DOCSTART-.*|\S+(\s+\S+){0,3}\s+(O|[BI]-[\w-]+)")


class Span(NamedTuple):
    start: int
    end: int
    label: str


class Example(NamedTuple):
    text: str
    spans: list[Span]
    id: str = ""  # What precedes an `@` names the post, for sentences cut from one.

    @property
    def post(self) -> str:
        return self.id.rpartition("@")[0]


def read_examples(patterns: Iterable[str]) -> list[Example]:
    """From JSON Lines (ours or doccano's), CoNLL, or `.txt` with `{LABEL:marks}`."""
    examples: list[Example] = []
    for file in (file for pattern in patterns for file in storage.find(pattern)):
        lines = storage.read_text(file).split("\n")
        suffix = file.uri.rpartition(".")[2].lower()
        first = next(filter(None, map(str.strip, lines)), "")
        if suffix == "conll" or _CONLL_ROW.fullmatch(first):  # CoNLL files go by many names, `.txt` too.
            examples += _from_conll(lines, file.uri)
        else:
            examples += (_from_marked_text if suffix == "txt" else _from_json_lines)(lines, file.uri)
    return examples


def write_examples(examples: Sequence[Example], format: str, notes: Sequence[dict] = ()) -> bytes:
    """In one of the `WRITERS`' formats. `notes` are further fields for each text, which CoNLL cannot hold."""
    if format not in WRITERS:
        raise TroubletagError(f"there is no format {format!r}; give one of {', '.join(WRITERS)}")
    return WRITERS[format](examples, notes)


def to_json_lines(examples: Iterable[Example], notes: Sequence[dict] = ()) -> bytes:
    records = (
        {"id": each.id, "text": each.text, "entities": [span._asdict() for span in each.spans]}
        for each in examples
    )
    return _lines(records, notes)


def _to_doccano(examples: Sequence[Example], notes: Sequence[dict]) -> bytes:
    def record(example: Example) -> dict:
        units = _utf16_offsets(example.text)
        spans = [[units[start], units[end], label] for start, end, label in example.spans]
        return {"id": example.id, "text": example.text, "label": spans}

    return _lines(map(record, examples), notes)


def _to_conll(examples: Sequence[Example], notes: Sequence[dict]) -> bytes:
    """A block for each text, with a token and its IOB2 tag a line."""
    tokens = texts_as_sentences(split([example.text for example in examples]))
    blocks = (
        "".join(f"{word}\t{tag}\n" for word, tag in zip(words, tags, strict=True)) + "\n"
        for words, tags in zip(tokens.sentences(), tags_of(examples, tokens), strict=True)
        if words
    )
    return "".join(blocks).encode()


WRITERS = {"jsonl": to_json_lines, "conll": _to_conll, "doccano": _to_doccano}


def _lines(records: Iterable[dict], notes: Sequence[dict]) -> bytes:
    return b"".join(
        orjson.dumps(record | (note or {})) + b"\n" for record, note in zip_longest(records, notes)
    )


def _utf16_offsets(text: str) -> list[int]:
    """Of each code point, and of the end. doccano counts as browsers do, with two units to an emoji."""
    return list(accumulate((1 + (char > "\uffff") for char in text), initial=0))


def _from_json_lines(lines: list[str], uri: str) -> Iterator[Example]:
    for number, line in enumerate(lines, 1):
        if line.strip():
            try:
                record = orjson.loads(line)
                yield checked(Example(record["text"], sorted(_spans(record)), str(record.get("id", ""))))
            except KeyError as error:
                raise TroubletagError(f"{uri}, line {number}: the field {error} is missing") from error
            except (TypeError, ValueError) as error:
                raise TroubletagError(f"{uri}, line {number}: {error}") from error


def _spans(record: dict[str, Any]) -> Iterator[Span]:
    """Ours, or either kind of doccano's: triples, or objects with `start_offset` and `end_offset`."""
    field = next((name for name in ("entities", "label", "labels") if name in record), "entities")
    units: list[int] = []
    for given in record[field]:
        if isinstance(given, dict) and "start_offset" not in given:
            yield Span(given["start"], given["end"], given["label"])
            continue
        if isinstance(given, dict):
            given = [given["start_offset"], given["end_offset"], given["label"]]
        if not isinstance(given, list) or len(given) != 3:
            raise ValueError(f"{given!r} is no span; give its start, end and label")
        units = units or _utf16_offsets(record["text"])
        start, end = (bisect_left(units, offset) if offset > 0 else offset for offset in given[:2])
        yield Span(start, end, given[2])


def checked(example: Example) -> Example:
    """The example with no white space at the ends of its spans."""
    if not isinstance(example.text, str):
        raise ValueError("`text` must be a string")
    spans, reached = [], 0
    for start, end, label in example.spans:
        covered = example.text[start:end]
        if not reached <= start < end <= len(example.text) or covered.isspace():
            raise ValueError(f"the span {start}:{end} is empty, overlaps another or lies outside its text")
        reached = start + len(covered.rstrip())
        spans.append(Span(end - len(covered.lstrip()), reached, str(label)))
    return example._replace(spans=spans)


def _from_marked_text(lines: list[str], uri: str) -> Iterator[Example]:
    for line in filter(None, map(str.strip, lines)):
        text, *marked = _MARK.split(line)
        spans = []
        for label, name, rest in zip(marked[::3], marked[1::3], marked[2::3], strict=True):
            spans.append(Span(len(text), len(text) + len(name), label))
            text += name + rest
        yield Example(text, spans)


def _from_conll(lines: list[str], uri: str) -> Iterator[Example]:
    rows: list[list[str]] = []
    for number, line in enumerate([*lines, ""], 1):
        fields = line.split()
        if fields and fields[0] != "-DOCSTART-":
            if len(fields) < 2 or not re.fullmatch(r"O|[BI]-.+", fields[-1]):
                raise TroubletagError(f"{uri}, line {number}: expected a token and then O, B-X or I-X")
            rows.append(fields)
        elif rows:
            yield example_of([row[0] for row in rows], [row[-1] for row in rows])
            rows = []


def example_of(words: Sequence[str], tags: Sequence[str]) -> Example:
    """From IOB1 or IOB2 tags: an `I-` that continues nothing starts a span."""
    spans: list[Span] = []
    starts = accumulate((len(word) + 1 for word in words), initial=0)
    for start, word, tag, previous in zip(starts, words, tags, ["O", *tags], strict=False):
        if tag.startswith("I-") and previous[2:] == tag[2:]:
            spans[-1] = spans[-1]._replace(end=start + len(word))
        elif tag != "O":
            spans.append(Span(start, start + len(word), tag[2:]))
    return Example(" ".join(words), spans)


def tags_of(examples: Sequence[Example], tokens: Tokens) -> list[list[str]]:
    """IOB2 for each sentence of `tokens`, which were split from the examples' texts.

    A span takes in every token that it touches, and starts anew where it crosses into another sentence.
    """
    tags = ["O"] * len(tokens.starts)
    for _, span, first, last in _token_ranges(examples, tokens):
        tags[first:last] = [f"{'I' if token > first else 'B'}-{span.label}" for token in range(first, last)]
    sentences = [tags[first:last] for first, last in pairwise(tokens.bounds.tolist())]
    for sentence in filter(None, sentences):
        sentence[0] = re.sub("^I-", "B-", sentence[0])
    return sentences


def texts_as_sentences(tokens: Tokens) -> Tokens:
    """The same tokens, with each text as one sentence."""
    bounds = np.append(tokens.starts.searchsorted(tokens.text_starts), len(tokens.starts))
    return tokens._replace(bounds=bounds.astype(np.int32))


def misaligned(examples: Sequence[Example], tokens: Tokens) -> list[tuple[Example, Span]]:
    """The spans that start or end inside a token, and so cannot be learned exactly."""
    return [
        (examples[index], span)
        for index, span, first, last in _token_ranges(examples, tokens)
        if first == last or tokens.ends[last - 1] - tokens.starts[first] != span.end - span.start
    ]


def _token_ranges(examples: Sequence[Example], tokens: Tokens) -> Iterator[tuple[int, Span, int, int]]:
    spans = [(index, span) for index, example in enumerate(examples) for span in example.spans]
    origins = tokens.text_starts.tolist()
    firsts = tokens.ends.searchsorted([origins[index] + span.start for index, span in spans], "right")
    lasts = tokens.starts.searchsorted([origins[index] + span.end for index, span in spans])
    for (index, span), first, last in zip(spans, firsts.tolist(), lasts.tolist(), strict=True):
        yield index, span, first, last
