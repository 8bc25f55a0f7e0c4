"""From candidate names to a Trie for each class: expand, filter, insert."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator

from pygtrie import Trie

from ner.dictionary.lists import Name
from ner.dictionary.matching import AMBIGUOUS, LISTED, WELL_KNOWN
from ner.entity import LABELS
from ner.text.characters import lower
from ner.text.split import split

Key = tuple[str, ...]

LONGEST_NAME = 12  # Tokens. It also bounds the steps that matching takes from each token.
_SHORTEST_GUESS = 3  # Characters. Shorter names are only taken from lists that someone chose.
_LEGAL_FORMS = r"inc|incorporated|corp|corporation|co|company|ltd|limited|llc|gmbh|ag|kg|plc|s\.?a|b\.?v|a/s"
_COMPANY_SUFFIX = re.compile(rf"([ ,]+({_LEGAL_FORMS})\.?)+$", re.IGNORECASE)


def build_tries(
    exact: Iterable[Name], to_expand: Iterable[Name], ordinary: Collection[str]
) -> dict[str, Trie]:
    """Each Trie maps a name's lower-cased tokens to how far a match can be trusted.

    Where classes claim one name, a well-known name beats a listed one, which beats a prefix: the package
    `debian-goodies` must not make `debian` an application. Well-known names in two classes are ambiguous.
    """
    to_expand = list(to_expand)
    whole = [*exact, *to_expand]
    prefixes = [Name(prefix, name.label) for name in to_expand for prefix in expand(name)]
    ranks = [
        [name for name in whole if name.well_known],
        [name for name in whole if not name.well_known],
        prefixes,
    ]
    tries = {label: Trie() for label in LABELS}
    taken: set[Key] = set()
    for rank in ranks:
        claims: dict[Key, list[Name]] = defaultdict(list)
        for name, key in zip(rank, keys_of([name.text for name in rank]), strict=True):
            if (
                0 < len(key) <= LONGEST_NAME
                and key not in taken
                and (name.well_known or _is_telling(key, ordinary))
            ):
                claims[key].append(name)
        for key, names in claims.items():
            disputed = names[0].well_known and len({name.label for name in names}) > 1
            ambiguous = disputed or _is_ordinary(key, ordinary) or any(name.ambiguous for name in names)
            for name in names:
                tries[name.label][key] = AMBIGUOUS if ambiguous else WELL_KNOWN if name.well_known else LISTED
        taken.update(claims)
    return tries


def expand(name: Name) -> Iterator[str]:
    """`Intel Corporation` also gives `Intel`; the application `apache 2.2` gives `apache` and `apache 2`."""
    text = _COMPANY_SUFFIX.sub("", name.text.strip())
    yield text
    cuts = r"(?<=\w)(?=[^\w+#])|(?<=[^\W\d])(?=\d)" if name.label == "APPLICATION" else r"(?<=\w)(?=,? )"
    for cut in re.finditer(cuts, text):
        yield text[: cut.start()]


def keys_of(texts: list[str]) -> list[Key]:
    tokens = split(texts)
    words: list[list[str]] = [[] for _ in texts]
    for text, word in zip(tokens.text_of(tokens.starts).tolist(), tokens.words(), strict=True):
        words[text].append(lower(word))
    return [tuple(key) for key in words]


def _is_ordinary(key: Key, ordinary: Collection[str]) -> bool:
    return all(part in ordinary for word in key for part in re.findall(r"\w+", word) if not part.isdigit())


def _is_telling(key: Key, ordinary: Collection[str]) -> bool:
    """Whether a candidate that nobody chose is likely to be a name wherever it stands."""
    if len(key) > 1:
        return not _is_ordinary(key, ordinary) and key[-1] not in ordinary
    word = key[0]
    return len(word) >= _SHORTEST_GUESS and word not in ordinary and any(map(str.isalpha, word))
