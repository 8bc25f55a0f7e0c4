"""Rank the names in tagged results that no dictionary holds."""

from collections import Counter
from collections.abc import Iterator
from functools import partial

from ner.dictionary.build import keys_of
from ner.dictionary.matching import listed_keys
from ner.dictionary.suggestions import Suggestion
from ner.errors import TroubletagError
from ner.settings import Settings
from ner.spark.broadcast import SharedBundle
from ner.spark.session import session
from ner.spark.tasks import spread
from ner.spark.training.datasets import read_batches
from ner.storage.results import Results
from ner.tagger import read_bundle

_AROUND = 40  # Characters of an example on each side of the name.


def suggest_names(uri: str, settings: Settings, limit: int) -> list[Suggestion]:
    """The best first. Only the `limit` rows that are returned reach the driver."""
    results, manifest = Results.open(uri)
    if not manifest.complete:
        raise TroubletagError(f"{uri} holds no complete run; run `troubletag tag` to its end first")
    bundle, parts = read_bundle(settings.tag.model), [file.uri for file in results.part_files().values()]
    if not parts:
        return []
    with session(conf=settings.spark.properties) as spark:
        unlisted = partial(_unlisted, shared=SharedBundle.send(spark, bundle))
        suggestions = spread(spark, parts).flatMap(unlisted).reduceByKey(Suggestion.merged).values()
        return suggestions.takeOrdered(limit, key=lambda each: (-round(each.evidence.total(), 3), each.name))


def _unlisted(part: str, shared: SharedBundle) -> list[tuple[str, Suggestion]]:
    listed = listed_keys(shared.bundle().sections("dictionary")["names"])
    is_listed: dict[str, bool] = {}
    found: dict[str, Suggestion] = {}
    for key, text, suggestion in _mentions(part):
        if text not in is_listed:
            is_listed[text] = not listed.isdisjoint(keys_of([text, suggestion.name]))
        if not is_listed[text]:
            found[key] = found[key].merged(suggestion) if key in found else suggestion
    return list(found.items())


def _mentions(part: str) -> Iterator[tuple[str, str, Suggestion]]:
    """One for each name of each post, so that a pasted log counts once."""
    for batch in read_batches(part, ["text", "created", "entities"]):
        for post in batch.to_pylist():
            day = post["created"] and post["created"].date()
            for key, entity in {each["name"].lower(): each for each in post["entities"]}.items():
                around = post["text"][max(entity["start"] - _AROUND, 0) : entity["end"] + _AROUND]
                evidence = Counter({entity["label"]: entity["confidence"]})
                suggestion = Suggestion(entity["name"], 1, evidence, day, [" ".join(around.split())])
                yield key, entity["text"], suggestion
