"""One pass over a page that measures each element: its prose, its links, and the signs of a post near it."""

import re
from collections import Counter
from dataclasses import dataclass

from lxml import etree

from ner.sources.pages.body import SIGNATURE
from ner.sources.pages.dates import MOMENT
from ner.sources.pages.details import USER_LINK, is_user_class
from ner.sources.pages.dom import Element, blank, name_test, one_line
from ner.sources.pages.layout import BREAKS, HEADINGS, UNSEEN
from ner.sources.pages.profile import xpath

_is_aside = name_test(
    r"(?:^|\s)(?:(?:site|page|main|global)[-_]?)?(?:side(?:bar)?|footer|navbar|breadcrumbs?|modal|related|similar)"
    r"(?:[-_]?(?:topics|threads|posts|content|wrap(?:per)?|container))?(?:\s|$)"
    rf"|cookie[-_]?(?:banner|notice|consent)|{SIGNATURE}"
)
_is_headline_class = name_test("title|subject|headline")
_TO_THREADS = re.compile(r"(?:forum|board|categor|topic|thread|discussion)[^/]*(?:/[^/]*)?/?$", re.I)
_SHORT = 60  # A text of fewer characters may be a label, a name or a date.
_NOSCRIPT_PAGE = 400  # A <noscript> with more text than this is the page itself, written for crawlers.


@dataclass(slots=True, eq=False)
class Node:
    """An element. `index` to `end` are the places of it and its descendants; the counts include them."""

    element: Element
    parent: "Node | None"
    index: int
    end: int = 0
    path: int = 0  # The same for elements that the same tags lead to.
    rank: int = 0  # Among its siblings.
    children: int = 0
    in_link: bool = False
    in_headline: bool = False
    prose: int = 0  # Characters that are not in a link.
    linked: int = 0
    noise: int = 0  # Characters of labels that recur, and of dates.
    lines: int = 0

    @property
    def size(self) -> int:
        return self.prose + self.linked + self.noise

    def holds(self, other: "Node") -> bool:
        return self.index <= other.index < self.end


class Outline:
    """`nodes` is in document order. The other lists hold the places, in order, of what they name."""

    def __init__(self, root: Element, title: str | None) -> None:
        self.has_scripts = root.find(".//script") is not None
        self.nodes: list[Node] = []
        self.dates: list[int] = []
        self.users: list[int] = []
        self.headlines: list[int] = []  # Links that read as another page's title.
        self.titles: list[int] = []
        self._title = title
        self._labels: list[tuple[Node, str]] = []
        self._seen_headlines = {title}
        _prune(root)
        self._measure(root)
        self._total()

    def _measure(self, root: Element) -> None:
        node: Node | None = None
        walk = etree.iterwalk(root, events=("start", "end"))
        asides = []
        for event, element in walk:
            if event == "start":
                # Icons, spacers and line breaks need no node.
                if (text := element.text) or len(element) or element.tag in ("html", "img", "time"):
                    if _is_beside_the_posts(element):
                        asides.append(element)
                        walk.skip_subtree()
                        continue
                    node = self._open(element, node)
            else:
                if node and node.element is element:
                    node.end, node = len(self.nodes), node.parent
                text = element.tail
            if node and text and (text := text.strip()):
                self._count(node, text)
        for element in asides:
            blank(element)

    def _open(self, element: Element, parent: Node | None) -> Node:
        node = Node(element, parent, len(self.nodes))
        self.nodes.append(node)
        tag, classes = element.tag, element.get("class", "")
        if parent:
            node.path, node.rank = hash((parent.path, tag)), parent.children
            parent.children += 1
            node.in_link = parent.in_link
        is_headline = tag in HEADINGS or bool(classes and _is_headline_class(classes))
        node.in_headline = is_headline or bool(parent and parent.in_headline and tag not in BREAKS)
        node.lines = tag in BREAKS and tag != "br"
        node.linked = tag == "img"  # So that a post that is only a picture is not empty.
        if tag == "time":
            self.dates.append(node.index)
        link = element.get("href") if tag == "a" else None
        if (link and USER_LINK.search(link)) or (classes and is_user_class(classes)):
            self.users.append(node.index)
        elif link and not node.in_link and "#" not in link:
            self._note_headline(node)
        node.in_link |= link is not None
        return node

    def _note_headline(self, link: Node) -> None:
        is_first_in_cell = link.rank == 0 and link.parent and link.parent.element.tag in ("td", "li")
        if not (link.in_headline or is_first_in_cell):
            return
        text = one_line(link.element).removeprefix("Re: ")
        # Two words may be a person's name.
        is_title = text.count(" ") > (0 if _TO_THREADS.search(link.element.get("href")) else 1)
        if is_title and text not in self._seen_headlines and not MOMENT.search(text):
            self._seen_headlines.add(text)
            self.headlines.append(link.index)

    def _count(self, node: Node, text: str) -> None:
        size = len(text) if len(text) < _SHORT else len(" ".join(text.split()))
        if text == self._title:
            self.titles.append(len(self.nodes) - 1)
        if size < _SHORT and MOMENT.search(text):
            self.dates.append(len(self.nodes) - 1)
            node.noise += size
        elif node.in_link:
            node.linked += size
        elif size < _SHORT:
            self._labels.append((node, text))
        else:
            node.prose += size

    def _total(self) -> None:
        uses = Counter((node.path, text) for node, text in self._labels)
        for node, text in self._labels:
            if uses[node.path, text] > 2:
                node.noise += len(text) // 2
            else:
                node.prose += len(text)
        for node in reversed(self.nodes):
            if node.linked < 2 * node.prose and node.element.tag == "p":  # Links within a sentence are prose.
                node.prose, node.linked = node.prose + node.linked, 0
            if parent := node.parent:
                parent.prose += node.prose
                parent.linked += node.linked
                parent.noise += node.noise
                parent.lines += node.lines


def _prune(root: Element) -> None:
    """Remove what is never a post: the unseen, and navigation."""
    for element in xpath(
        f"//noscript[string-length(normalize-space()) > {_NOSCRIPT_PAGE}][not(.//noscript)]"
    )(root):
        element.tag = "div"
    etree.strip_elements(root, *(UNSEEN - {"head"}), "nav", "textarea", with_tail=False)


def _is_beside_the_posts(element: Element) -> bool:
    classes, name = element.get("class"), element.get("id")
    if not ((classes and _is_aside(classes)) or (name and _is_aside(name))):
        return False
    # A page's wrapper may be named for its layout.
    return element.tag not in ("html", "body") and next(element.iter("h1"), None) is None
