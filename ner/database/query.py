"""A query as weighted index terms: its words, the entities in it, and the errors that it quotes."""

import re
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

from ner.attributes.signature import signature
from ner.database.records import Name
from ner.database.terms import chunk_terms, error_term, name_terms, terms_of
from ner.entity import LABELS
from ner.errors import TroubletagError

if TYPE_CHECKING:
    from ner.tagger import Tagger

LONGEST_QUERY = 10_000  # Characters.

# What a term counts for, against a plain word.
INCIDENTAL = 0.15
NAME = 0.4
VERSION = 0.6
ERROR = 2.0

# Paths, addresses and the like differ between two sightings of one error.
_INCIDENTAL = re.compile(r"<(?:path|url|email|id|time|address)>")
_QUOTED = re.compile(r'["“]([^"“”\n]+)["”]')


class Query(NamedTuple):
    """`pairs` are the neighbouring words. `problem` is the terms of the words that are not part of a name."""

    weights: dict[str, float]
    pairs: list[tuple[str, str]]
    names: list[Name]
    problem: set[str]


def parse(text: str, tagger: "Tagger") -> Query:
    if len(text) > LONGEST_QUERY:
        raise TroubletagError(f"the query has {len(text):,} characters; the limit is {LONGEST_QUERY:,}")
    weights: dict[str, float] = {}
    plain = []
    for chunk in text.split():
        incidental = not chunk.isalpha() and _INCIDENTAL.search(signature(chunk))
        for term in chunk_terms(chunk).split():
            weights[term] = max(weights.get(term, 0), INCIDENTAL if incidental else 1)
            plain.append(term)

    mentions = _mentions(text, tagger)
    names, problem = [*dict.fromkeys(mentions.values())], {*plain}.difference(*map(terms_of, mentions))
    for name in names:
        key, *versions = name_terms(name.name, name.version).split()
        weights |= {key: NAME} | {version: VERSION / len(versions) for version in versions}

    for message in (text, *text.splitlines(), *_QUOTED.findall(text)):
        if len(terms_of(message)) > 1:
            weights[error_term(signature(message))] = ERROR
    return Query(weights, [*dict.fromkeys(pairwise(plain))], names, problem)


def readings(mention: str, tagger: "Tagger") -> list[Name]:
    """What the catalog makes of a name that stands alone, under each label."""
    count = len(LABELS)
    names, versions = tagger.catalog.resolve([mention] * count, [*LABELS], "", [0] * count)
    return [*map(Name, LABELS, names, versions)]


def _mentions(text: str, tagger: "Tagger") -> dict[str, Name]:
    """A query gives the model little context, so the catalog also gets to look for releases like `jammy`."""
    [entities] = tagger.tag([text])
    names = {entity.text: Name(entity.label, entity.name, entity.version) for entity in entities}
    for word in re.finditer(r"\b[^\W\d]\w{2,30}\b", text):
        if not any(entity.start <= word.start() < entity.end for entity in entities):
            for release in (name for name in readings(word[0], tagger) if name.version):
                names.setdefault(word[0], release)
    return names
