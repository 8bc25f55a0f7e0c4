"""The features of every model, declared once. docs/training.md explains each column."""

from typing import NamedTuple

from ner.model.templates import window


def _around(columns: str, reach: int) -> list[str]:
    return window(columns, -reach, -1) + window(columns, 1, reach)


# No joined templates and a narrow window, so that a token costs three cached rows.
POS = [
    *window("zeroed suffix3 suffix2 shape can_be", -1, 1),
    *window("form lemma prefix1 prefix3 suffix1 suffix4 tail", 0, 0),
]

_DICTIONARIES = "in_application in_platform in_hardware in_vendor"

BASE = window("lower pos lemma capital nonletter", -2, 2)
WITH_DICTIONARIES = [*BASE, *window(_DICTIONARIES, -2, 2)]
WITH_CONTEXT = [*WITH_DICTIONARIES, *window("context", -2, 2)]
# POS tags, lemmas and word bigrams add nothing to these on held-out sentences, and cost a third of the speed.
FULL = [
    *window("lower shape class64 class256 prior", -2, 2),
    *window(f"capital nonletter long_shape class1024 english usage touches in_any {_DICTIONARIES}", -1, 1),
    *window("form zeroed head tail prefix2 prefix3 prefix4 suffix2 suffix3 suffix4", 0, 0),
    *window("form_prior head_prior typo_prior", 0, 0),
    *window("context_hint", -1, 1),
    *window("context_guess context_level", 0, 0),
    "in_any[0]&shape[0]",
    "in_any[0]&lower[-1]",
    "in_any[0]&lower[1]",
    "usage[0]&lower[-1]",
    "usage[0]&lower[1]",
    "usage[0]&context_hint[0]",
]

# A context-only CRF sees nothing that gives the token itself away.
BLIND = window("pos capital nonletter", -2, 2)
CONTEXT_ONLY = [*BLIND, *_around("lower lemma", 2)]
WIDE_CONTEXT_ONLY = ["shape[0]", *_around("lower shape class64 class256 class1024", 2)]


class FeatureSet(NamedTuple):
    final: list[str]
    context_only: list[str] | None = None
    made_up_names: bool = False  # Whether it also trains on copies in which a name is made up.


FEATURE_SETS = {
    "base": FeatureSet(BASE),
    "dictionaries": FeatureSet(WITH_DICTIONARIES),
    "context": FeatureSet(WITH_CONTEXT, CONTEXT_ONLY),
    "full": FeatureSet(FULL, WIDE_CONTEXT_ONLY, made_up_names=True),
}
