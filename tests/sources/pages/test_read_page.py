"""Pages that no profile knows."""

import gzip
import json
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ner.sources.pages import MAX_PAGE_BYTES, read_page

URL = "https://forum.example/talk/88-wifi"
TEXTS = [
    "The wifi on my ThinkPad drops every few minutes since the update.",
    "Which kernel is that? The newer ones have a fix for the power saving.",
    "Thanks, it works.",
]
LAYOUTS = {
    "cards": '<div class="x"><div><a href="/user/{name}">{name}</a> Joined: 2 May 2009</div><div>{date}</div>'
    '<div class="y">{text}</div><div class="sig">My rig is a long list of parts by Asus</div></div>',
    "rows": "<table><tr><td>By <a href='/profile?n={name}'>{name}</a> on {date}</td></tr>"
    "<tr><td>{text}</td></tr></table>",
    "headings": '<div class="x has-signature"><h3><a class="author" href="/{name}">{name}</a></h3>'
    '<i>{date}</i><div class="y">{text}</div></div>',
    "header in the body": '<div class="x"><b class="author">{name}</b> <span>{date}</span><br>{text}</div>',
}


def page(body):
    menu = '<nav><a href="/">Home</a> <a href="/help">Help and rules</a></nav>'
    return f"<title>Wifi drops | Talk</title>{menu}<h1>Wifi drops</h1>{body}<p>© Talk</p>".encode()


def thread(texts=TEXTS, layout=LAYOUTS["cards"], date="14 March 2021 09:3{}"):
    return "".join(
        layout.format(name=f"user{n}", date=date.format(n), text=text, n=n) for n, text in enumerate(texts)
    )


@pytest.mark.parametrize("layout", LAYOUTS)
def test_repeated_blocks(layout):
    posts = read_page(page(thread(layout=LAYOUTS[layout])), url=URL)
    assert [post.text for post in posts] == TEXTS
    assert [post.role for post in posts] == ["question", "reply", "reply"]
    assert [(post.author, post.created) for post in posts] == [
        (f"user{n}", datetime(2021, 3, 14, 9, 30 + n, tzinfo=UTC)) for n in range(3)
    ]
    assert {(post.thread, post.title) for post in posts} == {("/talk/88-wifi", "Wifi drops")}


def test_a_question_set_apart_from_its_replies():
    question = f"<section><time datetime='2021-03-13'>Saturday</time><article>{TEXTS[0]}</article></section>"
    posts = read_page(page(question + thread(TEXTS[1:])), url=URL)
    assert [(post.role, post.text) for post in posts] == list(
        zip(["question", "reply", "reply"], TEXTS, strict=True)
    )


@pytest.mark.parametrize("suffix", ["?page=2", "/page/2/", "?PHPSESSID=1f&start=20"])
def test_later_pages(suffix):
    posts = read_page(page(thread()), url=URL + suffix)
    assert {(post.thread, post.role) for post in posts} == {("/talk/88-wifi", "reply")}


def test_a_canonical_link_to_the_home_page_is_not_the_thread():
    posts = read_page(b'<link rel="canonical" href="/">' + page(thread()), url=URL)
    assert posts[0].thread == "/talk/88-wifi"


@pytest.mark.parametrize(
    ("anchor", "first_id"),
    [
        ("post-7310{n}", "post-73100"),
        ("post-2{n}", "/talk/88-wifi#post-20"),
        ("post-{n}", None),
        ("ember{n}7", None),
    ],
)
def test_an_anchor_is_an_id_unless_it_is_a_position(anchor, first_id):
    layout = LAYOUTS["cards"].replace("<div", f'<div id="{anchor}"', 1)
    assert read_page(page(thread(layout=layout)), url=URL)[0].id == first_id


def test_relative_dates_change_nothing():
    today, later = (read_page(page(thread(date=date)), url=URL) for date in ("2 hours ago", "3 days ago"))
    assert today == later
    assert [post.created for post in today] == [None] * 3


def test_two_posts_by_one_author_on_one_day_stay_distinct():
    layout = LAYOUTS["cards"].replace("{name}", "jo")
    posts = read_page(page(thread(layout=layout, date="14 March 2021")), url=URL)
    assert [post.author for post in posts] == ["jo", None, None]


def test_an_unnamed_quote_goes_only_if_an_earlier_post_said_it():
    error = "iwlwifi: Microcode SW error detected"
    html = page(
        thread(
            [TEXTS[0], f"<blockquote>{TEXTS[0]}</blockquote>Same", f"Log:<blockquote>{error}</blockquote>"]
        )
    )
    assert [post.text for post in read_page(html)][1:] == ["Same", f"Log:\n\n{error}"]
    assert read_page(html, keep_quotes=True)[1].text == f"{TEXTS[0]}\n\nSame"


