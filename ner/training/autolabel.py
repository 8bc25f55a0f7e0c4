"""Label sentences by dictionary, as training data for the context-only CRF."""

import re
from collections.abc import Sequence

from ner.dictionary.matching import LISTED, MARKS_OF_ID, MATCHES, WELL_KNOWN
from ner.entity import LABELS
from ner.pipeline import Pipeline
from ner.text.split import presplit

_STARTS = ("B" + WELL_KNOWN, "B" + LISTED)
_VERSION = re.compile(r"v?\d+(\.[\dx]+)*")


def autolabel(pipeline: Pipeline, sentences: Sequence[Sequence[str]]) -> list[list[str]]:
    """IOB2 tags for each sentence's tokens."""
    sequences = pipeline.columns(presplit(sentences))
    marks = sequences.per_sequence([MARKS_OF_ID[match - 1] for match in sequences.ids[MATCHES].tolist()])
    return [_tags(words, sentence) for words, sentence in zip(sentences, marks, strict=True)]


def _tags(words: Sequence[str], marks: list[tuple[str, ...]]) -> list[str]:
    """Classes take their matches in the order of `LABELS`. Ambiguous names are left out."""
    tags = ["O"] * len(words)
    for place, label in enumerate(LABELS):
        for start in [token for token, mark in enumerate(marks) if mark[place] in _STARTS]:
            end = start + 1
            while end < len(words) and marks[end][place].startswith("I"):
                end += 1
            if end < len(words) and label != "VENDOR" and tags[end] == "O" and _VERSION.fullmatch(words[end]):
                end += 1  # A version that follows a name belongs to it.
            if set(tags[start:end]) == {"O"}:
                tags[start:end] = [f"B-{label}", *[f"I-{label}"] * (end - start - 1)]
    return tags
