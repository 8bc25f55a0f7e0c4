import csv
import io
import shutil
from pathlib import Path

import lxml.html
import pytest

from ner.database import Database, load
from ner.web import search
from tests.database.conftest import Folder


@pytest.fixture
def client(client_of, forum_database):
    return client_of(database=forum_database)


@pytest.fixture
def read(client):
    def read_page(url, **query):
        response = client.get(url, params=query or None)
        assert response.status_code == 200, response.text
        return lxml.html.fromstring(response.text)

    return read_page


def titles(page):
    return page.xpath("//article/h2/a/text()")


def href(page, text, within="//aside"):
    return page.xpath(f"{within}//a[starts-with(normalize-space(), $text)]/@href", text=text)[0]


def test_a_hit_shows_its_thread_with_entities_fix_and_link(read):
    hit = read("/search", q="wifi drops thinkpad t480 jammy").xpath("//article")[0]

    assert hit.findtext("h2/a").startswith("Wifi drops every few minutes")
    assert "Ubuntu 22.04" in hit.xpath(".//a[@class='entity c1']/text()")
    assert "powersave" in hit.xpath("string(.//dt[.='Fix']/following-sibling::dd)")
    assert href(hit, "Original", ".") == "https://laptops.example.org/t/0#0"


def test_each_facet_leads_to_as_many_threads_as_it_counts(read):
    facets = read("/search").xpath("//aside//li/a")

    assert len(facets) > 10
    for facet in facets:
        assert len(titles(read(facet.get("href")))) == int(facet.findtext("small")), facet.text_content()


def test_filters_add_up_survive_a_new_query_and_come_off(read):
    page = read(href(read(href(read("/search", q="wifi"), "laptops.example.org")), "Has a fix"))
    assert [title[:10] for title in titles(page)] == ["Wifi drops"]

    form = dict(page.forms[0].form_values()) | {"q": "slow wifi", "since": "", "until": ""}
    assert titles(read("/search", **form)) == titles(page)
    assert len(titles(read(href(page, "Has a fix ×", "")))) == 2


def test_the_pages_of_a_search_hold_each_thread_once(read):
    pages = [read("/search", limit=3)]
    while following := pages[-1].xpath("//a[@rel='next']/@href"):
        pages.append(read(following[0]))

    assert len(pages) == 3
    assert [title for page in pages for title in titles(page)] == titles(read("/search"))


def test_a_long_thread_has_pages_and_shows_its_accepted_answer(read, monkeypatch):
    monkeypatch.setattr(search, "POSTS_A_PAGE", 2)
    first = read("/thread", source="laptops.example.org", thread="0-0")
    second = read(href(first, "Next", ""))

    assert len(first.xpath("//article")) == 2
    assert "power saving" in second.xpath("string(//article[contains(@class, 'accepted')])")
    assert not second.xpath("//a[@rel='next']")


def test_an_entity_has_its_neighbours_versions_and_plot(read):
    page = read(href(read("/"), "Ubuntu", ""))

    assert page.xpath("normalize-space(//h1)") == "Ubuntu Platform"
    assert href(page, "Firefox").startswith("/entity?name=Firefox")
    assert titles(read(href(page, "20.04"))) == ["Slow wifi on a Dell XPS 13"]
    assert "2023-06: 1" in page.xpath("//svg/rect/title/text()")


@pytest.mark.parametrize(
    "query", ["ubuntu 20.04", "wi-fi", "won't", "C:", "NOT", '"', "", "g++", "\0", "🔥", "%", "a\r\nb"]
)
def test_any_query_is_just_text(client, query):
    assert client.get("/search", params={"q": query, "entity": query, "source": query}).status_code == 200
    assert "hits" in client.get("/api/search", params={"q": query, "version": query}).json()
    assert client.get("/entity", params={"name": f"no {query}"}).status_code == 404


