from pathlib import Path

import pytest

from ner.errors import TroubletagError
from ner.sources.pages import read_page
from ner.sources.pages.profile import parse_profile

EXAMPLE = Path(__file__).parents[3] / "conf" / "profile.example.toml"
LEAST = 'version = 1\nname = "Ours"\n'


def test_the_example_profile():
    page = b"""<h1>No sound</h1>
    <div class="ticket-entry first" data-entry="1">
      <div class="words">Silence<div class="footer">Jo</div></div></div>
    <div class="ticket-entry solution" data-entry="2" data-edited="2021-03-14">
      <div class="words"><div class="earlier">Silence</div>Unmute it</div></div>"""
    profiles = [parse_profile(EXAMPLE.read_text(), "example")]
    question, answer = read_page(page, url="https://desk.example/tickets/9", profiles=profiles)
    assert (question.text, question.thread, question.accepted_id) == ("Silence", "9", "2")
    assert (answer.text, answer.role, answer.edited.day) == ("Unmute it", "reply", 14)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (LEAST + 'psot = "//div"', "unknown key 'psot'"),
        (LEAST, "post: Field required"),
        (LEAST + 'post = "//div["', "not a valid XPath"),
        (LEAST + 'post = "//div[matches(@id, 1)]"', "uses matches"),
        (LEAST + 'post = "//div[@id = $page]"', r"uses \$page"),
        (LEAST + 'post = "//div"\nthread_url = "("', "thread_url"),
        (LEAST + "post = //div", "not valid TOML"),
        ("version = 2\nnew = 1", "upgrade troubletag"),
    ],
)
def test_a_bad_profile_is_refused_in_one_line(text, message):
    with pytest.raises(TroubletagError, match=f"^ours.toml.*{message}[^\n]*$"):
        parse_profile(text, "ours.toml")
