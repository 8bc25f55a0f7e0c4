import numpy as np
import pytest

from ner.attributes.chunkers import Marks, Opinion
from ner.attributes.piece import Piece
from ner.attributes.rules import Rule
from ner.text.columns import Sequences
from ner.text.split import split
from ner.training.attributes.choosing import candidates, choose
from ner.training.evaluation import Score

TOKENS = split(["a b c d a", "d e"])
PIECE = Piece(TOKENS, Sequences(TOKENS.bounds), np.zeros(7, np.int8))


def opinion(tags, sureness=1.0):
    best = np.array([[tag != "O" for tag in tags], [tag == "I" for tag in tags]], np.float32)
    return Opinion(Marks(*best * np.float32(sureness)), Marks(*best))


def found(rule, **opinions):
    firsts, lasts, confidences = rule.apply(opinions, PIECE)
    return sorted(
        zip(firsts.tolist(), lasts.tolist(), confidences.astype(float).round(2).tolist(), strict=True)
    )


def test_a_union_has_the_values_of_either():
    rule = Rule("union", ("x", "y"))
    assert found(rule, x=opinion("BBIOOOO"), y=opinion("BOOOOOB", 0.6)) == [
        (0, 1, 0.8),
        (1, 3, 0.5),
        (6, 7, 0.3),
    ]


def test_an_intersection_compares_strings_within_a_text():
    rule = Rule("intersection", ("x", "y"))
    assert found(rule, x=opinion("BBIBOOO"), y=opinion("OBOOBBO")) == [(0, 1, 0.5), (4, 5, 0.5)]
    assert found(rule, x=opinion("OOOOOOO"), y=opinion("BOOOOOO")) == []


@pytest.mark.parametrize(("threshold", "count"), [(0.3, 2), (0.6, 1), (0.7, 0)])
def test_a_vote_keeps_what_enough_believe(threshold, count):
    opinions = {"x": opinion("OBIOOOO"), "y": opinion("OBIOOOO"), "z": opinion("OOOOOBI")}
    assert found(Rule("vote", tuple(opinions), threshold), **opinions) == [(1, 3, 0.67), (5, 7, 0.33)][:count]


def test_the_fringe_of_a_value_is_no_value():
    likely = Marks(*np.array([[0.3, 0.9, 0.9, 0.3, 0.3, 0, 0], [0, 0.3, 0.9, 0.3, 0.3, 0, 0]], np.float32))
    assert found(Rule("vote", ("x",), 0.2), x=Opinion(likely, None)) == [(1, 3, 0.9)]


def test_each_preference_gets_its_own_rule():
    scores = {"strict": Score(45, 48, 100), "even": Score(68, 90, 100), "loose": Score(90, 190, 100)}
    assert choose(scores, [scores]) == {"precise": "strict", "balanced": "even", "complete": "loose"}


def test_of_rules_that_score_alike_the_least_extreme_is_chosen():
    scores = dict.fromkeys(candidates(["x", "y"], "best"), Score(9, 9, 9))
    assert choose(scores, [scores])["balanced"] == Rule("vote", ("x", "y"), 0.5)


def test_a_rare_attribute_follows_the_others():
    lucky, common = (
        {"a": Score(2, 4, 4), "b": Score(3, 4, 4)},
        {"a": Score(80, 100, 100), "b": Score(60, 100, 100)},
    )
    assert choose(lucky, [lucky, common])["balanced"] == "a"