def test_posts_and_queries_stay_inert(read, awkward):
    found = read("/search", q=f"zebra {awkward.markup}", source=awkward.source)
    thread = read(href(found, "Zebra", "//article"))

    assert thread.xpath("string(//h1)") == awkward.title
    assert thread.xpath("string(//div[@class='text'])").split() == awkward.text.split()
    assert {"Dell", "Firefox"} <= set(thread.xpath("//div[@class='text']//a/text()"))
    for page in (found, thread, read("/"), read("/entity", name="dell")):
        assert not page.xpath("//script | //main//img | //*[@onerror]")
        assert all(url.startswith(("/", "#", "https://")) for url in page.xpath("//@href"))


def test_the_api_gives_objects_with_offsets_in_code_points(client):
    [hit] = client.get("/api/search", params={"q": "zebra"}).json()["hits"]
    [post] = client.get("/api/thread", params={key: hit[key] for key in ("source", "thread")}).json()["posts"]

    assert post == hit["post"]
    assert {"Dell", "Firefox"} <= {post["text"][each["start"] : each["end"]] for each in post["entities"]}
    assert client.get("/api/entity", params={"name": "firefox"}).json()["label"] == "APPLICATION"
    assert client.get("/api/overview").json()["threads"] == 7
    assert "/api/search" in client.get("/api/openapi.json").json()["paths"]


@pytest.mark.parametrize(
    ("url", "status", "words"),
    [
        ("/search?since=yesterday", 400, "since"),
        ("/search?page=0", 400, "page"),
        pytest.param("/search?q=" + "x" * 10_001, 400, "10,000", id="long"),
        ("/thread?source=a&thread=b", 404, "no thread"),
        ("/entity?name=nothing", 404, "mentions"),
        ("/nowhere", 404, "Not Found"),
    ],
)
def test_a_bad_request_is_explained_as_a_page_or_as_json(client, url, status, words):
    page, answer = client.get(url), client.get(f"/api{url}")

    assert page.status_code == answer.status_code == status
    assert words in lxml.html.fromstring(page.text).xpath("string(//main)")
    assert words in answer.json()["error"]


def test_a_fault_of_the_database_is_not_blamed_on_the_request_and_passes(client_of, forum_db, tmp_path):
    client = client_of(database=Database(path := shutil.copy(forum_db, tmp_path)))
    Path(path).write_bytes(b"damaged" * 100)
    answer = client.get("/api/overview")
    assert (answer.status_code, client.get("/").status_code) == (503, 503)
    assert "not a database" in answer.json()["error"]

    shutil.copy(forum_db, path)
    assert client.get("/").status_code == 200


def test_the_first_and_last_days_of_the_calendar_filter_nothing_out(read):
    assert len(titles(read("/search", since="0001-01-01", until="9999-12-31"))) == 6


@pytest.mark.parametrize("engine", ["sqlite", "postgres"])
def test_attribute_values_show_in_hits_threads_entities_and_inert_csv(client_of, tmp_path, request, engine):
    values = {"symptom": "Firefox hangs", "error_message": "-bash: no such file", "fix": "reinstall Firefox"}
    post = {"id": "1", "title": '=SUM(1,2) "é"\r\n', "created": "2024-03-04", "values": values}
    url = request.getfixturevalue("new_postgres")() if engine == "postgres" else str(tmp_path / "posts.db")
    load(Folder(tmp_path / "results").write(0, post | {"text": ". ".join(values.values())}), url)
    client = client_of(database=Database(url))
    found, thread, entity = (
        lxml.html.fromstring(client.get(path).text)
        for path in ("/search?q=firefox", "/thread?source=forum&thread=1", "/entity?name=Firefox")
    )

    assert [each.text_content() for each in found.xpath("//dd")] == ["Firefox", *values.values()]
    assert thread.xpath("//article//*[@data-attribute='fix']//text()") == ["reinstall ", "Firefox"]
    assert "no such file" in client.get(href(entity, values["error_message"], "")).text
    assert client.get("/api/entity?name=Firefox").json()["months"] == [["2024-03", 2]]
    [row] = csv.DictReader(io.StringIO(client.get(href(found, "Download")).content.decode("utf-8-sig")))
    assert (row["title"], row["error"]) == ("'" + post["title"], "'" + values["error_message"])
    assert (row["created"], row["fix"]) == ("2024-03-04", "reinstall Firefox")
