"""Posts that a page declares in schema.org markup, as microdata or JSON-LD."""

import html
import re
from collections.abc import Iterator
from typing import Any

import orjson

from ner.sources.pages.dom import Element, one_line, parse, unnest
from ner.sources.pages.found import Found
from ner.sources.pages.profile import xpath

_OPENINGS = ("DiscussionForumPosting", "SocialMediaPosting", "Question")
_REPLIES = ("Answer", "Comment", "UserComments")
_TEXT = ("text", "articleBody", "commentText")
_CREATED = ("datePublished", "dateCreated", "commentTime")
_MARKUP = re.compile(r"</(?:p|div|a|pre|code|span|b|i|strong|em|li|blockquote)>|<br ?/?>")
_ID_IN_URL = re.compile(r"#([\w-]*\d[\w-]*)$")


def microdata_posts(root: Element) -> list[Found]:
    properties: dict[Element, dict[str, Element]] = {}
    for element in xpath("descendant::*[@itemprop]")(root):
        for item in xpath("ancestor::*[@itemscope or @itemtype][1]")(element):
            for name in element.get("itemprop").split():
                properties.setdefault(item, {}).setdefault(name, element)
    posts = []
    for item, values in properties.items():
        kind, body = _kind(item.get("itemtype")), _first(values, _TEXT)
        if kind and body is not None:
            posts.append(
                Found(
                    body=_as_element(body.get("content", "")) if body.tag == "meta" else body,
                    frame=[item],
                    author=_value(properties.get(values.get("author"), {}).get("name", values.get("author"))),
                    created=_value(_first(values, _CREATED)),
                    edited=_value(values.get("dateModified")),
                    is_question=True if kind == "Question" else False if kind == "Answer" else None,
                    accepted="acceptedAnswer" in item.get("itemprop", ""),
                )
            )
    unnest([post.frame[0] for post in posts])
    return posts


def json_ld_posts(root: Element) -> list[Found]:
    posts: dict[tuple[str, str], Found] = {}  # A post is often listed twice.
    for script in root.iter("script"):
        if script.get("type") == "application/ld+json":
            try:
                data = orjson.loads(script.text or "")
            except orjson.JSONDecodeError:
                continue  # The page's own markup still has the posts.
            for key, item in _items(data):
                kind, text = _kind(item.get("@type")), _first(item, _TEXT)
                if kind and isinstance(text, str):
                    post = _json_ld_post(item, text, kind)
                    post = posts.setdefault((one_line(post.body), post.created or post.author), post)
                    post.accepted |= key == "acceptedAnswer"
    # Several questions are a list of FAQs or of threads.
    return list(posts.values()) if sum(bool(post.is_question) for post in posts.values()) < 2 else []


def _json_ld_post(item: dict[str, Any], text: str, kind: str) -> Found:
    author = item.get("author")
    anchor = _ID_IN_URL.search(str(item.get("url"))) or _ID_IN_URL.search(str(item.get("@id")))
    return Found(
        body=_as_element(text),
        anchor=anchor[1] if anchor else "",
        author=str((author.get("name") if isinstance(author, dict) else author) or ""),
        created=str(_first(item, _CREATED) or ""),
        edited=str(item.get("dateModified") or ""),
        is_question=kind in _OPENINGS,
    )


def _items(data: Any) -> Iterator[tuple[str, dict[str, Any]]]:
    """Every object in the data, in order, with the key that it stands under."""
    stack = [("", data)]
    while stack:
        key, value = stack.pop()
        if isinstance(value, list):
            stack += [(key, each) for each in reversed(value)]
        elif isinstance(value, dict):
            yield key, value
            stack += reversed(value.items())


def _kind(declared: Any) -> str:
    kinds = re.findall(r"\w+", str(declared))
    return next((kind for kind in kinds if kind in _OPENINGS + _REPLIES), "")


def _first(values: dict[str, Any], keys: tuple[str, ...]) -> Any:
    return next((values[key] for key in keys if key in values), None)


def _value(element: Element | None) -> str:
    return "" if element is None else element.get("content") or element.get("datetime") or one_line(element)


def _as_element(text: str) -> Element:
    return parse(text if _MARKUP.search(text) else f"<pre>{html.escape(html.unescape(text))}</pre>")
