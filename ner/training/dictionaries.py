"""Put dictionaries, and the catalog of canonical names, into a bundle."""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import product
from pathlib import Path

from ner.bundle import Bundle
from ner.dictionary import debian
from ner.dictionary.build import build_tries
from ner.dictionary.canonical import Catalog
from ner.dictionary.lists import Name, shipped_names, shipped_non_names
from ner.dictionary.matching import Tries, flatten, unflatten
from ner.errors import TroubletagError
from ner.text.characters import lower
from ner.text.lexicon import Lexicon, with_lexicons


def build_dictionaries(
    bundle: Bundle,
    own: Sequence[Name] = (),
    aliases: Sequence[str] = (),
    *,
    share: Path = debian.SHARE,
    package_index: Path | None = None,
) -> Bundle:
    """Replace the bundle's dictionaries by ones made of the public lists, the shipped ones and `own`."""
    ordinary, jargon, shipped = debian.ordinary_words(share), shipped_non_names(), list(shipped_names())
    tries = build_tries(shipped, [*own, *debian.public_names(share, package_index)], ordinary | jargon)
    english = (
        debian.proper_nouns(share) | dict.fromkeys(jargon, "jargon") | dict.fromkeys(ordinary, "ordinary")
    )
    bundle = with_lexicons(bundle, {"english": Lexicon.of(dict(sorted(english.items())))})
    return _with_names(bundle, tries, Catalog.build(_by_label([*own, *shipped]), aliases))


def add_names(bundle: Bundle, names: Sequence[Name], aliases: Sequence[str] = ()) -> Bundle:
    """Add names just as they are written. Each leaves the class that it was listed under before."""
    if not bundle.sections("dictionary"):
        raise TroubletagError("the bundle holds no dictionaries to add to; run `troubletag dictionary build`")
    words = [part for name in names for part in re.findall(r"\w+", lower(name.text))]
    kinds = Lexicon.from_section(bundle.sections("lexicon")["english"]).look_up(words)
    added = build_tries(
        names, [], {word for word, kind in zip(words, kinds, strict=True) if kind == "ordinary"}
    )
    tries = unflatten(bundle.sections("dictionary")["names"])
    for trie, key in product(tries.values(), [key for new in added.values() for key in new]):
        trie.pop(key, None)
    for label, new in added.items():
        tries[label].update(new)
    catalog = Catalog.from_section(bundle.sections("catalog")["names"])
    return _with_names(bundle, tries, catalog.extended(_by_label(names), aliases))


def _with_names(bundle: Bundle, tries: Tries, catalog: Catalog) -> Bundle:
    bundle = bundle.with_sections("dictionary", {"names": flatten(tries)})
    bundle = bundle.with_sections("catalog", {"names": catalog.to_section()})
    return bundle.with_note("dictionaries", **{label: len(trie) for label, trie in tries.items()})


def _by_label(names: Sequence[Name]) -> dict[str, list[str]]:
    spellings = defaultdict(list)
    for name in names:
        spellings[name.label].append(name.text)
    return spellings
