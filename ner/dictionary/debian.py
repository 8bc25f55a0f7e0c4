"""Collect candidate names, and ordinary words, from the public lists that Debian packages."""

import csv
import re
import subprocess
from collections.abc import Iterator
from pathlib import Path

from lxml import etree

from ner.dictionary.lists import Name
from ner.errors import TroubletagError

SHARE = Path("/usr/share")
_FIELDS = {"15": "place", "18": "person"}  # WordNet's lexicographer files.


def packaged(share: Path, path: str, package: str) -> Path:
    if not (share / path).exists():
        raise TroubletagError(f"{share / path} is missing; install Debian's package {package}")
    return share / path


def ordinary_words(share: Path = SHARE) -> set[str]:
    """Only the lower-case entries count: the list also holds Firefox and Ubuntu."""
    return {word for word in _english(share) if word.islower()}


def proper_nouns(share: Path = SHARE) -> dict[str, str]:
    """Lower-cased words that English writes with a capital, and rare nouns, each with its kind."""
    kinds: dict[str, str] = {}
    for line in packaged(share, "wordnet/data.noun", "wordnet-base").read_text("utf-8").splitlines():
        if not line.startswith(" "):
            _, field, _, count, *rest = line.split()
            for word in rest[: 2 * int(count, 16) : 2]:
                if "_" not in word:
                    kinds.setdefault(
                        word.lower(), _FIELDS.get(field, "proper") if word[0].isupper() else "rare"
                    )
    return dict.fromkeys((word.lower() for word in _english(share) if word[0].isupper()), "proper") | kinds


def _english(share: Path) -> list[str]:
    words = packaged(share, "dict/american-english", "wamerican").read_text("utf-8").split()
    return [word for word in words if word.isalpha()]


def public_names(share: Path = SHARE, package_index: Path | None = None) -> Iterator[Name]:
    yield from _packages(package_index)
    yield from _devices(packaged(share, "misc/pci.ids", "pci.ids"))
    yield from _devices(packaged(share, "misc/usb.ids", "usb.ids"))
    yield from _operating_systems(packaged(share, "osinfo/os", "osinfo-db"))
    yield from _releases(packaged(share, "distro-info", "distro-info-data"))


def _packages(index: Path | None) -> Iterator[Name]:
    try:
        text = index.read_bytes() if index else subprocess.check_output(["apt-cache", "dumpavail"])
    except (OSError, subprocess.CalledProcessError) as error:
        raise TroubletagError(f"cannot read the package index ({error}); give a Packages file") from error
    packages = re.findall(rb"^Package: (\S+)", text, re.MULTILINE)
    if not packages:
        raise TroubletagError("the package index is empty; run `apt-get update`, or give a Packages file")
    return (Name(package.decode(), "APPLICATION") for package in packages)


def _devices(path: Path) -> Iterator[Name]:
    vendors_and_devices = path.read_text("utf-8", "replace").split("\nC 00")[0]  # Device classes follow.
    for indent, entry in re.findall(r"^(\t?)[0-9a-f]{4}  (.+)", vendors_and_devices, re.MULTILINE):
        # `GM204 [GeForce GTX 970 / 980]` gives a chip and the names that it is sold under.
        for name in re.split(r"[\[\]]| / ", re.sub(r"\(.*?\)", "", entry)):
            yield Name(name, "HARDWARE" if indent else "VENDOR")


def _operating_systems(folder: Path) -> Iterator[Name]:
    for path in sorted(folder.glob("*/*.xml")):
        system = etree.parse(path)
        for name in system.xpath("os/name[not(@xml:lang)]/text() | os/codename[not(@xml:lang)]/text()"):
            yield Name(name.removeprefix("Microsoft "), "PLATFORM")
        for name in system.xpath("os/vendor[not(@xml:lang)]/text()"):
            if re.search(r"\b(Inc|Corporation|Ltd|GmbH)\b", name):  # The others are named after their system.
                yield Name(str(name), "VENDOR")


def _releases(folder: Path) -> Iterator[Name]:
    for path in sorted(folder.glob("*.csv")):
        for release in csv.DictReader(path.read_text("utf-8").splitlines()):
            for name in (release["codename"], release["series"]):
                yield Name(name, "PLATFORM", well_known=True)
