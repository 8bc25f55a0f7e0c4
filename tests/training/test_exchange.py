"""Label files on their way to and from other tools."""

import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from seqeval.metrics.sequence_labeling import get_entities

from ner.errors import TroubletagError
from ner.text.split import split
from ner.training.examples import WRITERS, Example, Span, checked, misaligned, read_examples, write_examples


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    folder = tmp_path_factory.mktemp("labels")

    def read(data, name="labels.jsonl"):
        (folder / name).write_bytes(data if isinstance(data, bytes) else data.encode())
        return read_examples([str(folder / name)])

    return read


def names(example):
    return [(example.text[start:end], label) for start, end, label in example.spans]


@pytest.mark.parametrize("name", ["labels.conll", "train.txt", "eng.testa", "labels.TSV"])
@pytest.mark.parametrize("start", ["", "\ufeff-DOCSTART- -X- O O\r\n\r\n"])
def test_iob1_by_any_name(read, name, start):
    [example] = read(f"{start}Dell I-VENDOR\r\nHP B-VENDOR", name)
    assert (example.text, names(example)) == ("Dell HP", [("Dell", "VENDOR"), ("HP", "VENDOR")])
    assert write_examples([example], "conll") == b"Dell\tB-VENDOR\nHP\tB-VENDOR\n\n"


@pytest.mark.parametrize("text", ["🔥 Dell", "hi\r\nDell", "my\u00a0Dell", "İ Dell", "a\u2028Dell"])
@pytest.mark.parametrize("format", WRITERS)
def test_offsets_survive(read, text, format):
    example = Example(f"{text} 🔥", [Span(len(text) - 4, len(text), "VENDOR")])
    assert names(*read(write_examples([example], format))) == [("Dell", "VENDOR")]


@given(st.text(), st.sampled_from(list(WRITERS)), st.randoms())
def test_any_text_comes_back(read, text, format, rng):
    tokens = split([text])
    offsets = zip(
        *((each - tokens.text_starts[0]).tolist() for each in (tokens.starts, tokens.ends)), strict=True
    )
    example = Example(text, [Span(start, end, "A") for start, end in offsets if rng.random() < 0.5])
    back = read(write_examples([example], format), "labels.conll" if format == "conll" else "labels.jsonl")
    assert [name for each in back for name in names(each)] == names(example)


TAGS = ["O", "B-A", "I-A", "B-B", "I-B"]
SCRAPS = [
    *TAGS,
    "Dell",
    "🔥",
    "-DOCSTART-",
    "B-",
    "I",
    " ",
    "\t",
    "\n",
    "\r\n",
    "\n\n",
    "\0",
    "\u2028",
    "\ufeff",
]


@given(st.lists(st.lists(st.sampled_from(TAGS), min_size=1), min_size=1), st.sampled_from(["\n", "\r\n"]))
def test_any_conll_tags_mean_what_seqeval_says(read, sentences, newline):
    blocks = (newline.join(f"x NN {tag}" for tag in tags) for tags in sentences)
    for tags, example in zip(sentences, read((2 * newline).join(blocks), "labels.conll"), strict=True):
        assert [(label, start // 2, end // 2) for start, end, label in example.spans] == get_entities(tags)


@given(
    st.lists(st.sampled_from(SCRAPS) | st.sampled_from([f" {tag}\n" for tag in TAGS])), st.binary(max_size=1)
)
def test_broken_conll_is_read_or_refused_in_one_line(read, scraps, stray):
    try:
        examples = read("".join(scraps).encode() + stray, "labels.conll")
    except TroubletagError as error:
        assert re.fullmatch(r".*labels\.conll(, line \d+: | is not UTF-8).*", str(error))
    else:
        assert examples == [checked(example) for example in examples]


@pytest.mark.parametrize(
    "spans",
    [
        {"label": [[3, 7, "VENDOR"]]},
        {"labels": [[3, 7, "VENDOR"]]},
        {"entities": [{"id": 1, "start_offset": 3, "end_offset": 7, "label": "VENDOR"}], "relations": []},
    ],
)
def test_doccano_counts_utf16_units(read, spans):
    [example] = read(json.dumps({"text": "🔥 Dell"} | spans))
    assert names(example) == [("Dell", "VENDOR")]
    assert json.loads(write_examples([example], "doccano"))["label"] == [[3, 7, "VENDOR"]]


@pytest.mark.parametrize("label", [["spam"], [[0, 99, "A"]], [[-1, 2, "A"]], [["0", "2", "A"]], None])
def test_what_is_no_span_is_refused_with_its_line(read, label):
    with pytest.raises(TroubletagError, match="line 2"):
        read("\n" + json.dumps({"text": "Dell", "label": label}))


def test_a_trailing_space_and_an_end_inside_a_token(read):
    [example] = read(json.dumps({"text": "Dell sells ThinkPads now", "label": [[0, 5, "A"], [11, 19, "B"]]}))
    assert write_examples([example], "conll") == b"Dell\tB-A\nsells\tO\nThinkPads\tB-B\nnow\tO\n\n"
    assert misaligned([example], split([example.text])) == [(example, Span(11, 19, "B"))]