def test_json_ld():
    answer = {
        "@type": "Answer",
        "text": "<p>Update it</p>",
        "url": f"{URL}#a4711",
        "dateCreated": "2021-03-14",
    }
    question = {
        "@type": "Question",
        "text": "Is 1 < 2?",
        "suggestedAnswer": [answer],
        "acceptedAnswer": answer,
    }
    data = json.dumps({"@type": "QAPage", "mainEntity": question})
    posts = read_page(page(f'<script type="application/ld+json">{data}</script>'), url=URL)
    assert [(post.role, post.text, post.id, post.accepted_id) for post in posts] == [
        ("question", "Is 1 < 2?", None, "a4711"),
        ("reply", "Update it", "a4711", None),
    ]


def test_markup_that_declares_only_the_first_post_loses_no_reply():
    data = json.dumps({"@type": "DiscussionForumPosting", "text": TEXTS[0][:30]})
    posts = read_page(page(f'<script type="application/ld+json">{data}</script>{thread()}'))
    assert [post.text for post in posts] == TEXTS


def test_microdata():
    html = page("""<div itemscope itemtype="https://schema.org/Question"><p itemprop="text">Why?</p>
        <div id="answer-4711" itemprop="acceptedAnswer" itemscope itemtype="https://schema.org/Answer">
        <meta itemprop="dateModified" content="2021-03-14T09:30:00+01:00">
        <p itemprop="text">Because.</p></div></div>""")
    question, answer = read_page(html)
    assert (question.text, question.id, question.accepted_id) == ("Why?", None, "answer-4711")
    assert (answer.text, answer.edited) == ("Because.", datetime(2021, 3, 14, 8, 30, tzinfo=UTC))


def test_a_page_that_is_no_thread_is_one_post():
    links = "".join(f'<li><a href="/{n}">Another article {n}</a>' for n in range(5))
    [post] = read_page(page(f"<div><p>{'</p><p>'.join(TEXTS * 2)}</p></div><ul>{links}</ul>"))
    assert post.text == "\n\n".join(TEXTS * 2)


@pytest.mark.parametrize(
    "row",
    [
        '<tr><td><a href="/talk/{n}">Trouble number {n}</a></td>'
        '<td><a href="/user/{name}">{name}</a> {date}</td></tr>',
        '<div class="x"><h3><a href="/talk/{n}">Trouble number {n}</a></h3>'
        "<span>{date}</span><p>{text}</p></div>",
    ],
)
def test_a_listing_has_no_posts(row):
    assert read_page(page(f"<table>{thread(TEXTS * 3, row)}</table>"), url=URL) == []


@pytest.mark.parametrize("body", ["", "<noscript>Enable JavaScript</noscript>", "<div>Loading...</div>"])
def test_a_shell_has_no_posts(body):
    assert read_page(f"<title>Talk</title><script src=app.js></script><body>{body}".encode()) == []


@pytest.mark.parametrize(
    ("html", "charset"),
    [
        ('<?xml version="1.0" encoding="ISO-8859-1"?><html><p>café</p></html>'.encode("latin-1"), None),
        ("<p>café</p>".encode(), None),
        ("<p>café</p>".encode("utf-16"), None),
        ("<meta charset=utf-8><p>café</p>".encode("latin-1"), "iso-8859-1"),
    ],
)
def test_encodings(html, charset):
    assert [post.text for post in read_page(html, charset=charset)] == ["café"]


def test_size_limit():
    with pytest.raises(ValueError, match="16 MiB"):
        read_page(b" " * (MAX_PAGE_BYTES + 1))


PIECES = [piece + ">" for piece in (thread() + thread(layout=LAYOUTS["rows"])).split(">")]
PIECES += ["<blockquote>", "</html>", "<h1>", '<p itemscope itemtype="Comment">', '<p itemprop="text">', "\0"]


@given(st.lists(st.sampled_from(PIECES), max_size=80))
def test_any_tag_soup_gives_at_most_one_question_and_distinct_ids(pieces):
    posts = read_page("".join(pieces).encode(), url=URL)
    ids = [post.id for post in posts if post.id]
    assert len(ids) == len(set(ids))
    assert sum(post.role == "question" for post in posts) <= 1


@pytest.mark.shared_data
def test_real_pages_have_the_right_number_of_posts(shared_data):
    exact = 0
    for path in (shared_data / "forum_pages" / "harvest").glob("*.html.gz"):
        gold = json.loads(path.with_name(path.name.replace(".html.gz", ".gold.json")).read_bytes())
        exact += len(read_page(gzip.decompress(path.read_bytes()), url=gold["url"])) == len(gold["posts"])
    assert exact >= 90
