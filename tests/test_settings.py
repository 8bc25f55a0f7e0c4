import re
import tomllib
from pathlib import Path

import pytest

from ner.errors import TroubletagError
from ner.settings import Settings

EXAMPLE = Path(__file__).parents[1] / "conf" / "settings.toml"


def test_the_example_shows_the_defaults():
    assert Settings.load(str(EXAMPLE)) == Settings()


def test_the_example_shows_every_key_with_a_valid_value():
    tables = tomllib.loads(re.sub(r"^# (?=\S+ = )", "", EXAMPLE.read_text(), flags=re.MULTILINE))
    every_key = Settings.model_validate(tables).model_dump()
    assert {name: set(table) for name, table in tables.items()} == {n: set(t) for n, t in every_key.items()}


def test_flags_override_the_file(tmp_path):
    path = tmp_path / "settings.toml"
    path.write_text('[tag]\nmin_confidence = 0.5\nmodel = "a"\n[read]\nmask = false', encoding="utf-8-sig")
    settings = Settings.load(str(path), tag={"min_confidence": 0.0, "model": None}, read={"source": "desk"})
    assert (settings.tag.min_confidence, settings.tag.model) == (0.0, "a")
    assert (settings.read.mask, settings.read.source) == (False, "desk")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            "[tag]\nmin_confidense = 1",
            "unknown key tag.min_confidense; the keys here are model, min_confidence",
        ),
        ("[read]\ntext = 1", "unknown key read.text;"),
        ("[tags]", "unknown key tags; the keys here are read, tag"),
        ("tag = 1", "tag cannot be 1"),
        ("[tag]\nmin_confidence = 80", "tag.min_confidence cannot be 80"),
        ("[tag", "is not TOML"),
    ],
)
def test_a_wrong_file_gets_one_line(tmp_path, text, message):
    path = tmp_path / "settings.toml"
    path.write_text(text)
    with pytest.raises(TroubletagError, match=message) as fault:
        Settings.load(str(path), tag={"model": None})
    assert str(fault.value).startswith(str(path))
    assert "\n" not in str(fault.value)
