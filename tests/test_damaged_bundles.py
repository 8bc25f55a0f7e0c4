"""Bundles whose checksum holds, and whose contents do not. Kernels check no bounds, so opening must."""

import hashlib
import io
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pygtrie import Trie

from ner import Tagger, TroubletagError
from ner.attributes.chunkers import LABELS
from ner.attributes.model import Model, with_models
from ner.attributes.rules import Rule
from ner.bundle import Bundle, pack_json, unpack_json
from ner.dictionary.canonical import Catalog
from ner.dictionary.matching import flatten
from ner.dictionary.naming import Names
from ner.model.templates import feature_keys
from ner.model.weights import Weights
from ner.text.columns import Sequences
from ner.text.lexicon import Lexicon, with_lexicons

TEXTS = pa.array(["My Dell Dell will not boot. Why?", "", "Dell"])
IOB = ["O", "B-VENDOR", "I-VENDOR"]


def liking_dell(labels, *templates):
    [[key]] = feature_keys(["lower[0]"], Sequences.from_columns({"lower": [["dell"]]}))
    return Weights.of(labels, ["lower[0]", *templates], {(int(key), labels[1]): 9.0}, {})


def small_bundle():
    """With a section of each kind, all of which tagging reads."""
    crfs = {"context": liking_dell(IOB), "final": liking_dell(IOB, "context_hint[0]", "lemma[1]&in_any[0]")}
    catalog = Catalog([Names("VENDOR", {"dell": ("Dell", None)}, ["dell"])])
    bundle = with_lexicons(Bundle({"tokenizer": 1}), {"lemma": Lexicon.of({"will": "will", "my": "I"})})
    bundle = bundle.with_sections("pos", {"pos": liking_dell(["NN", "NNP"]).to_section()})
    bundle = bundle.with_sections("dictionary", {"names": flatten({"VENDOR": Trie({("dell",): ""})})})
    bundle = bundle.with_sections("catalog", {"names": catalog.to_section()})
    bundle = bundle.with_sections("crf", {name: each.to_section() for name, each in crfs.items()})
    rules = {"fix": {"balanced": Rule("vote", ("crf",), 0.9)}}
    chunkers = {"fix": {"crf": liking_dell(LABELS, "evidence0[0]")}}
    return with_models(bundle, {"post": Model("en", "exact", [], rules, chunkers, liking_dell([*"0123"]))})


BUNDLE = small_bundle()
JSON_ARRAYS = ["lexicon/lemma/values", "catalog/names/classes"]
DAMAGES = {
    "shorter": lambda array: array[:-1],
    "longer": lambda array: np.concatenate([array, array]),
    "another type": lambda array: array.astype(np.float16),
    "another shape": lambda array: np.stack([array, array]),
    "too low": lambda array: np.full_like(array, -np.inf if array.dtype.kind == "f" else np.int8(-1)),
    "too high": lambda array: np.full_like(array, 3e38 if array.dtype.kind == "f" else 99),
}


def tag(meta=BUNDLE.meta, arrays=BUNDLE.arrays):
    return Tagger(Bundle.from_bytes(Bundle(meta, arrays).to_bytes())).tag_arrow_with_attributes(TEXTS)


def changed(value):
    """Copies of a JSON value in which one part is missing, or is something else."""
    yield from (each for each in (None, 7, "x", [], {}) if each != value)
    if isinstance(value, dict):
        for key in value:
            yield {other: each for other, each in value.items() if other != key}
            yield from (value | {key: each} for each in changed(value[key]))
    elif isinstance(value, list) and value:
        yield from (value[:-1], value + value)
        for place in range(len(value)):
            yield from ([*value[:place], each, *value[place + 1 :]] for each in changed(value[place]))


def test_the_whole_bundle_finds_entities_and_values():
    assert [found[2][0]["text"].as_py() for found in tag()] == ["Dell", "Dell"]


@pytest.mark.filterwarnings("ignore:overflow encountered in cast")
@pytest.mark.parametrize("damage", [*DAMAGES, "missing"])
def test_an_array_of_the_wrong_length_type_or_range_is_refused(damage):
    for path, array in BUNDLE.arrays.items():
        if path == "dictionary/names/names" or (damage.startswith("too") and path.endswith("/keys")):
            continue  # Tagging does not read the names, and any number may be a hash.
        arrays = {other: each for other, each in BUNDLE.arrays.items() if other != path}
        with pytest.raises(TroubletagError, match="bundle is damaged"):
            tag(arrays=arrays | ({path: DAMAGES[damage](array)} if damage in DAMAGES else {}))


def test_a_wrong_description_is_harmless_or_refused():
    copies = [{"meta": meta} for meta in changed(BUNDLE.meta)] + [
        {"arrays": BUNDLE.arrays | {path: pack_json(value)}}
        for path in JSON_ARRAYS
        for value in changed(unpack_json(BUNDLE.arrays[path]))
    ]
    for copy in copies:
        with suppress(TroubletagError):
            assert [len(found) for found in tag(**copy)] == [len(TEXTS)] * 2


@given(st.data())
def test_a_wrong_byte_under_a_new_checksum_is_harmless_or_refused(data):
    body = bytearray(BUNDLE.to_bytes().partition(b"\n")[2])
    body[data.draw(st.integers(0, len(body) - 1))] ^= data.draw(st.integers(1, 255))
    with suppress(TroubletagError):
        assert Tagger(Bundle.from_bytes(sealed(body))).tag(["Dell"])[0][0].name == "Dell"


def test_a_lone_array_is_no_archive():
    np.save(body := io.BytesIO(), np.arange(3))
    with pytest.raises(TroubletagError, match="bundle is damaged"):
        Bundle.from_bytes(sealed(body.getvalue()))


def sealed(body):
    return b"troubletag-bundle 1 %s\n%s" % (hashlib.sha256(body).hexdigest().encode(), body)
