import pytest

from ner.sources.mail_text import own_text, unflowed


def reply(text, keep_quotes=False):
    return own_text(text, author="Al Smith", is_reply=True, keep_quotes=keep_quotes)


@pytest.mark.parametrize(
    "text",
    [
        "On Mon, 1 Jan 2024, Jo Bloggs wrote:\n> Dell\n>> HP\n\nReboot.",
        "Reboot.\n\nOn Mon, Jan 1, 2024 at 10:00 AM Jo Bloggs <\njo@example.org> wrote:\n\n> Dell",
        "Jo Bloggs <jo@example.org> writes:\n\n> Dell\nReboot.",
        "Am 01.01.2024 um 10:00 schrieb Jo Bloggs:\n> Dell\n\nReboot.",
        "* Jo Bloggs <jo at example.org> [2024-01-01 10:00]:\n> Dell\n\nReboot.",
        "Reboot.\n\n-----Original Message-----\nFrom: Jo Bloggs\nSent: Monday\nTo: list\n\nDell",
        "Reboot.\n\nFrom: Jo Bloggs\nSent: Monday\nSubject: x\n\nDell",
        "Reboot.\n-- \nAl Smith\nThinkPad\n\nOn 1/1/24 10:00, Jo Bloggs wrote:\n> Dell",
        "> Dell\n\nReboot.\n\nAl Smith\n\nSent from my iPhone",
        "> Dell\nReboot.\n" + "_" * 47 + "\nusers mailing list\nusers at example.org\n",
        "> Dell\nReboot.\n-------------- next part --------------\nAn HTML attachment was scrubbed...",
    ],
)
def test_only_the_senders_words_stay(text):
    assert reply(text) == "Reboot."
    kept = reply(text, keep_quotes=True)
    assert "Dell" in kept
    assert "Reboot." in kept
    assert "Bloggs" not in kept
    assert "Smith" not in kept


@pytest.mark.parametrize(
    "text",
    [
        "The installer writes:\n  no space left",
        "On Ubuntu 22.04 the installer writes:\n  no space left",
        "The bounce has\nFrom: daemon\nTo: me\nSubject: failed\n\nWhy?",
        "a\n--\n" + "match\n" * 12 + "Any idea?",
    ],
)
def test_what_only_looks_like_a_quote_or_signature_stays(text):
    assert reply(text) == text


def test_a_question_has_nothing_to_quote():
    text = ">>> import numpy\nImportError"
    assert own_text(text, author="", is_reply=False, keep_quotes=False) == text


def test_flowed_lines_are_joined():
    assert (
        unflowed("Dell \nXPS \n13\n> a \n> b\n-- \nAl", delete_space=False)
        == "Dell XPS 13\n> a \n> b\n-- \nAl"
    )
