from datetime import UTC, datetime
from email.message import EmailMessage

import pytest

MBOX = b"""From jo@example.org Mon Jan  1 10:00:00 2024
From: Jo Bloggs <jo@example.org>
Subject: [users] =?iso-8859-1?q?caf=E9?= wifi
Message-ID: <1.jo@example.org>
Date: Mon, 1 Jan 2024 11:00:00 +0100
Content-Type: text/plain; charset=X-UNKNOWN

It drops in the caf\xc3\xa9.

From what I see at 10:30
Date: none
>From here on, too.

From al at example.org  Tue Jan  2 10:00:00 2024
From: al at example.org (Al Smith)
Subject: [users] Re: wifi
Message-ID: <2@example.org>
In-Reply-To: <1.jo@example.org>

On Mon, Jan 1, 2024, Jo Bloggs <jo at example.org> wrote:
> It drops.

Try the caf\xe9 next door.

Al

From - Wed Jan  3 10:00:00 2024
no headers at all

From - Wed Jan  3 10:00:00 2024
Subject: Re: wifi
References: <1.jo@example.org>
 <2@example.org>

Thanks.
"""


@pytest.mark.parametrize("name", ["list.mbox", "2024-January.txt", "Inbox"])
@pytest.mark.parametrize("newline", [b"\n", b"\r\n"])
def test_an_archive(read, name, newline):
    result = read(MBOX.replace(b"\n", newline), name)
    assert result.column("text") == [
        "It drops in the café.\n\nFrom what I see at 10:30\nDate: none\nFrom here on, too.",
        "Try the café next door.",
        "Thanks.",
    ]
    first, second, _ = result.column("id")
    assert result.column("thread") == [first] * 3
    assert result.column("parent") == [None, first, second]
    assert result.column("role") == ["question", "reply", "reply"]
    assert result.column("title") == ["[users] café wifi", "[users] wifi", "wifi"]
    assert result.column("created") == [datetime(2024, 1, day, 10, tzinfo=UTC) for day in (1, 2, 3)]
    assert [reject.kind for reject in result.rejects] == ["record"]
    assert not any(word in str(result) for word in ("example.org", "Bloggs", "Smith"))


def test_a_maildir_message_keeps_its_key_when_it_is_seen(read):
    message = "Return-Path: <jo@example.org>\nSubject: Größe\n\n<html> is not shown\n"
    [new] = read(message, "inbox/new/1704.M1.host").posts
    assert read(message, "inbox/cur/1704.M1.host:2,S").posts == [new]
    assert (new["source"], new["title"], new["text"]) == ("inbox", "Größe", "<html> is not shown")


@pytest.mark.parametrize(("plain", "expected"), [("plain é", "plain é"), (" ", "Dell\n\nXPS")])
def test_mime_gives_the_body_once(read, plain, expected):
    message = EmailMessage()
    message["Subject"] = "a"
    message.set_content(plain, cte="base64")
    message.add_alternative('<p>Dell</p><p>XPS</p><blockquote type="cite">old</blockquote>', subtype="html")
    message.add_attachment("a log", filename="log.txt")
    assert read(message.as_bytes(), "a.eml").column("text") == [expected]


def test_endless_nesting_is_a_reject(read):
    [reject] = read("Subject: a\n" + "Content-Type: message/rfc822\n\n" * 2000, "a.eml").rejects
    assert "nested too deeply" in reject.reason
