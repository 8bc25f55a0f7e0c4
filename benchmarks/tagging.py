"""Tagging speed on one core, beside spaCy's NER and the plain NLTK + pygtrie + CRFsuite stack.

python benchmarks/tagging.py CORPUS
"""

import random
import sys
import time
from collections.abc import Callable
from typing import Any

import pyarrow as pa
from peers import plain_stack, read_texts, trained_spacy

import ner
from ner.text.split import split

SAMPLE_POSTS = 5_000
TRAINING_POSTS = 1_500
SHORT_POST = 200  # Characters.


def tokens_per_second(tag: Callable[[], Any], texts: list[str]) -> float:
    """In our tokens, and in processor time, which is one core's work whatever the threads."""
    tokens = sum(len(split(texts[first : first + 10_000]).starts) for first in range(0, len(texts), 10_000))
    started = time.process_time()
    tag()
    return tokens / (time.process_time() - started)


def fresh_tagger() -> ner.Tagger:
    """With its kernels loaded and its word cache empty."""
    ner.load().tag_arrow(pa.array(["Firefox 115 on Ubuntu"]))
    return ner.load()


def main(corpus: str) -> None:
    texts = read_texts(corpus)
    drawn = random.Random(0).sample(texts, min(len(texts), SAMPLE_POSTS + TRAINING_POSTS))
    sample, training = drawn[TRAINING_POSTS:], drawn[:TRAINING_POSTS]
    short = [text for text in sample if len(text) < SHORT_POST]
    nlp, plain, array = trained_spacy(training), plain_stack(training), pa.array(texts)
    bulk, listed, single = fresh_tagger(), fresh_tagger(), fresh_tagger()

    piped = tokens_per_second(lambda: [doc.ents for doc in nlp.pipe(sample)], sample)
    called = tokens_per_second(lambda: [nlp(text).ents for text in short], short)
    rows = [
        ("spaCy's NER, `nlp.pipe`", piped, piped),
        ("NLTK + pygtrie + CRFsuite", tokens_per_second(lambda: list(map(plain, sample)), sample), piped),
        ("`tag_arrow`, the whole corpus", tokens_per_second(lambda: bulk.tag_arrow(array), texts), piped),
        ("`tag`, a list of 5,000 posts", tokens_per_second(lambda: listed.tag(sample), sample), piped),
        ("spaCy's NER, one short post a call", called, called),
        (
            "`tag`, one short post a call",
            tokens_per_second(lambda: [single.tag([t]) for t in short], short),
            called,
        ),
    ]
    print("| What | Tokens a second | Times spaCy |\n|---|--:|--:|")
    for name, speed, peer in rows:
        print(f"| {name} | {speed:,.0f} | {speed / peer:.1f} |")


if __name__ == "__main__":
    main(*sys.argv[1:])
