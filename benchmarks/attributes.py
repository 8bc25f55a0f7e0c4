"""Attribute accuracy on the public sets, and what attributes cost the tagger.

python benchmarks/attributes.py DATA [troubleshooting] [speed] [ja-paper] [ja-all] [en-paper] [--share 0.1]

DATA holds `attributes/` and `corpus/`. `--share` trains on, or tags, only that share of the texts.
"""

import argparse
import random
import time
from pathlib import Path

import pyarrow as pa
from peers import read_texts

import ner
from ner.attributes.rules import PREFERENCES
from ner.settings import Settings
from ner.spark.training.attributes import train_attributes
from ner.tagger import Tagger, open_bundle
from ner.text.split import split
from ner.training.attributes.entries import read_entries
from ner.training.attributes.scoring import evaluate, total
from ner.training.attributes.train import Options
from ner.training.evaluation import Score

WIKIPEDIA = {"ja-paper": ("ja", True), "ja-all": ("ja", False), "en-paper": ("en", True)}


def show(name: str, score: Score) -> None:
    print(
        f"{name:<42} P {100 * score.precision:.1f}  R {100 * score.recall:.1f}  F {100 * score.f:.1f}",
        flush=True,
    )


def troubleshooting(data: Path) -> None:
    tagger, entries = ner.load(), read_entries([f"{data}/attributes/troubleshooting/dev.jsonl"])
    for prefer in PREFERENCES:
        scores = {
            attribute: every for (_, attribute), (_, every) in evaluate(tagger, entries, prefer).items()
        }
        for attribute, score in (scores | {"all": total(scores.values())}).items():
            show(f"troubleshooting, {prefer}, {attribute}", score)


def wikipedia(data: Path, name: str, share: float) -> None:
    """The paper's protocol trains and scores an attribute only on the entries that have it."""
    language, paper = WIKIPEDIA[name]
    training, test = (
        read_entries([f"{data}/attributes/{language}_wikipedia/{part}.jsonl"]) for part in ("train", "test")
    )
    entities = read_entries([f"{data}/attributes/ja_entities/train.jsonl"]) if language == "ja" else []
    trained = train_attributes(
        open_bundle(None),
        training[: round(share * len(training))],
        Options(language=language, only_with_values=paper),
        Settings(),
        entity_entries=entities[: round(share * len(entities))],
    )
    learned = {category for category, _ in trained.held_out}
    tagger, test = Tagger(trained.bundle), [entry for entry in test if entry.category in learned]
    for prefer in PREFERENCES:
        scores = evaluate(tagger, test, prefer).values()
        show(f"{name}, {prefer}", total(having if paper else every for having, every in scores))


def speed(data: Path, share: float) -> None:
    """One core, in processor time, from an empty word cache."""
    texts = read_texts(f"{data}/corpus")
    texts = random.Random(0).sample(texts, round(share * len(texts)))
    tokens = sum(len(split(texts[first : first + 10_000]).starts) for first in range(0, len(texts), 10_000))
    array, speeds = pa.array(texts), []
    for method in ("tag_arrow", "tag_arrow_with_attributes"):
        tag = getattr(ner.load(), method)
        tag(array[:20])
        started = time.process_time()
        tag(array)
        speeds.append(tokens / (time.process_time() - started))
        print(f"{method:<42} {speeds[-1]:,.0f} tokens a second, {speeds[-1] / speeds[0]:.0%}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("parts", nargs="*", default=["troubleshooting", "speed", *WIKIPEDIA])
    parser.add_argument("--share", type=float, default=1.0)
    arguments = parser.parse_args()
    for part in arguments.parts:
        if part == "troubleshooting":
            troubleshooting(arguments.data)
        elif part == "speed":
            speed(arguments.data, arguments.share)
        else:
            wikipedia(arguments.data, part, arguments.share)
