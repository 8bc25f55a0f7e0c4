import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ner.sources.masking import mask, mask_column


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("jo@example.org", "[email]"),
        ("jo at example.org", "[email]"),
        ("Ask Jo.B+x@mail.Example.co.uk.", "Ask [email]."),
        ("Jo <jo@example.org>: hi", "Jo <[email]>: hi"),
        ("jo@example.org: no such user", "[email]: no such user"),
        ("mail me at jo@example.org", "mail me at [email]"),
        ("mail me at jo.bloggs@example.org", "mail me at [email]"),
        ("ask jo at jo.bloggs@example.org", "ask jo at [email]"),
        ("reach me at jo.bloggs at example.org", "reach me at [email]"),
        ("<support at example.org>", "<[email]>"),
        ("jo [at] example [dot] org, jo at example dot org", "[email], [email]"),
        ("josé@bücher.example, o'neil@example.org, 'jo@example.org'", "[email], [email], '[email]'"),
        ("連絡はjo@example.orgまで", "連絡は[email]まで"),
        ("imap://jo%40example.org@imap.example.org:993/INBOX", "imap://[email]@imap.example.org:993/INBOX"),
        ("mailbox://jo@example.org/Inbox", "mailbox://[email]/Inbox"),
        ("https://example.org/?to=jo@example.org&a=1", "https://example.org/?to=[email]&a=1"),
    ],
)
def test_addresses_are_masked(text, expected):
    assert mask_column(pa.array([text, None])).to_pylist() == [expected, None]


@pytest.mark.parametrize(
    "text",
    [
        "openvpn@client.service",
        "root@10.0.0.2",
        "git@example.org:a/b.git",
        "look at kernel.org",
        "Look at kernel.org.",
        "the driver is available at nvidia.com",
        "Firefox at www.mozilla.org, Ubuntu at ubuntu.com/download",
        "scp a jo@example.org:/tmp",
        "jo@laptop:~$ ls",
        "icon@2x.png react@18.2.0 1920x1080@59.94Hz",
        "NullPointerException at java.lang.Thread.run(Thread.java:748)",
    ],
)
def test_lookalikes_stay(text):
    assert mask(text) == text


@given(
    st.lists(
        st.sampled_from(["jo", "É", "@", " at ", " AT ", ".", " dot ", "org", " ", "[at]", "-", "%40", "1"])
    )
)
def test_the_filter_misses_nothing(pieces):
    text = "".join(pieces)
    assert mask_column(pa.array([text]))[0].as_py() == mask(text)


@pytest.mark.parametrize("piece", ["a", "a.", "a@", "a@a.1", "a at ", "a'"])
def test_a_long_run_finishes(piece):
    assert mask(piece * 50_000 + " jo@example.org").endswith("[email]")
