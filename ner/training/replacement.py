"""Copies of labelled sentences with made-up names in them, so that a model has to learn from context."""

import random
import re
from collections import Counter
from collections.abc import Mapping, Sequence

from ner.training.examples import Example, Span

_FAMILIAR = 30  # Mentions. Rarer names already look new when their own fold is left out of the priors.
# For each mention. Real text is full of unlisted applications, but its other names are nearly all listed.
_COPIES, _COPIES_OF_AN_APPLICATION = 2.0, 0.6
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
    """Copies for each familiar name, with a new word in place of its first. Its case and version stay."""
    rng, copies = random.Random(0), []
    real_words = sorted({word.lower() for example in examples for word in _WORD.findall(example.text)})
    for example in examples:
        names = dict.fromkeys((example.text[start:end], label) for start, end, label in example.spans)
        for name, label in names:
            word = _WORD.search(name)
            if word and word[0].lower() in familiar:
                count = _COPIES_OF_AN_APPLICATION if label == "APPLICATION" else _COPIES
                for _ in range(int(count + rng.random())):
                    made_up = cased_like(word[0], _spliced(real_words, rng))
                    copies.append(renamed(example, {name: name.replace(word[0], made_up, 1)}))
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


def _spliced(words: Sequence[str], rng: random.Random) -> str:
    """One word's start and another's end, so that no prefix or suffix marks a name as made up."""
    first, second = rng.choices(words, k=2)
    return first[: rng.randint(3, 4)] + second[-rng.randint(3, 4) :]
