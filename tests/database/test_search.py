from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, date, datetime
from itertools import product

import pytest

from ner.database import Database, Filters, Name, load, ranking
from ner.database.terms import terms_of
from ner.errors import TroubletagError

ERROR = "cannot open /home/ann/.cache/app/db.lock: Permission denied"
POSTS = [
    {
        "id": "wifi",
        "title": "Wi-Fi drops",
        "text": "On my ThinkPad T480 with Ubuntu 22.04.3 the wifi drops hourly.",
        "values": {"symptom": "the wifi drops hourly"},
        "role": "question",
        "accepted_id": "answer",
        "created": "2023-05-01 23:30",
        "url": "https://example.org/wifi",
    },
    {
        "id": "guess",
        "parent": "wifi",
        "text": "Just reboot.",
        "values": {"fix": "reboot"},
        "created": "2023-05-02",
    },
    {"id": "answer", "parent": "wifi", "text": "Turn off power saving.", "created": "2023-06-03"},
    {
        "id": "older",
        "title": "Wi-Fi drops",
        "text": "Dell, Ubuntu 20.04: the wifi drops.",
        "created": "2020-05-01",
    },
    {"id": "compiler", "text": "g++ won't link", "source": "list"},
    {"id": "letter", "text": "press g to link drive C:", "source": "list"},
    {"id": "error", "text": f"Firefox says {ERROR} at start", "values": {"error_message": ERROR}},
    {"id": "path", "text": "my notes are in /srv/bob/data/store/x.pid, which I cannot open"},
    {"id": "long", "text": "filler words " * 200 + "the touchpad freezes " + "more filler " * 200},
    {"id": "japanese", "text": "印刷ができません", "source": "list"},
]


@pytest.fixture(scope="module")
def db(new_url, new_folder, tagger):
    load(new_folder().write(0, *POSTS), url := new_url())
    return Database(url, tagger)


def ids(found):
    return [hit.post.id for hit in found.hits]


@pytest.mark.parametrize(
    ("query", "first"),
    [
        ("wifi dropping on Ubuntu 22.04", "wifi"),
        ("wi-fi ubuntu 20.04", "older"),
        ("jammy", "wifi"),
        ("wifi drops on focal", "older"),
        ("cannot open /srv/bob/data/store/x.pid: Permission denied", "error"),
        ("won’t", "compiler"),
        ("C:", "letter"),
        ("power saving", "answer"),
        ("印刷", "japanese"),
    ],
)
def test_the_best_hit(db, query, first):
    assert ids(db.search(query))[0] == first


def test_a_name_with_signs_is_not_its_letters(db):
    assert ids(db.search("g++")) == ["compiler"]


def test_a_hit_shows_its_thread_and_the_accepted_fix(db):
    [hit] = db.search("power saving").hits
    assert (hit.thread, hit.title, hit.url, hit.post_count) == (
        "wifi",
        "Wi-Fi drops",
        "https://example.org/wifi",
        3,
    )
    assert hit.created == datetime(2023, 5, 1, 23, 30, tzinfo=UTC)
    assert [*map(str, hit.setup)] == ["ThinkPad T480", "Ubuntu 22.04.3"]
    assert (hit.symptom, hit.fix) == ("the wifi drops hourly", "Turn off power saving.")


def test_a_hit_says_nothing_twice(results, url, tagger):
    text = "Ubuntu 22.04.3 says: the lock is held (11). So did Ubuntu 20.04, any Ubuntu, and Ubuntu 22.04."
    values = {"symptom": "the lock is held", "error_message": "the lock is held (11)"}
    load(results.write(0, {"id": "1", "text": text, "values": values}), url)
    [hit] = Database(url, tagger).search("lock").hits
    assert [name.version for name in hit.setup] == ["22.04.3", "20.04"]
    assert (hit.symptom, hit.error) == (None, values["error_message"])


def test_the_same_problem_beats_the_same_set_up(results, url, tagger):
    texts = ["Ubuntu 22.04 is slow", "my wifi drops", *["other"] * 10]
    load(results.write(0, *({"id": str(n), "text": text} for n, text in enumerate(texts))), url)
    assert ids(Database(url, tagger).search("wifi drops on Ubuntu 22.04"))[0] == "1"


def test_the_excerpt_of_a_long_post_holds_the_match(db):
    [hit] = db.search("touchpad freeze").hits
    excerpt = hit.post.text[slice(*hit.excerpt)]
    assert "touchpad freezes" in excerpt
    assert len(excerpt) <= 280


