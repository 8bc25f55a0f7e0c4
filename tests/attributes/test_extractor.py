import sys
from pathlib import Path

import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import ner
from ner.attributes import piece
from ner.attributes.model import models_of
from ner.attributes.value import VALUES
from ner.bundle import Bundle
from ner.errors import TroubletagError
from ner.tagger import Tagger
from ner.text.lexicon import Lexicon, with_lexicons
from ner.training.attributes.entries import entry_of
from ner.training.attributes.train import Options, train

PERSON = "🔥 Ivy Stone was born in San Remo (a town) in 1850. They died at Cork, much missed."
POSTS = [
    'Since updating to Ubuntu 22.04, Firefox crashes on startup. I get the error "Cannot open /tmp/a.lock".',
    None,
    "The game freezes in the menu. I had to disable esync to get it running.",
    "",
]
JAPANESE = [
    entry_of({"text": f"{name}は{town}で生まれた。\n後に{other}を訪れた。", "attributes": {"出身": town}})
    for name in ("山田", "佐藤", "鈴木")
    for town, other in [
        ("大阪", "京都"),
        ("京都", "奈良"),
        ("札幌", "大阪"),
        ("奈良", "札幌"),
        ("神戸", "東京"),
    ]
]


@pytest.fixture(scope="module")
def tagger():
    return ner.load()


def pairs(values):
    return [(value.attribute, value.text) for value in values]


def test_a_trained_category_is_saved_and_applied(trained):
    [values] = Tagger(Bundle.from_bytes(trained.bundle.to_bytes())).attributes([PERSON], "person")
    assert pairs(values) == [("birthplace", "San Remo"), ("year", "1850"), ("deathplace", "Cork")]
    assert all(PERSON[value.start : value.end] == value.text for value in values)


def test_training_a_category_leaves_entities_and_other_categories_alone(trained, tagger):
    assert trained.tag(POSTS) == tagger.tag(POSTS)
    assert trained.attributes(POSTS) == tagger.attributes(POSTS)


def test_new_word_classes_do_not_reach_an_attribute_model(trained):
    model = models_of(trained.bundle)["person"]
    renumbered = with_lexicons(trained.bundle, {"class256": Lexicon.of({"born": "0"})}).sections("lexicon")
    assert model.classes
    assert all(len(renumbered[name].arrays["keys"]) > 1 for name in model.classes)


def test_the_default_bundle_finds_what_went_wrong_and_what_fixed_it(tagger):
    first, nothing, second, empty = tagger.attributes(POSTS)
    found = dict(pairs(second)) | dict(pairs(first))
    assert "updating" in found["trigger"]
    assert "crashes" in found["symptom"]
    assert "disable esync" in found["fix"]
    assert [value.signature for value in first if value.signature] == ["cannot open <path>"]
    assert nothing == empty == []


@pytest.mark.parametrize("min_confidence", [0, 0.999])
def test_one_pass_gives_what_two_do(tagger, min_confidence):
    strict = Tagger(tagger.bundle, min_confidence)
    entities, values = strict.tag_arrow_with_attributes(pa.array(POSTS))
    assert entities == strict.tag_arrow(pa.array(POSTS))
    assert values == pa.array(
        [[value._asdict() for value in own] for own in tagger.attributes(POSTS)], VALUES
    )


@settings(max_examples=40)
@given(st.lists(st.sampled_from([*POSTS[::2], '"', "(", "\ud800\0", " "]) | st.text(), max_size=6))
def test_values_are_slices_of_their_own_text_whatever_its_neighbours(tagger, texts):
    together = tagger.attributes(texts, prefer="complete")
    assert together == [tagger.attributes([text], prefer="complete")[0] for text in texts]
    for text, values in zip(texts, together, strict=True):
        assert all(text[each.start : each.end] == each.text and 0 < each.confidence <= 1 for each in values)


def test_many_posts_and_a_very_long_one_are_read_in_pieces(tagger, monkeypatch):
    [alone] = tagger.attributes(POSTS[:1])
    assert tagger.attributes(POSTS[:1] * 1000) == [alone] * 1000
    monkeypatch.setattr(piece, "LONGEST_WHOLE_TEXT", 30)
    text = "\n\n".join(POSTS[:1] * 9)
    [values] = tagger.attributes([text])
    assert sum(text[each.start : each.end] == "Cannot open /tmp/a.lock" for each in values) == 9


def test_a_bundle_without_attributes_gives_empty_lists(tagger):
    bare = Tagger(tagger.bundle.with_sections("attributes", {}))
    assert (
        bare.attributes(POSTS) == bare.tag_arrow_with_attributes(pa.array(POSTS))[1].to_pylist() == [[]] * 4
    )


def test_an_unknown_category_or_preference_is_refused(tagger):
    with pytest.raises(TroubletagError, match="no category 'plant'; it has post"):
        tagger.attributes(POSTS, "plant")
    with pytest.raises(TroubletagError, match="'eager' is no preference"):
        tagger.attributes(POSTS, prefer="eager")


def test_format_1_opens_and_a_newer_one_is_refused(tagger):
    sections = Bundle.from_bytes(Path(__file__).with_name("format-1.bundle").read_bytes()).sections(
        "attributes"
    )
    [values] = Tagger(tagger.bundle.with_sections("attributes", sections)).attributes([PERSON], "person")
    assert pairs(values) == [("birthplace", "San Remo"), ("year", "1850"), ("deathplace", "Cork")]
    sections["person"].meta["format"] = 2
    with pytest.raises(TroubletagError, match="upgrade troubletag"):
        Tagger(tagger.bundle.with_sections("attributes", sections)).attributes([PERSON], "person")


def test_japanese_offsets_count_the_original_text(tagger):
    options = Options(("crf+entities", "svm+rich"), language="ja")
    japanese = Tagger(train(tagger.bundle, JAPANESE, options, entity_entries=JAPANESE).bundle)
    text = "🔥㍿　ｶﾞｲﾄﾞ\ud800。" + "あ" * 20_000 + "。田中は札幌で生まれた。"
    values, nothing = japanese.attributes([text, ""])
    assert (values[-1].start, values[-1].text, nothing) == (text.index("札幌"), "札幌", [])
    assert japanese.tag_arrow_with_attributes(pa.array([JAPANESE[0].text]))[1][0][0]["text"].as_py() == "大阪"


def test_japanese_without_its_extra_says_what_to_install(tagger, monkeypatch):
    monkeypatch.setitem(sys.modules, "sudachipy", None)
    with pytest.raises(TroubletagError, match=r"troubletag\[japanese\]"):
        train(tagger.bundle, JAPANESE, Options(language="ja"))
