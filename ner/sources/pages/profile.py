"""Profiles: small TOML files of XPaths that say where a forum engine puts its posts and links."""

import re
import tomllib
from functools import cache
from typing import Annotated, TypeVar

from lxml import etree
from pydantic import AfterValidator, BaseModel, ConfigDict, ValidationError

from ner.errors import TroubletagError

FORMAT_VERSION = 1

_HAS_CLASS = re.compile(r"""has-class\(\s*["']([^"'\s]+)["']\s*\)""")


@cache
def xpath(expression: str) -> etree.XPath:
    """XPath 1.0, and `has-class('name')`. Its first test is redundant, but spares most elements the second."""
    whole_word = r"(contains(@class,'\1') and contains(concat(' ',normalize-space(@class),' '),' \1 '))"
    return etree.XPath(_HAS_CLASS.sub(whole_word, expression), smart_strings=False)


def _checked_xpath(expression: str) -> str:
    try:
        xpath(expression)(etree.Element("html"))
    except etree.XPathError as error:
        raise ValueError(f"{expression!r} is not a valid XPath ({error})") from None
    return expression


XPath = Annotated[str, AfterValidator(_checked_xpath)]


class Table(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Profile(Table):
    version: int
    name: str
    post: XPath


T = TypeVar("T", bound=Table)


def parse_toml(model: type[T], text: str, origin: str) -> T:
    try:
        table = tomllib.loads(text)
        if isinstance(version := table.get("version"), int) and version > FORMAT_VERSION:
            raise TroubletagError(f"{origin} has format version {version}; upgrade troubletag to read it")
        return model.model_validate(table)
    except tomllib.TOMLDecodeError as error:
        raise TroubletagError(f"{origin} is not valid TOML: {error}") from None
    except ValidationError as error:
        raise TroubletagError(f"{origin}: {error.errors()[0]}") from None


def parse_profile(text: str, origin: str) -> Profile:
    return parse_toml(Profile, text, origin)


@cache
def shipped_profiles() -> tuple[Profile, ...]:
    return ()
