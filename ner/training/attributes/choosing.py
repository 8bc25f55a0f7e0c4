"""Choose each attribute's rule for each preference, by its score on held-out entries."""

from collections.abc import Mapping, Sequence
from itertools import combinations

import numpy as np

from ner.attributes.chunkers import Opinion
from ner.attributes.rules import PREFERENCES, Rule
from ner.training.attributes.lessons import FOLDS, Lesson
from ner.training.attributes.scoring import total
from ner.training.evaluation import Score

# From the middle outwards: of rules that score alike the first is chosen, and an extreme one is a risk.
_THRESHOLDS = sorted((step / 20 for step in range(2, 17)), key=lambda threshold: abs(threshold - 0.5))
# Each attribute's score is blended with that of all, as if they gave it this many more values.
# Otherwise the rule of an attribute with few examples would be chosen by luck.
_BORROWED_VALUES = 200


def candidates(conditions: Sequence[str], combine: str) -> list[Rule]:
    everyone = tuple(conditions)
    if combine in ("union", "intersection"):
        return [Rule(combine, everyone)]
    pairs = list(combinations(conditions, 2)) if combine == "best" else []
    alone = [(name,) for name in conditions] if combine == "best" else []
    voters = dict.fromkeys([everyone, *pairs, *alone])
    votes = [Rule("vote", each, threshold) for each in voters for threshold in _THRESHOLDS]
    return [*votes, *(Rule(kind, pair) for pair in pairs for kind in ("union", "intersection"))]


def try_rules(
    lesson: Lesson, attribute: str, opinions: Mapping[str, Opinion], rules: Sequence[Rule], match: str
) -> dict[Rule, Score]:
    held = lesson.teaching(attribute) & np.isin(lesson.folds % FOLDS, lesson.held_out_folds)
    return {rule: lesson.score(attribute, rule.apply(opinions, lesson.piece), held, match) for rule in rules}


def choose(own: Mapping[Rule, Score], everyone: Sequence[Mapping[Rule, Score]]) -> dict[str, Rule]:
    """By preference, from the scores of one attribute and those of all."""
    rules = list(own)
    pooled = np.array([total(scores[rule] for scores in everyone) for rule in rules])
    share = min(_BORROWED_VALUES / max(pooled[0, 2], 1), 1)
    right, found, expected = (np.array(list(own.values())) + share * pooled).T
    return {
        preference: rules[np.argmax(right / np.maximum(found + beta**2 * expected, 1))]
        for preference, beta in PREFERENCES.items()
    }
