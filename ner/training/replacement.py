"""Copies of labelled sentences with made-up names in them, so that a model has to learn from context."""

import random
import re
from collections import Counter
from collections.abc import Mapping, Sequence

from ner.training.examples import Example, Span

_FAMILIAR = 30  # Mentions. Rarer names already look new when their own fold is left out of the priors.
# Real text is full of unlisted applications, but its platforms, hardware and vendors are nearly all listed.
_SHARE_OF_APPLICATIONS = 0.2

_ONSETS = [
    *"bcdfghjklmnprstvwxyz",
    "br",
    "ch",
    "cl",
    "dr",
    "fl",
    "gr",
    "kr",
    "pl",
    "qu",
    "sh",
    "sk",
    "st",
    "tr",
]
_VOWELS = [*"aaeeiioouy", "ai", "ea", "io", "oo"]
_CODAS = [*"bcdfgklmnprstxz", "nt", "st", "ck", "nd", *[""] * 9]
_WORD = re.compile(r"[^\W\d_]{3,}")


def familiar_words(examples: Sequence[Example]) -> set[str]:
    """The words that many entities start with."""
    words = (
        _WORD.search(example.text, start, end) for example in examples for start, end, _ in example.spans
    )
    return {
        word
        for word, count in Counter(each[0].lower() for each in words if each).items()
        if count >= _FAMILIAR
    }


def with_made_up_names(examples: Sequence[Example], familiar: set[str]) -> list[Example]:
    """A copy for each familiar name, with a new word in place of its first. Its case and version stay."""
    rng, copies = random.Random(0), []
    for example in examples:
        for name, label in dict.fromkeys(
            (example.text[start:end], label) for start, end, label in example.spans
        ):
            word = _WORD.search(name)
            if (
                word
                and word[0].lower() in familiar
                and (label != "APPLICATION" or rng.random() < _SHARE_OF_APPLICATIONS)
            ):
                new = name.replace(word[0], cased_like(word[0], _made_up_word(rng)), 1)
                copies.append(renamed(example, {name: new}))
    return copies


def renamed(example: Example, names: Mapping[str, str]) -> Example:
    """A copy in which the entities with these texts have new ones."""
    text, spans, reached = "", [], 0
    for start, end, label in example.spans:
        text += example.text[reached:start]
        name = names.get(example.text[start:end], example.text[start:end])
        spans.append(Span(len(text), len(text) + len(name), label))
        text, reached = text + name, end
    return example._replace(text=text + example.text[reached:], spans=spans)


def cased_like(model: str, word: str) -> str:
    return word if model.islower() else word.upper() if model.isupper() else word.capitalize()


def _made_up_word(rng: random.Random) -> str:
    syllables = (rng.choice(_ONSETS) + rng.choice(_VOWELS) for _ in range(rng.choice([2, 2, 2, 3])))
    return "".join(syllables) + rng.choice(_CODAS)
