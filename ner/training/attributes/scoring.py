"""Compare the values found with the labelled ones."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from ner.attributes.model import models_of
from ner.attributes.value import Value
from ner.errors import TroubletagError
from ner.tagger import Tagger
from ner.training.attributes.entries import Entry
from ner.training.evaluation import Score

Place = tuple[int, int]


def compare(entry: Entry, attribute: str, found: Sequence[Place], match: str) -> Score:
    """`exact` compares sets of strings, and an alias counts.

    `overlap` pairs off spans that share at least half of their union.
    """
    if match == "exact":
        spellings = entry.values.get(attribute, {})
        strings = {spellings.get(entry.text[start:end], entry.text[start:end]) for start, end in found}
        expected = set(spellings.values())
        return Score(len(strings & expected), len(strings), len(expected))
    labelled = [(start, end) for start, end, label in entry.spans if label == attribute]
    unpaired = set(labelled)
    for start, end in found:
        for first, last in sorted(unpaired):
            if 2 * (min(end, last) - max(start, first)) >= max(end, last) - min(start, first):
                unpaired.remove((first, last))
                break
    return Score(len(labelled) - len(unpaired), len(found), len(labelled))


def total(scores: Iterable[Score]) -> Score:
    return Score(*map(sum, zip(Score(0, 0, 0), *scores, strict=True)))


def extract(tagger: Tagger, entries: Sequence[Entry], prefer: str = "balanced") -> list[list[Value]]:
    """Each entry's values, by the model of its category."""
    known, numbers_of = models_of(tagger.bundle), defaultdict(list)
    for number, entry in enumerate(entries):
        if entry.category not in known:
            has = ", ".join(known) or "none"
            raise TroubletagError(
                f"{entry.origin}: the bundle has no category {entry.category!r}; it has {has}"
            )
        numbers_of[entry.category].append(number)
    found: dict[int, list[Value]] = {}
    for category, numbers in numbers_of.items():
        values = tagger.attributes([entries[number].text for number in numbers], category, prefer=prefer)
        found |= zip(numbers, values, strict=True)
    return [found[number] for number in range(len(entries))]


def evaluate(
    tagger: Tagger, entries: Sequence[Entry], prefer: str = "balanced", match: str | None = None
) -> dict[tuple[str, str], tuple[Score, Score]]:
    """By category and attribute: the score on the entries that have a value, as in the paper, and on all."""
    models = models_of(tagger.bundle)
    scores: dict[tuple[str, str], list[Score]] = defaultdict(list)
    for entry, values in zip(entries, extract(tagger, entries, prefer), strict=True):
        model = models[entry.category]
        for attribute in model.rules:
            found = [(value.start, value.end) for value in values if value.attribute == attribute]
            scores[entry.category, attribute].append(compare(entry, attribute, found, match or model.match))
    return {
        key: (total(each for each in own if each.expected), total(own)) for key, own in sorted(scores.items())
    }
