"""A column that is looked up, such as a word's lemma or its class."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ner.bundle import Bundle, Section, pack_json, unpack_json
from ner.compiled import Hashes, Ints, kernel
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
        keys = keys_of(words, self.key)
        places = self.keys.searchsorted(keys).clip(max=len(self.keys) - 1)
        codes = np.where(self.keys[places] == keys, self.codes[places], -1)
        return np.array([*self.values, UNKNOWN], object)[codes].tolist()

    def to_section(self) -> Section:
        return Section(
            {"key": self.key}, {"keys": self.keys, "codes": self.codes, "values": pack_json(self.values)}
        )

    @classmethod
    def from_section(cls, section: Section) -> "Lexicon":
        arrays = section.arrays
        return cls(section.meta["key"], arrays["keys"], arrays["codes"], unpack_json(arrays["values"]))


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
