import numpy as np
import pytest

from ner.bundle import Bundle
from ner.errors import TroubletagError
from ner.tagger import Tagger, open_bundle
from ner.training.adapting import adapt
from ner.training.examples import Example, Span

FRAMES = [
    "I formatted the disk as {} today.",
    "Is {} any faster?",
    "My {} volume is full.",
    "We moved to {} last year.",
    "It only happens with {}.",
    "{} works well for me.",
    "Does anyone use {} at home?",
    "Try {} and tell us.",
    "I never had trouble on {} before.",
    "The manual says that {} is safe.",
]
KNOWN = "Firefox crashes on Ubuntu 22.04 on my Dell laptop and on a ThinkPad T480."


def teaching(names, label):
    return [
        Example(frame.format(name), [Span(frame.index("{"), frame.index("{") + len(name), label)])
        for frame in FRAMES
        for name in names
    ]


def found(bundle, text):
    return [(entity.text, entity.label) for entity in Tagger(bundle).tag([text])[0]]


@pytest.fixture(scope="module")
def base():
    return open_bundle(None)


@pytest.fixture(scope="module")
def adapted(base):
    return Bundle.from_bytes(adapt(base, teaching(["ext4", "btrfs"], "FILE_SYSTEM")).to_bytes())


def test_a_new_class_is_learned_and_unmentioned_ones_are_kept(base, adapted):
    assert found(adapted, "Firefox is slow on btrfs.") == [
        ("Firefox", "APPLICATION"),
        ("btrfs", "FILE_SYSTEM"),
    ]
    assert found(adapted, KNOWN) == found(base, KNOWN) and len(found(base, KNOWN)) == 4
    assert all(np.array_equal(array, adapted.arrays[name]) for name, array in base.arrays.items())


def test_adapting_twice_keeps_both_lessons(base, adapted):
    twice = adapt(adapted, teaching(["Zorblax"], "GADGET"))
    assert found(twice, "Zorblax cannot read ext4 here.") == [("Zorblax", "GADGET"), ("ext4", "FILE_SYSTEM")]
    assert found(twice, KNOWN) == found(base, KNOWN)


def test_a_sure_guess_can_be_overruled(base):
    taught = adapt(base, [Example(frame.format("Firefox"), []) for frame in FRAMES])
    assert found(taught, "I run Firefox on Ubuntu 22.04.") == [("Ubuntu 22.04", "PLATFORM")]


@pytest.mark.parametrize("examples", [[], [Example(" ", [])]])
def test_nothing_to_learn_from(base, examples):
    with pytest.raises(TroubletagError, match="nothing to train on"):
        adapt(base, examples)
