"""The steps from entries to a bundle with attribute models, in order."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple
from zlib import crc32

from ner.attributes.chunkers import Opinion
from ner.attributes.conditions import Condition
from ner.attributes.japanese import ENTITY_TEMPLATES, Japanese
from ner.attributes.model import Model, language_of, models_of, with_models
from ner.attributes.rules import Rule
from ner.bundle import Bundle
from ner.errors import TroubletagError
from ner.model.crf import CrfOptions, CrfTrainer
from ner.model.weights import Weights
from ner.training.attributes.choosing import candidates, choose, try_rules
from ner.training.attributes.chunkers import fit_chunker
from ner.training.attributes.entries import Entry, check_labelled
from ner.training.attributes.lessons import FOLDS, Lesson, piece_of
from ner.training.attributes.linear import learn_evidence
from ner.training.evaluation import Score
from ner.training.examples import Example, tags_of

# Given a step's name, a function and items, it calls the function on each and gives the results in order.
Runner = Callable[[str, Callable[[Any], Any], Sequence[Any]], list[Any]]
Key = tuple[str, str]  # A category and an attribute.

_CLASSES = ("class256", "class64", "class1024")
_COPY = "@"
_KANA = re.compile("[ぁ-ヿ]")


@dataclass(frozen=True)
class Options:
    conditions: tuple[str, ...] = ("crf+rich", "svm+rich")
    combine: str = "best"
    language: str = "en"
    match: str = "exact"
    only_with_values: bool = False
    min_entries: int = 10


class Trained(NamedTuple):
    bundle: Bundle
    held_out: dict[Key, tuple[Rule, Score]]  # For the `balanced` rules.


def in_turn(step: str, function: Callable[[Any], Any], items: Sequence[Any]) -> list[Any]:
    """The `Runner` that needs no Spark."""
    return list(map(function, items))


def count_entries(entries: Sequence[Entry]) -> Counter[Key]:
    """How many entries show where a value of each attribute is."""
    counts = Counter({(entry.category, name): 0 for entry in entries for name in entry.values})
    counts.update(
        (entry.category, name) for entry in entries for name in {span.label for span in entry.spans}
    )
    return counts


def check(
    entries: Sequence[Entry], options: Options, entity_entries: Sequence[Entry] = ()
) -> list[Condition]:
    """The conditions, if there is something to train under them."""
    conditions = list(dict.fromkeys(map(Condition.parse, options.conditions)))
    check_labelled(entries)
    if options.min_entries < FOLDS:
        raise TroubletagError(
            f"--min-entries cannot be {options.min_entries}; it takes {FOLDS} to hold some out"
        )
    if max(count_entries(entries).values()) < options.min_entries:
        raise TroubletagError(
            f"no attribute has values in {options.min_entries} entries; label more, or lower --min-entries"
        )
    if options.language != "ja" and 2 * sum(bool(_KANA.search(each.text)) for each in entries) > len(entries):
        raise TroubletagError("most of the texts are Japanese; give --language ja")
    if entity_entries and options.language != "ja":
        raise TroubletagError("--entities is for --language ja; English takes its entities from the bundle")
    if options.language == "ja" and not entity_entries and any(c.features == "entities" for c in conditions):
        raise TroubletagError("entity tags for Japanese need a tagger; give --entities to train one")
    return conditions


def train(
    bundle: Bundle,
    entries: Sequence[Entry],
    options: Options,
    entity_entries: Sequence[Entry] = (),
    run: Runner = in_turn,
) -> Trained:
    conditions = check(entries, options, entity_entries)
    [entities] = run("Fitting the entity CRF", fit_entities, [entity_entries]) if entity_entries else [None]
    rich = any(condition.features == "rich" for condition in conditions)
    bundle, classes = _with_own_classes(bundle) if rich and options.language == "en" else (bundle, [])
    lessons = prepare(bundle, entries, options, classes, entities, run)

    rules = candidates([condition.name for condition in conditions], options.combine)
    keys = [(category, attribute) for category, lesson in lessons.items() for attribute in lesson.attributes]
    tasks = [(key, condition) for key in keys for condition in conditions]
    fitted = run("Fitting chunkers", partial(_fit, lessons), tasks)
    chunkers: dict[Key, dict[str, Weights]] = {key: {} for key in keys}
    opinions: dict[Key, dict[str, Opinion]] = {key: {} for key in keys}
    for (key, condition), (weights, opinion) in zip(tasks, fitted, strict=True):
        chunkers[key][condition.name], opinions[key][condition.name] = weights, opinion

    scores = {key: try_rules(lessons[key[0]], key[1], opinions[key], rules, options.match) for key in keys}
    chosen = {key: choose(scores[key], list(scores.values())) for key in keys}
    models = {
        category: Model(
            options.language,
            options.match,
            classes,
            {name: chosen[category, name] for name in lesson.attributes},
            {name: _used(chunkers[category, name], chosen[category, name]) for name in lesson.attributes},
            lesson.evidence,
            entities,
        )
        for category, lesson in lessons.items()
    }
    bundle = _without_unread_classes(with_models(bundle, models))
    for category, lesson in lessons.items():
        bundle = bundle.with_note(f"attributes of {category}", texts=len(lesson.entries), **vars(options))
    return Trained(
        bundle, {key: (own["balanced"], scores[key][own["balanced"]]) for key, own in chosen.items()}
    )


def fit_entities(entries: Sequence[Entry]) -> Weights:
    """A CRF for Japanese entities, whose classes are the entries' attributes."""
    piece = piece_of(Japanese(None), entries)
    trainer = CrfTrainer(ENTITY_TEMPLATES)
    trainer.add(
        piece.sequences, tags_of([Example(entry.text, entry.spans) for entry in entries], piece.tokens)
    )
    return trainer.fit(CrfOptions(l1=0.1, l2=0.3, iterations=50))


