"""Each engine's markup, cut down to a question and a reply that quotes it."""

# ruff: noqa: E501

import pytest

from ner.sources.pages import read_page
from ner.sources.pages.dom import parse
from ner.sources.pages.profile import choose_profile, shipped_profiles

ISO = "2021-03-14T09:30:00Z"
TIME = f'<time datetime="{ISO}">a while ago</time>'
SIGNATURE = '<div class="signature">My rig: Asus</div>'

# The engine, the URL of thread 7, and a post.
ENGINES = {
    "phpBB 3": (
        "viewtopic.php?f=2&t=7&sid=0a1b",
        '<div id="p{id}" class="post bg2"><div class="postbody"><p class="author">by <strong>Jo</strong>'
        ' » Sun Mar 14, 2021 9:30 am</p><div class="content">{text}</div>' + SIGNATURE + "</div></div>",
    ),
    "phpBB subsilver2": (
        "viewtopic.php?t=7",
        '<table class="tablebg"><tr><td><a name="p{id}"></a><b class="postauthor">Jo</b></td>'
        '<td><b>Posted:</b> Sun Mar 14, 2021 9:30 am</td></tr><tr><td><div class="postbody">{text}</div>'
        '<div class="postbody"><br>_________________<br>My rig: Asus</div></td></tr></table>',
    ),
    "phpBB 2": (
        "viewtopic.php?t=7",
        '<table class="forumline"><tr><td><span class="name"><a name="{id}"></a><b>Jo</b></span></td>'
        '<td><table><tr><td><span class="postdetails">Posted: Sun Mar 14, 2021 9:30 am</span></td></tr><tr>'
        '<td><span class="postbody">{text}<br>_________________<br>My rig: Asus</span></td></tr></table>'
        "</td></tr></table>",
    ),
    "vBulletin 3": (
        "showthread.php?t=7",
        '<table id="post{id}"><tr><td><a name="post{id}"></a>03-14-2021, 09:30 AM</td></tr><tr><td>'
        '<div id="post_message_{id}">{text}</div><div>__________________<br>My rig</div></td></tr></table>',
    ),
    "vBulletin 4": (
        "showthread.php?7-Wifi",
        '<li id="post_{id}"><span class="date">14.03.2021, <span class="time">09:30</span></span>'
        '<div class="postbody"><div class="content"><div id="post_message_{id}">'
        '<blockquote class="postcontent restore">{text}</blockquote></div></div></div></li>',
    ),
    "vBulletin 5": (
        "forum/hardware/7-wifi",
        f'<li class="b-post" data-node-id="{{id}}"><div class="b-post__timestamp">{TIME}</div>'
        '<div class="js-post__content-text">{text}</div></li>',
    ),
    "XenForo 1": (
        "threads/wifi.7/",
        '<li id="post-{id}" class="message"><blockquote class="messageText">{text}</blockquote>'
        '<a class="datePermalink"><span title="Mar 14, 2021 at 9:30 AM">Mar 14, 2021</span></a></li>',
    ),
    "XenForo 2": (
        "index.php?threads/wifi.7/",
        '<article class="message message--post" data-content="post-{id}"><header class="message-attribution">'
        + TIME
        + '</header><div class="bbWrapper">{text}</div><aside><div class="bbWrapper">My rig</div></aside></article>',
    ),
    "Discourse": (
        "t/wifi/7",
        f'<div id="post_{{id}}" class="topic-body crawler-post"><meta itemprop="datePublished" content="{ISO}">'
        '<div class="post">{text}</div></div>',
    ),
    "Invision 4": (
        "topic/7-wifi/",
        f'<article id="elComment_{{id}}"><div class="ipsComment_meta">{TIME}</div><div data-role="commentContent">'
        '{text}<span data-excludequote="true">Edited by Jo</span></div></article>',
    ),
    "Invision 3": (
        "index.php?showtopic=7",
        f'<div class="post_block" id="post_id_{{id}}"><div class="post_body"><abbr class="published" title="{ISO}">'
        '</abbr><div class="post entry-content">{text}<p class="edit">Edited by Jo</p></div></div></div>',
    ),
    "SMF 2": (
        "index.php?PHPSESSID=0a1b&topic=7.0",
        '<div id="forumposts"><div class="windowbg"><div class="keyinfo"><div class="smalltext">« <b>Reply #1 on:'
        '</b> March 14, 2021, 09:30:00 AM »</div></div><div class="post"><div class="inner" id="msg_{id}">{text}'
        "</div></div></div></div>",
    ),
    "MyBB": (
        "showthread.php?tid=7",
        '<div class="post" id="post_{id}"><span class="post_date">03-14-2021, 09:30 AM</span>'
        '<div class="post_body" id="pid_{id}">{text}</div></div>',
    ),
    "bbPress": (
        "topic/wifi/",
        '<div class="bbp-reply-header"><span class="bbp-reply-post-date">March 14, 2021 at 9:30 am</span></div>'
        '<div class="post-{id} type-{kind}"><div class="bbp-reply-content">{text}</div></div>',
    ),
    "Stack Exchange": (
        "questions/7/wifi",
        '<div id="{qa}" class="{qa}" data-{qa}id="{id}"><div class="js-post-body">{text}</div>'
        '<div class="user-action-time"><span title="2021-03-14 09:30:00Z">then</span></div></div>',
    ),
    "Vanilla": (
        "discussion/7/wifi",
        f'<div class="Item{{item}}" id="{{item}}_{{id}}"><span class="DateCreated">{TIME}</span>'
        '<div class="Message">{text}</div></div>',
    ),
    "FluxBB": (
        "viewtopic.php?id=7",
        '<div id="p{id}" class="blockpost"><h2><a>2021-03-14 09:30:00</a></h2><div class="postmsg">{text}'
        '<p class="postedit">Last edited by Jo</p></div></div>',
    ),
    "NodeBB": (
        "topic/7/wifi",
        '<li component="post" data-pid="{id}" data-index="{index}" data-timestamp="1615714200000">'
        '<div component="post/content">{text}</div></li><script id="ajaxify-data"></script>',
    ),
    "Flarum": (
        "d/7-wifi",
        f'<div class="PostStream-item" data-id="{{id}}">{TIME}<div class="Post-body">{{text}}</div></div>',
    ),
    "WoltLab": (
        "thread/7-wifi/",
        f'<article class="wbbPost" data-post-id="{{id}}"><header>{TIME}</header>'
        '<div class="messageText">{text}</div></article>',
    ),
    "Phorum": (
        "read.php?2,7",
        '<div id="phorum"><a name="msg-{id}"></a><div class="message"><small>March 14, 2021 09:30AM</small>'
        '<div class="message-body">{text}<div class="message-options">Reply</div></div></div></div>',
    ),
    "Khoros": (
        "t5/Laptops/wifi/td-p/7",
        '<div class="lia-thread-{kind}" data-lia-message-uid="{id}"><div class="lia-quilt-forum-message">'
        '<span class="DateTime">03-14-2021 09:30 AM</span><div class="lia-message-body-content">{text}</div>'
        "</div></div>",
    ),
}
REPLY = "<blockquote><cite>Jo wrote:</cite>Wifi drops on my Dell</blockquote>Update the firmware"


