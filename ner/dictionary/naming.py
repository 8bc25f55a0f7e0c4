"""The name and version of one mention, from the known spellings of its class."""

import re
from collections.abc import Iterable, Iterator

from ner.dictionary.aliases import Alias
from ner.dictionary.versions import most_exact, split_qualifiers

Identity = tuple[str, str | None]  # A name and a version.

_LONGEST_NAME = 120
_SHORTEST_NEAR_MISS = 7

_SIGNS = re.compile("[®™'’!:,]")
_TRADEMARK = re.compile(r"\((?:tm|r)\)|[®™]", re.I)
_GAP = re.compile(r" (?!\d)|(?<!\d) |(?<=.)\.(?!\d)")  # Between digits it counts: 1.0 is not 10.
_ROMAN = {"ii": "2", "iii": "3", "iv": "4", "v": "5", "vi": "6", "vii": "7", "viii": "8", "ix": "9"}
_CUT = re.compile(r"[ _-]+|(?<=[^\W\d]{2})(?=\d)")
_NUMBERED_TITLE = re.compile(r"(.+?) (?:[2-9]|I[IVX]|III|VI*)(?:$|:| -)")
_VERSION_START = re.compile(r" (?=\d|(?P<v>v))", re.I)
_CHANNEL = re.compile(r"beta|esr|nightly|stable", re.I)
_HINT_OF_VERSION = re.compile(rf"\d|[ _-](?:[IVX]+|{_CHANNEL.pattern})$", re.I)
_SEQUEL = re.compile(r"\d{1,4}|[IVX]{1,5}", re.I)
_COMPANY_SUFFIX = re.compile(
    r"(?:,? (?:inc|corp|corporation|co|company|ltd|limited|llc|gmbh|ag)\b\.?)+$", re.I
)


def key_of(spelling: str) -> str:
    """What the spellings of a name share: no letter case, spacing, punctuation or Roman numerals."""
    key = spelling.casefold()
    if key.isalnum():
        return key
    first, *others = _SIGNS.sub("", key).replace("-", " ").replace("_", " ").split() or [key]
    words = [first, *map(_ROMAN.get, others, others)]
    key = "".join(words)
    return key if key.isalpha() else _GAP.sub("", " ".join(words))


