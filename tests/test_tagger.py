from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from unittest.mock import Mock

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

import ner
from ner import storage
from ner.bundle import Section
from ner.entity import ENTITIES
from ner.training.evaluation import ALL, evaluate
from ner.training.examples import read_examples

POST = "FF 115 hangs on my Dell XPS 13 since I moved to jammy."
PARTS = ["Dell", "Firefox 115", "Ubuntu", " my ", " on ", " ", "\r\n", ".", "🔥", "İ", "\xa0", "\0", "/", "é"]
posts = st.lists(st.sampled_from(PARTS), max_size=12).map("".join) | st.text() | st.none()


@pytest.fixture(scope="module")
def tagger():
    return ner.load()


def test_entities_have_classes_names_and_versions(tagger):
    assert [(each.text, each.label, each.name, each.version) for each in tagger.tag([POST])[0]] == [
        ("FF 115", "APPLICATION", "Firefox", "115"),
        ("Dell", "VENDOR", "Dell", None),
        ("XPS 13", "HARDWARE", "XPS 13", None),
        ("jammy", "PLATFORM", "Ubuntu", "22.04"),
    ]


@pytest.mark.parametrize(
    "before", ["🔥 ", "hi\r\n", "my\xa0", "İ ", "\0 ", "\ud800 ", "x" * 1_000_000 + " "], ids=len
)
def test_offsets_count_code_points(tagger, before):
    text = before + "Dell laptop"
    assert "Dell" in [text[each.start : each.end] for each in tagger.tag([text])[0]]


def test_a_post_of_five_megabytes(tagger):
    text = (POST + " ") * 90_000
    [entities] = tagger.tag_arrow(pa.array([text])).to_pylist()
    assert len(entities) == 4 * 90_000
    assert text[entities[-1]["start"] : entities[-1]["end"]] == "jammy"


@given(st.lists(posts, max_size=5))
def test_every_interface_gives_the_same_entities_whatever_the_batch(tagger, texts):
    found = tagger.tag(texts)
    assert found == [tagger.tag([text])[0] for text in texts]
    for array in (pa.array(["x", *texts], pa.string())[1:], pa.chunked_array([[], texts], pa.large_string())):
        result = tagger.tag_arrow(array)
        assert result.type == ENTITIES
        assert result.to_pylist() == [[each._asdict() for each in entities] for entities in found]
    for text, entities in zip(texts, found, strict=True):
        assert all(
            text[each.start : each.end] == each.text and 0 <= each.confidence <= 1 for each in entities
        )


@given(st.lists(posts, max_size=5))
def test_one_pass_with_attributes_gives_the_same_whatever_the_batch(tagger, texts):
    entities, values = tagger.tag_arrow_with_attributes(pa.array(texts, pa.string()))
    assert entities.to_pylist() == [[each._asdict() for each in own] for own in tagger.tag(texts)]
    assert values.to_pylist() == [[each._asdict() for each in own] for own in tagger.attributes(texts)]


@pytest.mark.parametrize(
    "array",
    [
        pa.array([]),
        pa.nulls(2),
        pa.chunked_array([], pa.string()),
        pa.array([POST, None, POST]).dictionary_encode(),
    ],
)
def test_empty_and_odd_arrays(tagger, array):
    expected = tagger.tag_arrow(pa.array(array.to_pylist(), pa.string()))
    assert tagger.tag_arrow(array) == tagger.tag_arrow_with_attributes(array)[0] == expected


def test_a_full_word_cache_changes_nothing(tagger):
    never_repeated = " ".join(f"w{number:x}" for number in range(250_000))
    before, _, after = tagger.tag([POST, never_repeated, POST])
    assert before == after


def test_threads_may_share_a_tagger(tagger):
    batches = [[f"{POST} new{thread}x{number}" for number in range(300)] for thread in range(8)]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(tagger.tag, batches)) == list(map(tagger.tag, batches))


def test_an_interrupt_leaves_the_tagger_free(tagger, monkeypatch):
    own = ner.Tagger(tagger.bundle)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt) as kept:
        patch.setattr("ner.tagger.Entity", Mock(side_effect=KeyboardInterrupt))
        own.tag([POST])
    assert kept.tb and not own._lock.locked()  # A notebook keeps the traceback, and its frames.
    assert own.tag([POST]) == tagger.tag([POST])


@pytest.mark.parametrize("step", ["text.vocabulary._look_up", "model.scorer._fold"])
def test_an_interrupt_leaves_no_word_half_known(tagger, monkeypatch, step):
    own = ner.Tagger(tagger.bundle)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(f"ner.{step}", Mock(side_effect=KeyboardInterrupt))
        own.tag([POST])
    assert own.tag([POST]) == tagger.tag([POST])


@pytest.mark.parametrize("confidence", [-0.1, 80, float("nan")])
def test_a_confidence_that_is_no_probability_is_refused(tagger, confidence):
    with pytest.raises(ner.TroubletagError, match="from 0 to 1"):
        ner.Tagger(tagger.bundle, confidence)


def test_min_confidence_drops_only_the_less_sure(tagger):
    [entities] = tagger.tag([POST])
    least, second = sorted(entities, key=lambda each: each.confidence)[:2]
    assert ner.Tagger(tagger.bundle, second.confidence).tag([POST]) == [[e for e in entities if e != least]]


def test_a_bundle_loads_from_disk_and_from_s3(tagger, folder):
    storage.write(f"{folder}/model.bundle", tagger.bundle.to_bytes())
    assert ner.load(f"{folder}/model.bundle").tag([POST]) == tagger.tag([POST])


def test_a_bundle_from_newer_code_is_refused(tagger):
    crfs = tagger.bundle.sections("crf")
    meta, arrays = crfs["final"]
    newer = Section(meta | {"templates": [*meta["templates"], "rhyme[0]"]}, arrays)
    with pytest.raises(ner.TroubletagError, match="no column 'rhyme'"):
        ner.Tagger(tagger.bundle.with_sections("crf", crfs | {"final": newer}))
    with pytest.raises(ner.TroubletagError, match="tokenizer 99"):
        ner.Tagger(replace(tagger.bundle, meta=tagger.bundle.meta | {"tokenizer": 99}))


def test_a_bundle_of_format_1_still_tags_as_it_did():
    [entities] = ner.load(Path(__file__).parent / "fixtures" / "format1.bundle").tag([POST])
    assert [(each.text, each.label) for each in entities] == [("Dell", "VENDOR"), ("XPS 13", "HARDWARE")]
    assert [each.confidence for each in entities] == pytest.approx([0.930, 0.909], abs=0.001)


@pytest.mark.parametrize("odd", [float("nan"), b"Dell", ["Dell"]])
def test_what_is_no_text_is_named(tagger, odd):
    with pytest.raises(TypeError, match=f"text 1 is of type {type(odd).__name__}"):
        tagger.tag([POST, odd])


def test_one_string_is_not_taken_for_a_list_of_letters(tagger):
    with pytest.raises(TypeError, match="list of texts"):
        tagger.tag(POST)


@pytest.mark.shared_data
def test_the_default_bundle_keeps_its_accuracy(tagger, shared_data):
    assert evaluate(tagger, read_examples([str(shared_data / "labelled/dev.jsonl")]))[ALL].f >= 0.90