@pytest.mark.parametrize("engine", ENGINES)
def test_engine(engine):
    path, post = ENGINES[engine]
    question = post.format(id=7, index=0, kind="topic", qa="question", item="Discussion", text="Wifi drops")
    reply = post.format(id=52, index=1, kind="reply", qa="answer", item="Comment", text=REPLY)
    page = f"<title>Wifi - Forum</title><body class='postid-7'><h1>Wifi</h1>{question}{reply}"

    assert engine.startswith(choose_profile(shipped_profiles(), parse(page))[0].name)
    posts = read_page(page.encode(), url=f"https://forum.example/{path}")

    assert [(post.role, post.text) for post in posts] == [
        ("question", "Wifi drops"),
        ("reply", "Update the firmware"),
    ]
    assert posts[1].id == {"Discourse": "7/52", "Vanilla": "Comment_52"}.get(engine, "52")
    assert {(post.thread, post.title, f"{post.created:%F %R}") for post in posts} == {
        ("7", "Wifi", "2021-03-14 09:30")
    }


def test_pipermail():
    page = b"""<h1>[Help] Wifi</h1><b>Jo Bloggs</b> <a href="mailto:help">jo at example.org</a><br>
    <i>Sun Mar 14 09:30:00 UTC 2021</i>
    <ul><li>Previous message: <a href="000041.html">[Help] Wifi\n</a><li><a href="thread.html#42">[ thread ]</a></ul>
    <pre>Al wrote:\n&gt;<i> Wifi drops on my Dell\n</i>\nUpdate the firmware\n\n-- \nJo Bloggs</pre>"""
    [post] = read_page(page, url="https://lists.example/pipermail/help/2021-March/000042.html")
    assert (post.id, post.thread, post.role) == ("help/2021-March/000042", "[Help] Wifi", "reply")
    assert (post.text, f"{post.created:%F %R}") == ("Update the firmware", "2021-03-14 09:30")


@pytest.mark.parametrize(
    ("engine", "path", "pager"),
    [
        ("phpBB 3", "viewtopic.php?t=7&start=15", ""),
        (
            "phpBB 3",
            "viewtopic.php?p=52",
            '<input name="t" value="7"><ul class="pagination"><li class="active">2',
        ),
        ("XenForo 2", "threads/renamed.7/page-2", ""),
        ("SMF 2", "index.php?topic=7.15", ""),
        ("MyBB", "thread-7-page-2.html", ""),
        ("Invision 4", "topic/7-wifi/page/2/", ""),
    ],
)
def test_a_later_page_has_the_same_thread_and_only_replies(engine, path, pager):
    page = ENGINES[engine][1].format(id=52, text="Same here") + pager
    [post] = read_page(page.encode(), url=f"https://forum.example/{path}")
    assert (post.thread, post.role) == ("7", "reply")


def test_a_vbulletin_3_quote_has_no_class_of_its_own():
    quote = """<div style="margin:20px"><div class="smallfont">Quote:</div><table><tr><td class="alt2">
    <div>Originally Posted by <strong>Jo</strong></div><div>my Dell</div></td></tr></table></div>"""
    page = ENGINES["vBulletin 3"][1].format(id=52, text=f"{quote}Try this").encode()
    assert read_page(page)[0].text == "Try this"
    assert read_page(page, keep_quotes=True)[0].text == "my Dell\n\nTry this"


def test_an_unclosed_tag_does_not_swallow_the_next_post():
    post = ENGINES["phpBB 3"][1]
    page = post.format(id=7, text="<div><div><div><div>one") + post.format(id=52, text="two")
    assert [post.text for post in read_page(page.encode())] == ["one", "two"]
