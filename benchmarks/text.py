"""POS accuracy and sentence boundaries on a treebank, the latter beside the thesis's rules as written.

python benchmarks/text.py TREEBANK [BUNDLE]
"""

import re
import sys
from collections.abc import Callable, Iterator
from itertools import accumulate

import ner
from ner.pipeline import Pipeline
from ner.text.split import presplit, split
from ner.text.treebank import TaggedSentence, read_treebank
from ner.training.evaluation import Score


def our_ends(text: str) -> list[int]:
    tokens = split([text])
    return (tokens.ends[tokens.bounds[1:] - 1] - tokens.text_starts[0]).tolist()


def thesis_ends(text: str) -> list[int]:
    return list(_thesis_ends(text))


def _thesis_ends(text: str) -> Iterator[int]:
    for mark in re.finditer(r"[.?!]", text):
        token, rest = text[: mark.start()].rpartition(" ")[2], text[mark.end() :]
        following = rest.lstrip()[:1]
        rules = [
            (mark[0] != ".", True),
            (token.endswith(('"', "'", "”")), True),
            (not rest[:1].isspace(), False),
            (token.endswith((")", "}", "]")), True),
            (token[:1].isupper() and len(token) <= 5 and following.isupper(), False),
            ("." in token, False),
            (token[:1].islower() and following.isupper(), True),
            (len(token) <= 2, False),
            (following in tuple("$({["), True),
        ]
        if next((ends for applies, ends in rules if applies), False):
            yield mark.end()


def boundary_score(treebank: list[TaggedSentence], find_ends: Callable[[str], list[int]]) -> Score:
    """Over the boundaries inside paragraphs: the end of a paragraph is given, and does not count."""
    paragraphs: list[list[str]] = []
    for sentence in treebank:
        if sentence.starts_paragraph or not paragraphs:
            paragraphs.append([])
        paragraphs[-1].append(sentence.text)
    counts = []
    for sentences in paragraphs:
        text = " ".join(sentences)
        expected = {end - 1 for end in accumulate(len(each) + 1 for each in sentences)} - {len(text)}
        found = set(find_ends(text)) - {len(text)}
        counts.append((len(expected & found), len(found), len(expected)))
    return Score(*map(sum, zip(*counts, strict=True)))


def main(uri: str, model: str | None = None) -> None:
    treebank, bundle = read_treebank(uri), ner.load(model).bundle
    columns = Pipeline(bundle, ["pos"]).columns(presplit([sentence.words for sentence in treebank]))
    penn = bundle.sections("pos")["pos"].meta["labels"]
    expected = [tag for sentence in treebank for tag in sentence.tags]
    right = sum(penn[tag - 1] == truth for tag, truth in zip(columns.ids_in("pos"), expected, strict=True))
    print(f"POS accuracy: {right / len(expected):.1%} of {len(expected):,} tokens")
    for name, find_ends in (("ours", our_ends), ("the thesis's rules", thesis_ends)):
        score = boundary_score(treebank, find_ends)
        print(f"Sentence boundaries, {name}: P {score.precision:.1%}, R {score.recall:.1%}, F {score.f:.1%}")


if __name__ == "__main__":
    main(*sys.argv[1:])
