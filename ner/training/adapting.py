"""Adapt a bundle with a few labelled texts, by adding a CRF that learns where to differ from its last one."""

import re
from collections.abc import Iterator, Sequence
from itertools import product

import numpy as np

from ner.bundle import Bundle
from ner.errors import TroubletagError
from ner.model.crf import CrfOptions, CrfTrainer
from ner.model.hints import Hints
from ner.model.templates import columns_read, window
from ner.model.weights import last_crf
from ner.pipeline import Pipeline
from ner.text.columns import Sequences
from ner.text.split import split
from ner.training.crfs import add_sentences
from ner.training.examples import Example, tags_of

# With an L1 penalty, so few iterations stop far from the optimum, and the old classes suffer.
OPTIONS = CrfOptions(l1=0.0, l2=1.0, iterations=80)
MOST_CLASSES = 30  # Training time grows with the square of their number.

_OF_WORDS = [*window("lower", -1, 1), *window("form zeroed head shape prefix3 suffix2 suffix3", 0, 0)]
_WORD_CLASSES = ("class256", "class1024")

_DRILLS = 30
# Out of `_DRILLS`. There is a chance within each level of a hint, and most mentions are sure.
_CHANCES = (1, 4, 10, 20, 29, *[30] * 7)


def adapt(bundle: Bundle, examples: Sequence[Example], options: CrfOptions = OPTIONS) -> Bundle:
    """The bundle with one more CRF. Nothing that the earlier ones read is changed."""
    crfs, labels = bundle.sections("crf"), last_crf(bundle).labels
    tokens = split([example.text for example in examples])
    if not len(tokens.starts):
        raise TroubletagError("there is nothing to train on: no sentence is labelled yet")
    last, name = [*crfs][-1], f"adapted{len(crfs)}"
    of_last = [*window(last, -1, 1), *window(f"{last}_hint {last}_level", 0, 0)]
    of_classes = [f"{column}[0]" for column in _WORD_CLASSES if column in bundle.sections("lexicon")]
    templates = [*of_last, *_OF_WORDS, *of_classes]
    trainer, pipeline = CrfTrainer(templates), Pipeline(bundle, columns_read(templates))
    trainer.add(*_copying_drills(last, labels), only=of_last)
    add_sentences(trainer, pipeline, tokens, tags_of(examples, tokens))
    adapted = bundle.with_sections("crf", crfs | {name: trainer.fit(options).to_section()})
    return adapted.with_note(name, texts=len(examples), **options._asdict())


def classes_of(bundle: Bundle) -> list[str]:
    """Those that its last CRF can find."""
    return [label[2:] for label in last_crf(bundle).labels if label.startswith("B-")]


def class_name(name: str) -> str:
    """`file system` is FILE_SYSTEM."""
    normal = re.sub(r"[\s-]+", "_", name.strip()).upper()
    if not re.fullmatch(r"[^\W\d_]\w{0,39}", normal):
        raise TroubletagError(
            f"{name!r} cannot name a class; use up to 40 letters and digits, a letter first"
        )
    return normal


def with_class_names(examples: Sequence[Example], known: Sequence[str]) -> list[Example]:
    """Another tool's `Vendor` is our VENDOR, and no new class."""
    given = {span.label for example in examples for span in example.spans}
    names = {name: name if name in known else class_name(name) for name in given}
    if len(every := {*known, *names.values()}) > MOST_CLASSES:
        raise TroubletagError(f"the labels would make {len(every):,} classes; the limit is {MOST_CLASSES}")
    return [
        example._replace(spans=[span._replace(label=names[span.label]) for span in example.spans])
        for example in examples
    ]


def _copying_drills(last: str, labels: list[str]) -> tuple[Sequences, list[list[str]]]:
    """Sequences without words, in which the last CRF is right just as often as it claims to be.

    They stand in for its training text, which does not ship. So the new CRF keeps the old one's classes and
    its doubts wherever the user's labels are silent.
    """
    drills = list(_drills(labels))
    guessed = np.array([labels.index(tag) for guesses, _, _ in drills for tag in guesses])
    chances = np.array([chance for guesses, chance, _ in drills for _ in guesses])
    marginals = np.zeros((len(guessed), len(labels)), np.float32)
    marginals[:, labels.index("O")] = 1 - chances
    marginals[np.arange(len(guessed)), guessed] += chances
    tags = [labels[best] for best in marginals.argmax(axis=1)]
    sequences, hints = (
        Sequences(np.cumsum([0, *(len(each[0]) for each in drills)], dtype=np.int32)),
        Hints(last, labels),
    )
    sequences.add_column(last, sequences.per_sequence(tags))
    sequences.ids[hints.table] = hints.ids(marginals)
    return sequences, [truths for _, _, truths in drills]


def _drills(labels: list[str]) -> Iterator[tuple[list[str], float, list[str]]]:
    """The tags that the last CRF has in mind, the chance that it gives them, and the true tags."""
    begins = [label for label in labels if label.startswith("B-")]
    mentions = [
        [begin, *[f"I{begin[1:]}"] * more]
        for begin, more in product(begins, range(3))
        if not more or f"I{begin[1:]}" in labels
    ]
    for mention, chance, drill in product(mentions, _CHANCES, range(_DRILLS)):
        # Sure mentions also come right after another, as in `Dell XPS`.
        before = [begins[drill % len(begins)]] if chance == _DRILLS and drill % 3 == 0 else ["O"]
        guesses = [*before, *mention, "O"][drill % 4 == 1 :]
        yield guesses, chance / _DRILLS, guesses if drill < chance else ["O"] * len(guesses)
