"""Labelled texts: reading them, and turning their spans into a tag for each token."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

import orjson

from ner import storage
from ner.errors import TroubletagError
from ner.text.split import Tokens

_MARK = re.compile(r"\{([A-Z_]+):([^{}\s](?:[^{}]*[^{}\s])?)\}")


class Span(NamedTuple):
    start: int
    end: int
    label: str


class Example(NamedTuple):
    text: str
    spans: list[Span]
    id: str = ""  # What precedes an `@` names the post, for sentences cut from one.


def read_examples(patterns: Iterable[str]) -> list[Example]:
    """From JSON Lines, from `.conll` with a token and its tag a line, or from `.txt` with `{LABEL:marks}`."""
    examples: list[Example] = []
    for file in (file for pattern in patterns for file in storage.find(pattern)):
        try:
            lines = storage.read(file).decode("utf-8-sig").split("\n")
        except UnicodeDecodeError as error:
            raise TroubletagError(f"{file.uri} is not UTF-8 text; save it as that") from error
        suffix = file.uri.rpartition(".")[2].lower()
        examples += {"conll": _from_conll, "txt": _from_marked_text}.get(suffix, _from_json_lines)(
            lines, file.uri
        )
    return examples


def to_json_lines(examples: Iterable[Example]) -> bytes:
    records = (
        {"id": each.id, "text": each.text, "entities": [span._asdict() for span in each.spans]}
        for each in examples
    )
    return b"".join(orjson.dumps(record) + b"\n" for record in records)


def _from_json_lines(lines: list[str], uri: str) -> Iterator[Example]:
    for number, line in enumerate(lines, 1):
        if line.strip():
            try:
                record = orjson.loads(line)
                spans = sorted(Span(each["start"], each["end"], each["label"]) for each in record["entities"])
                yield _checked(Example(record["text"], spans, str(record.get("id", ""))))
            except KeyError as error:
                raise TroubletagError(f"{uri}, line {number}: the field {error} is missing") from error
            except (TypeError, ValueError) as error:
                raise TroubletagError(f"{uri}, line {number}: {error}") from error


def _checked(example: Example) -> Example:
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
    for sentence in sentences:
        sentence[0] = re.sub("^I-", "B-", sentence[0])
    return sentences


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
