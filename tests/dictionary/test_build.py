import pytest

from ner import TroubletagError
from ner.dictionary.build import build_tries, expand
from ner.dictionary.lists import Name, users_names
from ner.dictionary.matching import AMBIGUOUS, WELL_KNOWN

ORDINARY = {"audio", "tools", "steam", "goodies", "corporation"}


def entries(exact, to_expand):
    tries = build_tries(exact, to_expand, ORDINARY)
    return {(" ".join(key), label): trust for label, trie in tries.items() for key, trust in trie.items()}


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        (Name("Intel Corporation", "VENDOR"), {"Intel"}),
        (Name("Realtek Semiconductor Co., Ltd.", "VENDOR"), {"Realtek", "Realtek Semiconductor"}),
        (Name("apache 2.2", "APPLICATION"), {"apache", "apache 2", "apache 2.2"}),
        (Name("php8-curl", "APPLICATION"), {"php", "php8", "php8-curl"}),
    ],
)
def test_expansion(name, expected):
    assert set(expand(name)) == expected


def test_ordinary_words_go_unless_they_are_well_known_names():
    chosen = [Name("Steam", "APPLICATION", well_known=True), Name("Firefox", "APPLICATION", well_known=True)]
    assert entries(chosen, [Name("audio-tools", "APPLICATION"), Name("steam", "APPLICATION")]) == {
        ("steam", "APPLICATION"): AMBIGUOUS,
        ("firefox", "APPLICATION"): WELL_KNOWN,
        ("audio-tools", "APPLICATION"): AMBIGUOUS,
    }


def test_a_prefix_does_not_take_another_class_s_name():
    assert entries([], [Name("debian-goodies", "APPLICATION"), Name("Debian", "PLATFORM")]).keys() == {
        ("debian-goodies", "APPLICATION"),
        ("debian", "PLATFORM"),
    }


@pytest.mark.parametrize(
    ("prefix", "file", "content"),
    [
        ("vendor=", "a.txt", "# Ours\r\nCafé, Inc\r\n\r\n".encode("utf-8-sig")),
        ("VENDOR=", "a.csv", 'name,since\n"Café, Inc",1990\n'.encode()),
        ("", "a.csv", "Our makers\n\nLabel;Name\nVendor;Café, Inc\n;\n".encode("utf-16")),
    ],
)
def test_a_user_s_list_as_people_save_it(tmp_path, prefix, file, content):
    (tmp_path / file).write_bytes(content)
    assert users_names(f"{prefix}{tmp_path / file}") == [Name("Café, Inc", "VENDOR", well_known=True)]


@pytest.mark.parametrize(
    ("content", "fault"), [("name,label\nAcme,MAKER\n", "'MAKER' is none of"), ("Acme\n", "give LABEL=FILE")]
)
def test_a_bad_list_is_refused(tmp_path, content, fault):
    (tmp_path / "a.csv").write_text(content)
    with pytest.raises(TroubletagError, match=fault):
        users_names(str(tmp_path / "a.csv"))
