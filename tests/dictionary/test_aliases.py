import pytest

from ner.dictionary.aliases import Alias, read_aliases, shipped_alias_files
from ner.dictionary.naming import key_of
from ner.errors import TroubletagError


@pytest.mark.parametrize(
    "content",
    [
        "alias,name,version,label\nzl2,Zorblax,2,\n",
        "\ufeffName;Alias;Version\r\n;;\r\nZorblax;zl2;2\r\n",
        "Our aliases\n\nalias\tname\tversion\tnote\n# checked\nzl2\tZorblax\t2\told\n",
        'alias, name, version\nzl2 , "Zorblax", 2,,\n',
    ],
)
def test_files_as_people_save_them(content):
    assert list(read_aliases(content)) == [Alias("zl2", "Zorblax", "2", "")]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("zl,Zorblax", "no header"),
        ("alias,name\n\nzl,", "line 3"),
        ("alias,name\nzl,Zorblax, Inc.", "quote any cell"),
    ],
)
def test_faults_are_named(content, message):
    with pytest.raises(TroubletagError, match=message):
        list(read_aliases(content))


def test_no_shipped_spelling_has_two_meanings():
    meanings = {}
    for content in shipped_alias_files():
        for alias, name, version, label in read_aliases(content):
            assert meanings.setdefault((key_of(alias), label), (name, version)) == (name, version), alias
