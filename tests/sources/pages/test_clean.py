import html

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ner.sources.pages.clean import html_to_text


@pytest.mark.parametrize(
    ("fragment", "text"),
    [
        ("", ""),
        ("<p>Dell</p><p>XPS</p>", "Dell\n\nXPS"),
        ("Think<b>Pad</b>\n  T480<br>next<br><br><br>last", "ThinkPad T480\nnext\n\nlast"),
        ("<table><tr><td>Dell</td><td>XPS</td></tr></table>", "Dell XPS"),
        ("Run<pre><code>if x:\n    y  = 1\n\n</code></pre>now", "Run\n\nif x:\n    y  = 1\n\nnow"),
        ("<code>if x:<br>&nbsp; &nbsp;y</code>", "if x:\n   y"),
        ("a<script>b</script><style>c</style><!-- d --> e", "a e"),
        ("<div>" * 300 + "deep", "deep"),
        ("<p>one</p></body></html><p>two</p>", "one\n\ntwo"),
        ("It says<blockquote>No such device</blockquote>", "It says\n\nNo such device"),
    ],
)
def test_text(fragment, text):
    assert html_to_text(fragment) == text


@pytest.mark.parametrize(
    "quote",
    [
        "<blockquote><div><cite>Jo wrote:</cite>my Dell</div></blockquote>",
        "<blockquote><b>Jo</b> said:<br>my Dell</blockquote>",
        "<blockquote><a href='/p/1'>Jo</a>:<br>my Dell</blockquote>",
        "<div class='quoteheader'>Quote from: Jo on May 1</div><blockquote>my Dell</blockquote>",
        "<aside class='quote'><div class='title'>Jo:</div><blockquote>my Dell</blockquote></aside>",
        "<div class='bbcode_quote'><div>Originally Posted by <b>Jo</b></div><div>my Dell</div></div>",
        "<div class='moz-cite-prefix'>On Monday, Jo wrote:</div><blockquote type='cite'>my Dell</blockquote>",
        "<div class='gmail_quote'><div class='gmail_attr'>Jo:</div><blockquote>my Dell</blockquote></div>",
    ],
)
def test_a_quoted_post_goes_and_its_author_never_stays(quote):
    assert html_to_text(f"{quote}Try this") == "Try this"
    assert html_to_text(f"{quote}Try this", keep_quotes=True).split() == ["my", "Dell", "Try", "this"]


def test_nesting_past_the_limit_is_refused_rather_than_cut():
    with pytest.raises(ValueError, match="2048"):
        html_to_text("<div>" * 3000 + "deep")


WORDS = st.text(st.characters(categories=["L", "N", "P", "S"]), min_size=1, max_size=8)


@given(
    st.lists(st.tuples(st.sampled_from(["<p>", "</p><p>", "<div>", "<br>", "<li>", "<pre>", " <b>"]), WORDS))
)
def test_no_word_is_lost_or_joined(parts):
    fragment = "".join(tag + html.escape(word) for tag, word in parts)
    assert html_to_text(fragment).split() == [word for _, word in parts]