class Names:
    """The known spellings of one class. Their keys lead to what they stand for."""

    def __init__(self, label: str, identities: dict[str, Identity], series: Iterable[str]) -> None:
        self.label = label
        self.identities = identities
        self.series = set(series)  # Keys of the names after which a number is a sequel's.
        self.has_versions = label not in ("HARDWARE", "VENDOR")
        self.is_platform = label == "PLATFORM"

    def add_names(self, names: Iterable[str]) -> None:
        """A spelling that is already known keeps its meaning."""
        for name in names:
            self.identities.setdefault(key_of(name), (name, None))
            if self.label == "APPLICATION" and (title := _NUMBERED_TITLE.match(name)):
                self.series.add(key_of(title[1]))

    def add_aliases(self, aliases: Iterable[Alias]) -> None:
        """An alias overrules what is known, and takes along all that led to its spelling."""
        for alias, name, version, _ in aliases:
            self.identities.setdefault(key_of(name), (name, None))
            known, implied = self._followed(name, None)
            # A name that would lead back to its alias takes over: this respells, renames and parts names.
            if key_of(alias) in map(key_of, [name, *(step[0] for step in self._steps(name))]):
                known, implied = self.identities[key_of(name)] = name, None
            self.identities[key_of(alias)] = known, version or implied
        self.identities = {key: self._followed(*identity) for key, identity in self.identities.items()}

    def identify(self, mention: str) -> Identity:
        if known := self.identities.get(mention.casefold()):
            return known
        plain = mention if mention.isascii() and "(" not in mention else _TRADEMARK.sub(" ", mention)
        text = " ".join(plain.split()) or mention
        if len(text) > _LONGEST_NAME:
            return text, None
        if known := self._look_up(text):
            return known
        if self.label == "VENDOR":
            company = _COMPANY_SUFFIX.sub("", text) or text
            return self._look_up(company) or (company, None)
        if self.label == "HARDWARE":
            return self._model(text), None
        if not self.is_platform and not _HINT_OF_VERSION.search(text):
            return text, None
        return self._known_with_version(text) or self._unknown_with_version(text) or (text, None)

    def _look_up(self, spelling: str) -> Identity | None:
        key = key_of(spelling)
        known = self.identities.get(key)
        if known or len(key) < _SHORTEST_NEAR_MISS or not key.isalpha() or "-" in spelling:
            return known
        # Commands and packages lie too close to each other for a guess.
        near = {self.identities[slip] for slip in self.identities.keys() & _slips(key)}
        return near.pop() if len(near) == 1 and is_proper(next(iter(near))[0]) else None

    def _model(self, text: str) -> str:
        """An unlisted model of a known line: `gtx 750m` is `GeForce GTX 750M`."""
        for head, gap, tail in _cuts(text):
            if line := self.identities.get(key_of(head)):
                model = [word if word.isalpha() else word.upper() for word in tail.split()]
                return self._spelt(line[0] + (gap or " ") + " ".join(model))
        return text

    def _known_with_version(self, text: str) -> Identity | None:
        for head, gap, tail in _cuts(text):
            number, rest = split_qualifiers(tail, of_platform=self.is_platform)
            is_sequel = _SEQUEL.fullmatch(tail)
            if rest and not is_sequel and not self.is_platform:
                continue
            name, implied = self._look_up(head) or ("", None)
            # In `libfoo2` and `nvidia-340` the number tells one package from another.
            if not name or (gap != " " and not is_proper(name)):
                continue
            if is_sequel and key_of(name) in self.series:
                return self._spelt(f"{name} {tail}"), None
            # An edition alone may make another program: `Vegas Pro`, `Google Home`.
            if not rest and (number or self.is_platform or _CHANNEL.fullmatch(tail)):
                return name, most_exact(implied, number)
            if rest and self.is_platform and (release := self._release(name, rest)):
                return name, number or release
        return None

    def _release(self, name: str, text: str) -> str | None:
        """The version of a release name that belongs to this system, or to its parent: `Kubuntu jammy`."""
        for head, _, tail in [(text, "", ""), *_cuts(text)]:
            system, version = self._look_up(head) or ("", None)
            number, rest = split_qualifiers(tail, of_platform=True)
            if version and not rest and system.casefold() in name.casefold():
                return most_exact(version, number)
        return None

    def _unknown_with_version(self, text: str) -> Identity | None:
        """A whole number after an unknown program may be a sequel's, so it stays in the name."""
        for start in _VERSION_START.finditer(text):
            number, rest = split_qualifiers(text[start.end() :], of_platform=self.is_platform)
            if number and not rest and ("." in number or start["v"] or self.is_platform):
                return text[: start.start()], number
        return None

    def _steps(self, name: str) -> Iterator[Identity]:
        """What a name leads to while aliases are being added, each in turn."""
        while (step := self.identities[key_of(name)])[0] != name:
            name = step[0]
            yield step

    def _followed(self, name: str, version: str | None) -> Identity:
        for step in self._steps(name):
            name, version = step[0], version or step[1]
        return name, version

    def _spelt(self, name: str) -> str:
        return self.identities.get(key_of(name), (name, None))[0]


def is_proper(name: str) -> bool:
    """A product's name holds a capital; those of commands, packages and libraries do not count."""
    return not name.islower() and not name.startswith("lib")


def _cuts(text: str) -> list[tuple[str, str, str]]:
    """Each way to part the text in a head, a gap and a tail; the longest head comes first."""
    cuts = [(text[: gap.start()], gap[0], text[gap.end() :]) for gap in _CUT.finditer(text)]
    return [cut for cut in reversed(cuts) if cut[0] and cut[2]]


def _slips(key: str) -> Iterator[str]:
    """The key with two neighbours swapped, or a letter doubled or undoubled. The first letter stays."""
    for place in range(1, len(key) - 1):
        before, this, following, after = key[:place], key[place], key[place + 1], key[place + 2 :]
        yield before + this + after if this == following else before + following + this + after
        yield before + this + this + following + after
