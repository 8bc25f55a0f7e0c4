from hypothesis import given
from hypothesis import strategies as st

from ner.training.examples import Span
from ner.web.highlight import pieces

offsets = st.tuples(st.integers(0, 12), st.integers(0, 12)).map(sorted)
spans = st.lists(offsets.map(lambda ends: Span(*ends, "X")), max_size=4)


@given(st.text(min_size=12, max_size=12), spans, spans, offsets)
def test_each_character_shows_once_under_the_shortest_mark_that_covers_it(text, entities, values, window):
    cut = pieces(text, entities, values, tuple(window))

    assert "".join(piece.text for piece in cut) == text[slice(*window)]
    for place, piece in enumerate((each for each in cut for _ in each.text), window[0]):
        for shown, marks in ((piece.entity, entities), (piece.value, values)):
            covering = [mark for mark in marks if mark.start <= place < mark.end]
            assert shown in (covering or [None])
            assert all(shown.end - shown.start <= mark.end - mark.start for mark in covering)