def prepare(
    bundle: Bundle,
    entries: Sequence[Entry],
    options: Options,
    classes: list[str],
    entities: Weights | None,
    run: Runner = in_turn,
) -> dict[str, Lesson]:
    """A lesson for each category that has an attribute with enough entries."""
    attributes: dict[str, list[str]] = {}
    for (category, attribute), count in sorted(count_entries(entries).items()):
        if count >= options.min_entries:
            attributes.setdefault(category, []).append(attribute)
    tasks = [([each for each in entries if each.category == name], own) for name, own in attributes.items()]
    lessons = run("Reading the entries", partial(_lesson, bundle, options, classes, entities), tasks)
    return dict(zip(attributes, lessons, strict=True))


def _lesson(
    bundle: Bundle,
    options: Options,
    classes: list[str],
    entities: Weights | None,
    task: tuple[list[Entry], list[str]],
) -> Lesson:
    entries, attributes = task
    piece = piece_of(language_of(bundle, options.language, classes, entities), entries)
    lesson = Lesson(entries, attributes, piece, classes, options.only_with_values, options.match)
    if any(Condition.parse(name).features == "rich" for name in options.conditions):
        learn_evidence(lesson)
    return lesson


def _fit(lessons: dict[str, Lesson], task: tuple[Key, Condition]) -> tuple[Weights, Opinion]:
    (category, attribute), condition = task
    return fit_chunker(lessons[category], attribute, condition)


def _used(chunkers: dict[str, Weights], rules: dict[str, Rule]) -> dict[str, Weights]:
    return {
        name: each
        for name, each in chunkers.items()
        if any(name in rule.conditions for rule in rules.values())
    }


def _with_own_classes(bundle: Bundle) -> tuple[Bundle, list[str]]:
    """Copy the word classes under names of their own, since `cluster` numbers the bundle's afresh."""
    lexicons = bundle.sections("lexicon")
    copies = {
        f"{name}{_COPY}{crc32(lexicons[name].arrays['codes'].tobytes()):08x}": lexicons[name]
        for name in _CLASSES
        if name in lexicons
    }
    return bundle.with_sections("lexicon", lexicons | copies), list(copies)


def _without_unread_classes(bundle: Bundle) -> Bundle:
    read = {name for model in models_of(bundle).values() for name in model.classes}
    lexicons = bundle.sections("lexicon").items()
    return bundle.with_sections(
        "lexicon", {name: each for name, each in lexicons if _COPY not in name or name in read}
    )
