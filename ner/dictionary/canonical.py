"""Give each mention the name and the version under which a database should file it."""

from collections.abc import Iterable, Mapping
from types import NoneType

from ner.bundle import Section, pack_json, refusing_damage, unpack_json
from ner.dictionary.aliases import read_aliases, shipped_alias_files
from ner.dictionary.naming import Identity, Names, is_proper
from ner.dictionary.versions import FOLLOWING
from ner.entity import LABELS
from ner.errors import TroubletagError

_CACHE_SIZE = 100_000  # Mentions of one label.

# A mention's name and version, and whether the text after it may still give the version.
_Reading = tuple[str, str | None, bool]


class Catalog:
    """Known names and their aliases, by label."""

    def __init__(self, classes: Iterable[Names]) -> None:
        self._classes = {names.label: names for names in classes}
        self._readings: dict[str, dict[str, _Reading]] = {}

    @classmethod
    def build(cls, known: Mapping[str, Iterable[str]], alias_files: Iterable[str] = ()) -> "Catalog":
        """`known` holds names in their usual spelling; of two spellings of one name, the first counts.

        `alias_files` are the contents of CSV files. Each overrules the shipped ones and those before it.
        """
        empty = cls(Names(label, {}, ()) for label in LABELS)
        return empty.extended(known, [*shipped_alias_files(), *alias_files])

    def extended(self, known: Mapping[str, Iterable[str]], alias_files: Iterable[str] = ()) -> "Catalog":
        classes = {
            label: Names(label, dict(names.identities), names.series)
            for label, names in self._classes.items()
        }
        for label, spellings in known.items():
            classes.setdefault(label, Names(label, {}, ())).add_names(spellings)
        for content in alias_files:
            aliases = list(read_aliases(content))
            labels = {"", *map(str.casefold, classes)}
            if stray := next((alias for alias in aliases if alias.label.casefold() not in labels), None):
                raise TroubletagError(
                    f"the alias {stray.alias!r} has the label {stray.label!r}; "
                    f"use one of {', '.join(classes)}, or leave it empty"
                )
            for label, names in classes.items():
                names.add_aliases(
                    alias for alias in aliases if alias.label.casefold() in ("", label.casefold())
                )
        return Catalog(classes.values())

    def to_section(self) -> Section:
        classes = [(label, names.identities, sorted(names.series)) for label, names in self._classes.items()]
        return Section({}, {"classes": pack_json(classes)})

    @classmethod
    @refusing_damage()
    def from_section(cls, section: Section) -> "Catalog":
        return cls(
            Names(label, _as_tuples(identities), series)
            for label, identities, series in unpack_json(section.arrays["classes"])
        )

    def resolve(
        self, mentions: list[str], labels: list[str], joined: str, ends: list[int]
    ) -> tuple[list[str], list[str | None]]:
        """The names and the versions. `joined[ends[i]:]` is the text after mention `i`."""
        names, versions = [], []
        readings, version_after = self._readings, FOLLOWING.match
        for mention, label, end in zip(mentions, labels, ends, strict=True):
            try:
                name, version, is_open = readings[label][mention]
            except KeyError:
                name, version, is_open = self._read(mention, label)
            # A bare number after a command is its argument: `sleep 1.5`.
            if is_open and (found := version_after(joined, end)) and (not found["bare"] or is_proper(name)):
                version = found["stated"] or found["bracketed"] or found["bare"]
            names.append(name)
            versions.append(version)
        return names, versions

    def _read(self, mention: str, label: str) -> _Reading:
        names = self._classes.get(label) or Names(label, {}, ())
        name, version = names.identify(mention)
        readings = self._readings.setdefault(label, {})
        if len(readings) >= _CACHE_SIZE:
            readings.clear()
        reading = readings[mention] = name, version, names.has_versions and version is None
        return reading


def _as_tuples(identities: dict[str, list]) -> dict[str, Identity]:
    if not all(
        type(name) is str and type(version) in (str, NoneType) for name, version in identities.values()
    ):
        raise ValueError("a name or a version is no string")
    return {key: (name, version) for key, (name, version) in identities.items()}
