"""Seeded random text, made of what the engines' query languages and our own splitting care about."""

import random

import pytest

from ner.database import Database, Filters, load
from ner.database.terms import terms_of

PIECES = [
    *"\"'`*:;()[]{}<>^-+&|!?\\/%_$@=#.,~",
    *" \t\n\r\0\u00a0\u200b\u202e\u0301\ud800",
    *"İßǅﬁ²½٣＂＊’“”印刷ก🔥",
    *("AND", "OR", "NOT", "NEAR", "--", "/*", ":t0", "%s", "%(terms)s", "$1", "terms:", "x" * 70),
    *("wi-fi", "g++", "C#", "22.04", "jammy", "Ubuntu", "Dell", "won't", "/var/lib/a.pid", "0x1F", "the"),
    *" " * 20,
]


def texts(seed, count):
    chance = random.Random(seed)
    return ["".join(chance.choices(PIECES, k=chance.randrange(25))) for _ in range(count)]


POSTS = [text.replace("\0", "").replace("\ud800", "") for text in texts(1, 300)]  # As readers clean them.


@pytest.fixture(scope="module")
def urls(new_folder, new_postgres, tmp_path_factory):
    folder = new_folder().write(0, *({"id": str(n), "text": text} for n, text in enumerate(POSTS)))
    both = str(tmp_path_factory.mktemp("fuzz") / "a.db"), new_postgres()
    for url in both:
        load(folder, url)
    return both


def test_posts_are_split_as_queries_are_and_both_engines_index_the_same(urls, select):
    stored = dict(select(urls[0], "SELECT text, terms FROM posts JOIN post_terms USING (post_id)"))
    for text in POSTS:
        assert [term for term in stored[text].split() if term[0] != "@"] == terms_of(text)
    sqlite, postgres = (dict(select(url, "SELECT term, posts FROM vocabulary")) for url in urls)
    assert sqlite == postgres


def test_any_text_is_just_text_and_both_engines_give_the_same_hits(urls, tagger):
    databases = [Database(url, tagger) for url in urls]
    for text in [*texts(2, 40), *POSTS[:20]]:
        sqlite, postgres = (db.search(text, facets=True) for db in databases)
        assert sqlite == postgres
        assert sqlite.hits or text not in POSTS or not terms_of(text)
    for text in texts(3, 10):
        for db in databases:
            assert db.search("Dell", Filters((text,), text, (text,))).hits == []
            assert db.thread(text, text) is db.entity(f"no {text}") is None
