"""Profiles: small TOML files of XPaths that say where a forum engine puts its posts and links."""

import re
import tomllib
from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from typing import Annotated, Literal, TypeVar

from lxml import etree
from pydantic import AfterValidator, BaseModel, ConfigDict, ValidationError

from ner.errors import TroubletagError
from ner.sources.pages.dom import Element, one_line, unnest

FORMAT_VERSION = 1

# Breadcrumbs and jump menus lead up and out of the part of a forum that the user asked for.
_LINKS_ONWARD = """//link[@rel='next']/@href | //a[not(ancestor::*[contains(concat(@class, @id), 'crumb')
    or @id='jumpbox' or @class='navigate_section' or @class='navigation' or has-class('navlinks')])]/@href"""
_HAS_CLASS = re.compile(r"""has-class\(\s*["']([^"'\s]+)["']\s*\)""")
_LITERAL = re.compile(r""""[^"]*"|'[^']*'""")
_FILTERED_DESCENT = re.compile(rf"({_LITERAL.pattern})|//(?=(?:\w+|\*)\[)")
_POSITIONAL = re.compile(r"\[[\s(]*(?:\d|count|number|string-length)|last\(|position\(")
_CALL_OR_VARIABLE = re.compile(r"(?<![\w-])(?!(?:and|or|div|mod)\b)([A-Za-z][\w:-]*)\s*\(|(\$\w+)")


@cache
def xpath(expression: str) -> etree.XPath:
    """XPath 1.0, and `has-class('name')`. Its first test only spares most elements the second."""
    whole_word = r"(contains(@class,'\1') and contains(concat(' ',normalize-space(@class),' '),' \1 '))"
    expression = _HAS_CLASS.sub(whole_word, expression)
    if not _POSITIONAL.search(expression):
        # The same nodes where no position is asked for, and libxml2 finds them in half the time.
        expression = _FILTERED_DESCENT.sub(lambda match: match[1] or "/descendant::", expression)
    return etree.XPath(expression, smart_strings=False)


def select(expression: str | None, context: Element, url: str = "", thread: str = "") -> list[Element | str]:
    """What an XPath finds, always as a list: empty for false, for an empty string and for no XPath."""
    if not expression:
        return []
    try:
        found = xpath(expression)(context, **({"url": url, "thread": thread} if "$" in expression else {}))
    except etree.XPathError as error:  # Some faults, such as count(1), show only where a page leads to them.
        raise ValueError(f"{expression!r} is not a valid XPath ({error})") from None
    if isinstance(found, list):
        return found
    return [str(found).removesuffix(".0") if isinstance(found, float) else str(found)] if found else []


def select_elements(expression: str | None, context: Element) -> list[Element]:
    return [found for found in select(expression, context) if not isinstance(found, str)]


def select_text(expression: str | None, context: Element, url: str = "", thread: str = "") -> str:
    """The first match that is not blank."""
    matches = select(expression, context, url, thread)
    texts = (" ".join(found.split()) if isinstance(found, str) else one_line(found) for found in matches)
    return next(filter(None, texts), "")


def _checked_xpath(expression: str) -> str:
    probe = etree.Element("html")
    select(expression, probe)
    code = _LITERAL.sub("''", expression)
    if re.search(r"namespace\s*::", code):
        raise ValueError(f"{expression!r} asks for namespaces, which HTML lacks")
    # libxml2 looks a name up only when a page leads it there, which would be in the middle of a job.
    for function, variable in _CALL_OR_VARIABLE.findall(code):
        name = function.rpartition("::")[2]
        try:
            xpath(variable or f"{name}()")(probe, url="", thread="")
        except etree.XPathError as error:
            if name != "has-class" and str(error).startswith(("Unregistered", "Undefined")):
                raise ValueError(f"{expression!r} uses {variable or name}, which XPath 1.0 lacks") from None
    return expression


XPath = Annotated[str, AfterValidator(_checked_xpath)]


class Table(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Follow(Table):
    """On pages whose URL matches `on`, follow the `links` whose URL matches `to`."""

    on: re.Pattern[str] = re.compile("")
    links: XPath = _LINKS_ONWARD
    to: re.Pattern[str] = re.compile("")


class Profile(Table):
    """One engine. `conf/profile.example.toml` explains each key."""

    version: Literal[1]
    name: str
    markers: tuple[str, ...] = ()
    # From the page:
    post: XPath
    listing: XPath | None = None
    title: XPath | None = None
    thread: XPath | None = None
    thread_url: re.Pattern[str] | None = None
    later_page: XPath | None = None
    # From each post:
    body: XPath = "."
    id: XPath | None = None
    author: XPath | None = None
    created: XPath | None = None
    edited: XPath | None = None
    question: XPath | None = None
    accepted: XPath | None = None
    # From each body:
    drop: XPath | None = None
    quote: XPath | None = None
    mail: bool = False

    follow: tuple[Follow, ...] = ()


T = TypeVar("T", bound=Table)


def parse_toml(model: type[T], text: str, origin: str) -> T:
    try:
        table = tomllib.loads(text.removeprefix("\ufeff"))
        if isinstance(version := table.get("version"), int) and version > FORMAT_VERSION:
            raise TroubletagError(f"{origin} has format version {version}; upgrade troubletag to read it")
        return model.model_validate(table)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise TroubletagError(f"{origin} is not valid TOML: {error}") from None
    except OverflowError as error:
        raise TroubletagError(f"{origin} has a bad regular expression: {error}") from None
    except ValidationError as error:
        faults = error.errors()
        fault = next((fault for fault in faults if fault["type"] == "extra_forbidden"), faults[0])
        key = ".".join(map(str, fault["loc"]))
        if fault["type"] == "extra_forbidden":
            raise TroubletagError(f"{origin}: unknown key {key!r}; remove it or mend its spelling") from None
        raise TroubletagError(f"{origin}: {key}: {fault['msg'].removeprefix('Value error, ')}") from None


def parse_profile(text: str, origin: str) -> Profile:
    return parse_toml(Profile, text, origin)


@cache
def shipped_profiles() -> tuple[Profile, ...]:
    paths = sorted(files(__package__).joinpath("engines").iterdir(), key=lambda path: path.name)
    return tuple(parse_profile(path.read_text(encoding="utf-8"), path.name) for path in paths)


def choose_profile(
    profiles: Sequence[Profile], root: Element
) -> tuple[Profile | None, list[tuple[Element, Element]]]:
    """The first profile that finds posts, with each post and its body; else the first that sees a listing."""
    names = " ".join({*xpath("/descendant::*/@class")(root), *xpath("/descendant::*/@id")(root)})
    marked = [each for each in profiles if not each.markers or any(map(names.__contains__, each.markers))]
    for profile in marked:
        posts = select_elements(profile.post, root)
        if any(select(profile.body, post) for post in reversed(posts)):
            unnest(posts)
            return profile, [
                (post, body) for post in posts for body in select_elements(profile.body, post)[:1]
            ]
    return next((profile for profile in marked if select(profile.listing, root)), None), []
