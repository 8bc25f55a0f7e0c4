"""The steps that find one category's values, in order."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from ner.attributes.chunkers import Chunkers, Opinion
from ner.attributes.conditions import Condition
from ner.attributes.context import add_context
from ner.attributes.evidence import Evidence
from ner.attributes.model import Model, language_of
from ner.attributes.piece import Piece, whole_texts
from ner.attributes.rules import PREFERENCES, Found
from ner.attributes.signature import signature
from ner.bundle import Bundle
from ner.errors import TroubletagError

Columns = tuple[
    np.ndarray, list[Any]
]  # The index of each value's text, and a column for each field of `Value`.


class Extractor:
    """Not for use by two threads at once."""

    def __init__(self, bundle: Bundle, model: Model, prefer: str = "balanced") -> None:
        if prefer not in PREFERENCES:
            raise TroubletagError(f"{prefer!r} is no preference; choose {', '.join(PREFERENCES)}")
        self.language = language_of(bundle, model.language, model.classes, model.entities)
        self._rules = {attribute: rules[prefer] for attribute, rules in model.rules.items()}
        if not self._rules or not all(
            rule.conditions and 0 <= rule.threshold <= 1 for rule in self._rules.values()
        ):
            raise ValueError("an attribute model lacks a sound rule")
        self._evidence = Evidence(model.evidence) if model.evidence else None
        attributes_of = defaultdict(list)
        for attribute, rule in self._rules.items():
            for name in rule.conditions:
                attributes_of[name].append(attribute)
        self._chunkers = [
            (name, own, Chunkers(Condition.parse(name), [model.chunkers[each][name] for each in own]))
            for name, own in attributes_of.items()
        ]

    def run(self, texts: Sequence[str]) -> Iterator[Columns]:
        for tokens in whole_texts(self.language.split(texts)):
            yield self.values(self.language.piece(tokens))

    def values(self, piece: Piece) -> Columns:
        add_context(piece)
        if self._evidence:
            self._evidence.add_columns(piece)
        opinions: dict[str, dict[str, Opinion]] = defaultdict(dict)
        for name, attributes, chunkers in self._chunkers:
            best = any(self._rules[attribute].kind != "vote" for attribute in attributes)
            for attribute, opinion in zip(attributes, chunkers.opinions(piece, best=best), strict=True):
                opinions[attribute][name] = opinion
        return _columns(
            piece, {name: rule.apply(opinions[name], piece) for name, rule in self._rules.items()}
        )


def _columns(piece: Piece, found: dict[str, Found]) -> Columns:
    firsts, lasts, confidences = map(np.concatenate, zip(*found.values(), strict=True))
    order = np.lexsort((lasts, firsts))
    attributes = np.repeat(np.array(list(found), object), [len(each.firsts) for each in found.values()])
    names = attributes[order].tolist()
    tokens = piece.tokens
    starts, ends = tokens.starts[firsts[order]], tokens.ends[lasts[order] - 1]
    texts, owners = tokens.slices(starts, ends), tokens.text_of(starts)
    signatures = [
        signature(text) if name == "error_message" else None for text, name in zip(texts, names, strict=True)
    ]
    origins = tokens.text_starts[owners]
    return owners, [starts - origins, ends - origins, texts, names, confidences[order], signatures]
