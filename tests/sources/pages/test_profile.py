import json
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ner.errors import TroubletagError
from ner.sources.pages import read_page
from ner.sources.pages.profile import parse_profile
from ner.sources.warc import Page, posts_of

EXAMPLE = Path(__file__).parents[3] / "conf" / "profile.example.toml"
LEAST = 'version = 1\nname = "Ours"\n'
URL = "https://desk.example/tickets/9"
PAGE = b"""<h1>No sound</h1>
<div class="ticket-entry first" data-entry="1">
  <div class="words">Silence<div class="footer">Jo</div></div></div>
<div class="ticket-entry solution" data-entry="2" data-edited="2021-03-14">
  <div class="words"><div class="earlier">Silence</div>Unmute it</div></div>"""


def test_the_example_profile():
    profiles = [parse_profile(EXAMPLE.read_text(), "example")]
    question, answer = read_page(PAGE, url=URL, profiles=profiles)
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
        pytest.param(LEAST + "post = " + "[" * 5000, "not valid TOML", id="deep"),
        (LEAST + 'post = "//div"\nthread_url = "a{99999999999}"', "bad regular expression"),
        (LEAST + 'post = "namespace::*"', "namespaces"),
        ("version = 2\nnew = 1", "upgrade troubletag"),
    ],
)
def test_a_bad_profile_is_refused_in_one_line(text, message):
    with pytest.raises(TroubletagError, match=f"^ours.toml.*{message}[^\n]*$"):
        parse_profile(text, "ours.toml")


def test_an_xpath_that_fails_only_on_a_page_rejects_that_page():
    [reject] = posts_of(Page(PAGE, URL), profiles=[parse_profile(LEAST + 'post = "//div[count(1)]"', "ours")])
    assert "'//div[count(1)]' is not a valid XPath" in reject.reason


def read_with(text):
    """A profile may be refused, and a page rejected. Nothing else may go wrong."""
    with suppress(TroubletagError):
        assert posts_of(Page(PAGE, URL), profiles=[parse_profile(text, "ours.toml")])


XPATH_KEYS = "post listing title thread later_page body id author created question accepted drop quote"
STEPS = "/ . .. //div //* div /html @class //@* text() //node() namespace::* ancestor::* 1 'a' $url true()"
FORMS = "{}[{}] {}/{} {}|{} count({})+{} concat({},{}) ({})[{}] //div[name({})={}] //div[not({},{})]"
xpaths = st.recursive(
    st.sampled_from(STEPS.split()),
    lambda inner: st.builds(str.format, st.sampled_from(FORMS.split()), inner, inner),
    max_leaves=3,
)


@settings(max_examples=400)
@given(st.dictionaries(st.sampled_from(XPATH_KEYS.split()), xpaths, min_size=1, max_size=2))
def test_any_xpaths(keys):
    read_with(
        LEAST + "".join(f"{key} = {json.dumps(xpath)}\n" for key, xpath in ({"post": "//div"} | keys).items())
    )


@given(
    st.integers(0, len(EXAMPLE.read_text())),
    st.integers(0, 9),
    st.text("'\"[](){}=/@$\\*?.,9a\n\0é", max_size=3),
)
def test_any_damage(at, lost, junk):
    text = EXAMPLE.read_text()
    read_with(text[:at] + junk + text[at + lost :])
