"""A column that is looked up, such as a word's lemma or its class."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ner.bundle import Bundle, Section, pack_json, refusing_damage, strings, unpack_json
from ner.compiled import Hashes, Ints, kernel
from ner.compiled.hashing import find_all, index_of
from ner.errors import TroubletagError
from ner.text.spelling import SPELLING_COLUMNS, spell
from ner.text.split import presplit

UNKNOWN = "<unknown>"


@dataclass(frozen=True, eq=False)
class Lexicon:
    """Gives `values[codes[i]]` to a word whose spelling column `key` is `keys[i]`, else `UNKNOWN`."""

    key: str
    keys: Hashes
    codes: Ints
    values: list[str]

    @classmethod
    def of(cls, entries: Mapping[str, str]) -> "Lexicon":
        """From values by word, in any letter case."""
        return cls.by_key(
            "lower", dict(zip(keys_of(list(entries), "lower").tolist(), entries.values(), strict=True))
        )

    @classmethod
    def by_key(cls, key: str, entries: Mapping[int, str]) -> "Lexicon":
        values = sorted(set(entries.values()))
        code_of = {value: code for code, value in enumerate(values)}
        keys = sorted(entries)
        codes = np.array([code_of[entries[each]] for each in keys], np.int32)
        return cls(key, np.array(keys, np.uint64), codes, values)

    def look_up(self, words: Sequence[str]) -> list[str]:
        numbers = np.empty(len(words), np.int32)
        find_all(index_of(self.keys), keys_of(words, self.key).copy(), numbers)
        return np.array([*self.values, UNKNOWN], object)[np.append(-1, self.codes)[numbers]].tolist()

    def to_section(self) -> Section:
        return Section(
            {"key": self.key}, {"keys": self.keys, "codes": self.codes, "values": pack_json(self.values)}
        )

    @classmethod
    @refusing_damage()
    def from_section(cls, section: Section) -> "Lexicon":
        key, keys = section.meta["key"], section.array("keys", np.uint64)
        if key not in SPELLING_COLUMNS:
            raise TroubletagError(f"the bundle looks words up by the unknown {key!r}; upgrade troubletag")
        values = strings(unpack_json(section.arrays["values"]))
        return cls(
            key, keys, section.array("codes", np.int32, len(keys), within=(0, len(values) - 1)), values
        )


def with_lexicons(bundle: Bundle, lexicons: Mapping[str, Lexicon]) -> Bundle:
    """A copy of the bundle that has these columns too, in place of any with their names."""
    sections = {name: lexicon.to_section() for name, lexicon in lexicons.items()}
    return bundle.with_sections("lexicon", bundle.sections("lexicon") | sections)


def keys_of(words: Sequence[str], column: str) -> Hashes:
    """Each word's value in one of the spelling columns."""
    tokens = presplit([words])
    rows = np.empty((len(words), len(SPELLING_COLUMNS)), np.uint64)
    _spell_each(tokens.characters, tokens.starts, tokens.ends, rows)
    return rows[:, SPELLING_COLUMNS.index(column)]


@kernel
def _spell_each(text: Ints, starts: Ints, ends: Ints, rows: Hashes) -> None:
    for word in range(len(starts)):
        spell(text, starts[word], ends[word], rows[word])
