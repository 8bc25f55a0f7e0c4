import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from seqeval.metrics import classification_report

from ner import TroubletagError
from ner.text.split import split
from ner.training.evaluation import ALL, score
from ner.training.examples import Example, Span, example_of, misaligned, read_examples, tags_of, to_json_lines
from ner.training.replacement import with_made_up_names
from ner.training.standoff import checksum, restore

TAGS = ["O", "B-X", "I-X", "B-Y", "I-Y"]


def read(tmp_path, name, content):
    (tmp_path / name).write_bytes(content.encode())
    return read_examples([str(tmp_path / name)])


def names(example):
    return [(example.text[start:end], label) for start, end, label in example.spans]


def record(text, *spans):
    return json.dumps({"text": text, "entities": [Span(*span)._asdict() for span in spans]})


def test_conll_in_iob1_with_a_marker_and_no_final_newline(tmp_path):
    [example] = read(tmp_path, "a.conll", "-DOCSTART- O\r\n\r\nDell I-VENDOR\r\nHP\tB-VENDOR")
    assert (example.text, names(example)) == ("Dell HP", [("Dell", "VENDOR"), ("HP", "VENDOR")])


def test_marked_text(tmp_path):
    [example] = read(tmp_path, "a.txt", "\n🔥 {VENDOR:Dell} {HARDWARE:XPS 13} runs ${x} {a:b}\n")
    assert example.text == "🔥 Dell XPS 13 runs ${x} {a:b}"
    assert names(example) == [("Dell", "VENDOR"), ("XPS 13", "HARDWARE")]


def test_json_lines_come_back(tmp_path):
    examples = [Example("my\u2028Dell", [Span(3, 7, "VENDOR")], "7@0")]
    assert read(tmp_path, "a.jsonl", "\ufeff" + to_json_lines(examples).decode()) == examples


def test_a_trailing_space_leaves_the_next_word_outside_and_a_cut_token_is_reported(tmp_path):
    examples = read(tmp_path, "a.jsonl", record("Dell runs Firefox", (0, 5, "V"), (10, 14, "A")))
    tokens = split([examples[0].text])
    assert tags_of(examples, tokens) == [["B-V", "O", "B-A"]]
    assert [span for _, span in misaligned(examples, tokens)] == [(10, 14, "A")]


@pytest.mark.parametrize(
    ("line", "fault"),
    [
        ("{", "line 2"),
        ('{"text": "a"}', "line 2: the field 'entities' is missing"),
        (record("Dell", (0, 9, "V")), "line 2: the span 0:9"),
        (record("Dell XPS", (0, 8, "V"), (5, 8, "H")), "line 2: the span 5:8"),
    ],
)
def test_a_bad_record_is_named_by_its_line(tmp_path, line, fault):
    with pytest.raises(TroubletagError, match=fault):
        read(tmp_path, "a.jsonl", record("fine") + "\n" + line)


@given(st.lists(st.lists(st.tuples(st.sampled_from(TAGS), st.sampled_from(TAGS)), min_size=1), min_size=1))
def test_scores_agree_with_seqeval(sentences):
    sentences = [*sentences, [("B-X", "B-X")]]  # seqeval fails where there is no entity at all.
    sides = [[[pair[side] for pair in sentence] for sentence in sentences] for side in (0, 1)]
    ours = score(*([example_of(["w"] * len(tags), tags).spans for tags in side] for side in sides))
    report = classification_report(*sides, output_dict=True, zero_division=0)
    assert ours.keys() - {ALL} == {label for label in report if not label.endswith(" avg")}
    for label, each in ours.items():
        expected = report["micro avg" if label == ALL else label]
        assert [each.precision, each.recall, each.f, each.expected] == pytest.approx(list(expected.values()))


def test_a_made_up_name_keeps_its_case_its_version_and_the_other_spans():
    example = Example(
        "Ubuntu 22.04 on a Dell hangs during booting", [Span(0, 12, "PLATFORM"), Span(18, 22, "VENDOR")]
    )
    copy, *_ = with_made_up_names([example], {"ubuntu"})
    word = copy.text.split()[0]
    assert word.istitle()
    assert word != "Ubuntu"
    assert names(copy) == [(f"{word} 22.04", "PLATFORM"), ("Dell", "VENDOR")]


def test_labels_without_text_are_joined_to_their_posts(tmp_path):
    labels, corpus = tmp_path / "labels.tsv", tmp_path / "corpus.jsonl"
    labels.write_text(f"# A comment\n7\t4\t11\t{checksum('My Dell')}\t3,7,VENDOR\n")
    corpus.write_text('{"id": "7", "text": "Hi. My Dell"}')
    assert restore(str(labels), [str(corpus)]) == [Example("My Dell", [Span(3, 7, "VENDOR")], "7@4")]
    for post, fault in [
        ('{"id": "7", "text": "Hi. My Acer"}', "differs"),
        ('{"id": "8", "text": "a"}', "lacks"),
    ]:
        corpus.write_text(post)
        with pytest.raises(TroubletagError, match=fault):
            restore(str(labels), [str(corpus)])


@pytest.mark.shared_data
def test_no_stored_label_comes_from_a_reserved_post(shared_data, pytestconfig):
    reserved = set((shared_data / "reserved_ids.txt").read_text().splitlines())
    files = list((pytestconfig.rootpath / "conf/training").glob("*.tsv"))
    assert files
    for file in files:
        assert reserved.isdisjoint(line.split("\t")[0] for line in file.read_text().splitlines())
