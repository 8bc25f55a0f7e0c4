"""The paper's experiment: pairs of conditions, each alone, as a union and as an intersection."""

from collections.abc import Mapping, Sequence

import pandas as pd

from ner.attributes.conditions import Condition
from ner.attributes.model import Model, with_models
from ner.attributes.rules import Rule
from ner.bundle import Bundle
from ner.tagger import Tagger
from ner.training.attributes.chunkers import fit_chunker
from ner.training.attributes.entries import Entry
from ner.training.attributes.scoring import evaluate, total
from ner.training.attributes.train import Options, fit_entities, prepare


def compare_pairs(
    bundle: Bundle,
    pairs: Mapping[str, tuple[str, str]],
    training: Sequence[Entry],
    test: Sequence[Entry],
    *,
    language: str = "en",
    entity_entries: Sequence[Entry] = (),
) -> pd.DataFrame:
    """Micro precision, recall and F under the paper's protocol, with a row for each named pair."""
    names = tuple(dict.fromkeys(name for pair in pairs.values() for name in pair))
    entities = fit_entities(entity_entries) if entity_entries else None
    lessons = prepare(
        bundle, training, Options(names, language=language, only_with_values=True), [], entities
    )
    chunkers = {
        category: {
            attribute: {
                name: fit_chunker(lesson, attribute, Condition.parse(name), hold_out=False)[0]
                for name in names
            }
            for attribute in lesson.attributes
        }
        for category, lesson in lessons.items()
    }

    def figures(rule: Rule) -> dict[str, float]:
        models = {}
        for category, own in chunkers.items():
            rules = {attribute: {"balanced": rule} for attribute in own}
            models[category] = Model(language, "exact", [], rules, own, lessons[category].evidence, entities)
        score = total(having for having, _ in evaluate(Tagger(with_models(bundle, models)), test).values())
        return {"P": 100 * score.precision, "R": 100 * score.recall, "F": 100 * score.f}

    alone = {name: figures(Rule("union", (name,))) for name in names}
    rows = {}
    for title, pair in pairs.items():
        ways = {"first": alone[pair[0]], "second": alone[pair[1]]}
        ways |= {kind: figures(Rule(kind, pair)) for kind in ("union", "intersection")}
        rows[title] = {(way, measure): figure for way, own in ways.items() for measure, figure in own.items()}
    return pd.DataFrame.from_dict(rows, orient="index").round(1)


def gains(tables: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """What combining adds to the better of the two alone, from named results of `compare_pairs`."""
    added = {}
    for name, table in tables.items():
        best = table["first"].clip(lower=table["second"])
        added[f"{name}: union's F"] = table["union"]["F"] - best["F"]
        added[f"{name}: intersection's P"] = table["intersection"]["P"] - best["P"]
    return pd.DataFrame(added).round(1)


def verdict(added: pd.DataFrame) -> str:
    """Whether each of the paper's claims holds, from the result of `gains`."""
    return "\n".join(
        f"{claim} is higher in {(points > 0).sum()} of {len(points)} pairs, "
        f"and most for {points.idxmax()} ({points.max():+.1f})."
        for claim, points in added.items()
    )
