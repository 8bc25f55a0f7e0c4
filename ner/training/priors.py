"""How often each word was part of an entity in the labelled texts, as lexicons."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from ner.text.lexicon import Lexicon, keys_of
from ner.text.split import split
from ner.training.examples import Example, tags_of

# A column, and the spelling column that it is looked up by.
PRIORS = {"prior": "lower", "form_prior": "form", "head_prior": "head", "typo_prior": "letters"}


def count_tags(examples: Sequence[Example]) -> Counter[tuple[str, str]]:
    """How often each word has each tag."""
    tokens = split([example.text for example in examples])
    tags = (tag for sentence in tags_of(examples, tokens) for tag in sentence)
    return Counter(zip(tokens.words(), tags, strict=True))


def prior_lexicons(counts: Counter[tuple[str, str]]) -> dict[str, Lexicon]:
    words = [word for word, _ in counts]
    lexicons = {}
    for column, key in PRIORS.items():
        tags_by_key: dict[int, Counter[str]] = defaultdict(Counter)
        for hashed, ((_, tag), count) in zip(keys_of(words, key).tolist(), counts.items(), strict=True):
            tags_by_key[hashed][tag] += count
        lexicons[column] = Lexicon.by_key(
            key, {hashed: _summary(tags) for hashed, tags in tags_by_key.items()}
        )
    return lexicons


def _summary(tags: Counter[str]) -> str:
    """The commonest entity tag, with a rough share and a rough count."""
    total = tags.total()
    weight = "few" if total < 3 else "many"
    inside = [(count, tag) for tag, count in tags.items() if tag != "O"]
    if not inside:
        return f"O {weight}"
    share = 1 - tags["O"] / total
    return f"{max(inside)[1]} {sum(share >= step for step in (0.1, 0.4, 0.8))} {weight}"