@pytest.mark.parametrize(
    ("filters", "threads"),
    [
        (Filters(entities=("UBUNTU",)), {"wifi", "older"}),
        (Filters(entities=("ubuntu", "Dell")), {"older"}),
        (Filters(entities=("jammy",)), {"wifi"}),
        (Filters(entities=("Ubuntu 20.04",)), {"older"}),
        (Filters(entities=("Ubuntu",), version="22.04"), {"wifi"}),
        (Filters(version="22"), {"wifi"}),
        (Filters(version="2"), set()),
        (Filters(entities=("no'such %s :name",)), set()),
        (Filters(sources=("nowhere",)), set()),
        (Filters(since=date(2023, 5, 1), until=date(2023, 5, 1)), {"wifi"}),
        (Filters(until=date(2023, 4, 30), sources=("forum", "list")), {"older"}),
        (Filters(has_fix=True), {"wifi"}),
    ],
)
def test_filters_hold_with_and_without_a_query_however_few_pass(db, filters, threads, monkeypatch):
    for query, few in product(("wifi", ""), (0, 100)):
        monkeypatch.setattr("ner.database.filters._FEW", few)
        assert {hit.thread for hit in db.search(query, filters).hits} == threads


def test_facets_count_all_pages(db):
    found = db.search("wifi", limit=1, offset=1, facets=True)
    assert (len(found.hits), found.total, found.capped) == (1, 2, False)
    assert found.facets.entities[0] == (Name("PLATFORM", "Ubuntu"), 2)
    assert found.facets.versions[0] == (Name("PLATFORM", "Ubuntu", "20.04"), 1)
    assert found.facets[2:] == ([("forum", 2)], [(2023, 1), (2020, 1)], 1)


def test_a_search_over_its_budget_still_finds_what_the_filters_allow(db, monkeypatch):
    monkeypatch.setattr(ranking, "POSTINGS", 0)
    assert ids(db.search("wifi link", Filters(entities=("Dell",)))) == ["older"]


def test_a_filter_that_few_pass_ends_the_search_early_and_says_so(results, url, tagger, monkeypatch):
    posts = [{"id": str(n), "text": "printer jams", "source": "ab"[n % 20 > 0]} for n in range(1100)]
    load(results.write(0, *posts), url)
    monkeypatch.setattr("ner.database.filters._FEW", 0)
    monkeypatch.setattr(ranking, "PATIENCE", 500)
    for enough, outcome in ((10, (25, True)), (60, (55, False))):
        monkeypatch.setattr(ranking, "ENOUGH", enough)
        assert Database(url, tagger).search("printer", Filters(sources=("a",)))[1:3] == outcome


def test_one_long_thread_does_not_crowd_out_the_rest(results, url, tagger):
    replies = [{"id": str(n), "thread": "t", "text": "printer jams"} for n in range(600)]
    load(results.write(0, {"id": "other", "text": "printer jams"}, *replies), url)
    assert Database(url, tagger).search("printer jams").total == 2


@pytest.mark.parametrize("text", ["", "NOT", '"', "wifi AND (NEAR* OR"])
def test_the_index_s_own_syntax_is_just_text(db, text):
    assert db.search(text).total == db.search(text.lower().replace("(", " ").replace("*", " ")).total


def test_a_query_over_the_limit_is_refused(db):
    assert db.search(" ".join(f"w{n}" for n in range(1800))).hits == []
    with pytest.raises(TroubletagError, match="the limit is 10,000"):
        db.search("x" * 10_001)


def test_a_thread_has_its_posts_in_order_with_their_spans(db):
    thread = db.thread("forum", "wifi")
    assert [(post.id, post.accepted) for post in thread.posts] == [
        ("wifi", False),
        ("guess", False),
        ("answer", True),
    ]
    opening = thread.posts[0]
    spans = [*opening.entities, *opening.values]
    assert [opening.text[span.start : span.end] for span in spans] == [span.text for span in spans] != []
    assert [post.id for post in db.thread("forum", "wifi", limit=1, offset=2).posts] == ["answer"]


def test_an_entity_s_profile(db):
    ubuntu = db.entity("ubuntu")
    assert ubuntu[:5] == ("PLATFORM", "Ubuntu", 2, 2, [("20.04", 1), ("22.04.3", 1)])
    assert [str(name) for name, _ in ubuntu.related] == ["Dell", "ThinkPad T480"]
    assert ubuntu.months == [("2020-05", 1), ("2023-05", 1)]
    assert db.entity("Firefox", "APPLICATION").errors == [(ERROR, 1)]
    assert db.entity("Firefox", "VENDOR") is None


def test_the_overview(db):
    assert db.overview()[:3] == (10, 8, [("forum", 5), ("list", 3)])


def test_threads_may_share_a_database(db):
    with ThreadPoolExecutor(4) as pool:
        assert {ids(found)[0] for found in pool.map(db.search, ["jammy"] * 12)} == {"wifi"}


def test_a_missing_file_is_not_made(tmp_path):
    with pytest.raises(TroubletagError, match="no database at"):
        Database(tmp_path / "typo.db")
    assert not [*tmp_path.iterdir()]


def test_terms():
    assert terms_of("The Café’s e-mail CRASHED, C# 22.04.") == [
        "cafe",
        "e",
        "mail",
        "email",
        "crash",
        "c#",
        "22.04",
    ]
