"""The conditions that a chunker is trained under, and the features that each gives it."""

from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple, Self

from ner.errors import TroubletagError
from ner.model.templates import window

_WORDS: dict[str, tuple[str, str | int | bool]] = {
    "crf": ("learner", "crf"),
    "svm": ("learner", "svm"),
    "iob2": ("scheme", "iob2"),
    "ioe2": ("scheme", "ioe2"),
    "window2": ("reach", 2),
    "window3": ("reach", 3),
    "characters": ("features", "characters"),
    "entities": ("features", "entities"),
    "rich": ("features", "rich"),
    "no-asides": ("asides", False),
}


class Condition(NamedTuple):
    name: str
    learner: str = "crf"
    scheme: str = "iob2"
    reach: int = 2
    features: str = "characters"
    asides: bool = True

    @classmethod
    def parse(cls, name: str) -> Self:
        """From words with `+` between them, such as `svm+ioe2+window3`."""
        words = [word.strip() for word in name.lower().split("+")]
        chosen: dict = dict(_WORDS[word] for word in words if word in _WORDS)
        if len(chosen) < len(words):
            raise TroubletagError(
                f"{name!r} is no condition; join with + at most one each of crf or svm, iob2 or ioe2, "
                "window2 or window3, characters or entities or rich, and no-asides"
            )
        return cls("+".join(words), **chosen)

    def templates(self, attribute: int, classes: Sequence[str]) -> list[str]:
        """For the attribute with this number. `classes` are the columns of word classes, coarsest first."""
        columns = "lower pos " + ("script" if self.features == "characters" else "entity")
        plain = window(columns, -self.reach, self.reach)
        rich = _rich(attribute, classes, self.reach) if self.features == "rich" else []
        if self.learner == "svm":  # A degree-2 kernel is a linear one over every pair of features.
            return [*plain, *map("&".join, combinations(plain, 2)), *rich]
        offsets = range(-1, 1) if rich else range(-self.reach, self.reach)
        return [*plain, *(f"{c}[{at}]&{c}[{at + 1}]" for c in columns.split()[:2] for at in offsets), *rich]


def _rich(attribute: int, classes: Sequence[str], reach: int) -> list[str]:
    return [
        *window(" ".join(classes[:1]), -reach, reach),
        *window(" ".join([*classes[1:], "shape", "enclosure", f"evidence{attribute}"]), -1, 1),
        *window("suffix1 suffix2 suffix3 script place sentence repeat", 0, 0),
        *window("clause_first clause_before verb_before verb_after", 0, 0),
        *window("name_before name_last name_after list_before list_after list_after2", 0, 0),
        *window(f"standing{attribute}", 0, 0),
        "place[0]&pos[0]",
        "name_last[0]&entity[0]",
        "list_after[0]&list_after2[0]",
        "enclosure[0]&sentence[0]&pos[0]",
    ]
