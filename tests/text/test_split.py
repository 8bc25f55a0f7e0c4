from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ner.text.sentences import LONGEST_SENTENCE
from ner.text.split import presplit, split

FRAGMENTS = [
    *"aZ9 \n\r\t.,:;!?'’\"-_/\\+#$@&~()[]*=\0\xa0İ🔥語\ud800",
    "n't",
    "'s",
    "://",
    "non",
    "The",
    "e.g",
]
awkward_text = st.lists(st.sampled_from(FRAGMENTS), max_size=40).map("".join) | st.text()


def sentences(text):
    return [" ".join(words) for words in split([text]).sentences()]


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("''Word'' says \"no\"", "'' Word '' says \" no \""),
        ("C#, g++-12, GTK+, AT&T, OS/2, M$ and Pop!_OS", "C# , g++-12 , GTK+ , AT&T , OS/2 , M$ and Pop!_OS"),
        ("Wine/Proton won't run Valve’s game", "Wine / Proton wo n't run Valve ’s game"),
        ("Firefox 115.8.0esr (64-bit) at 10:55:52.", "Firefox 115.8.0esr ( 64-bit ) at 10:55:52 ."),
        ("sudo apt-get install -y --fix-broken ntfs-3g", "sudo apt-get install -y --fix-broken ntfs-3g"),
        ("edit /etc/X11/xorg.conf, ~/.bashrc or ./run.", "edit /etc/X11/xorg.conf , ~/.bashrc or ./run ."),
        (r"in C:\Users\me\ or $HOME", r"in C:\Users\me\ or $HOME"),
        ("(see https://example.org/a?b=1&c=2).", "( see https://example.org/a?b=1&c=2 ) ."),
        ("at example.org/firefox or #ubuntu", "at example.org/firefox or #ubuntu"),
        ("a non-Ubuntu Linux-based box", "a non - Ubuntu Linux - based box"),
        ("Driver=xhci_hcd...really?!", "Driver = xhci_hcd ... really ?!"),
        ("🔥Dell❤️HP 我的Acer", "🔥 Dell ❤ HP 我 的 Acer"),
        ("a\0b\xa0c\r\nd", "a b c d"),
    ],
)
def test_tokens(text, tokens):
    assert split([text]).words() == tokens.split()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("I use Ubuntu. It hangs.", ["I use Ubuntu .", "It hangs ."]),
        ("It broke on 22.04. Then I left", ["It broke on 22.04 .", "Then I left"]),
        ("no sound. any idea? thanks", ["no sound .", "any idea ?", "thanks"]),
        ("I run Firefox.It hangs", ["I run Firefox .", "It hangs"]),
        ("Ask Dr. Watson, e.g. by mail, etc. or not", ["Ask Dr . Watson , e.g . by mail , etc . or not"]),
        ('It says "failed." Now what', ['It says " failed . "', "Now what"]),
        ("run find . -name x... and wait", ["run find . -name x ... and wait"]),
        ("1. Open it\n2. Close it", ["1 . Open it", "2 . Close it"]),
        ("one\n\ntwo", ["one", "two"]),
    ],
)
def test_sentences(text, expected):
    assert sentences(text) == expected


def test_terminal_output_is_split_by_line():
    lines = [
        "$ dmesg | tail",
        "[   12.345678] usb 1-2: new high-speed USB device number 3 using xhci_hcd",
        "[   12.501234] usb 1-2: device descriptor read/64, error -71",
        "dpkg: error processing package grub-pc while it was being configured",
        "dpkg: dependency problems prevent configuration of grub",
    ]
    assert len(sentences("\n".join(lines))) == len(lines)


def test_prose_that_a_mail_program_wrapped_stays_one_sentence():
    assert (
        len(sentences("Last week I moved all of our older machines over to Red\nHat and they are fine.")) == 1
    )


@pytest.mark.parametrize("unit", ["x", "a-", "a.", "/", ")", "a ", "'s", "./*"])
def test_a_megabyte_without_a_break(unit):
    text = unit * (1_000_000 // len(unit))
    tokens = split([text])
    assert "".join(tokens.words()) == text.replace(" ", "")
    assert max(last - first for first, last in pairwise(tokens.bounds)) <= LONGEST_SENTENCE


@given(st.lists(st.sampled_from(FRAGMENTS), max_size=3).map("".join))
def test_no_rule_looks_past_the_last_text(stem):
    for text in (stem + fragment for fragment in FRAGMENTS):
        assert split([text]).sentences() == split([text, "'t://a"]).sentences()[:-1]


@given(awkward_text)
def test_tokens_are_in_order_and_hold_every_letter(text):
    tokens = split([text])
    assert (tokens.starts < tokens.ends).all()
    assert (tokens.ends[:-1] <= tokens.starts[1:]).all()
    assert [each for each in "".join(tokens.words()) if each.isalnum()] == [e for e in text if e.isalnum()]
    assert all(tokens.sentences())
    assert not any(each.isspace() for word in tokens.words() for each in word)


@given(st.lists(awkward_text, max_size=5))
def test_a_text_is_split_the_same_beside_any_others(texts):
    assert split(texts).sentences() == [words for text in texts for words in split([text]).sentences()]


@given(st.lists(awkward_text, max_size=5), st.integers(1, 20))
def test_pieces_hold_each_sentence_once(texts, size):
    tokens = split(texts)
    assert [words for piece in tokens.pieces(size) for words in piece.sentences()] == tokens.sentences()


@given(st.lists(st.lists(st.text(), max_size=4), max_size=4))
def test_ready_made_tokens_are_kept(ready):
    assert presplit(ready).sentences() == ready
