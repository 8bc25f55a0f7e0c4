"""The general method: a thread is a run of like elements that hold prose, with names or dates between."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Hashable, Iterator
from itertools import pairwise

from lxml import etree

from ner.sources.pages.dates import MOMENT
from ner.sources.pages.details import is_accepted
from ner.sources.pages.dom import one_line
from ner.sources.pages.found import Found
from ner.sources.pages.layout import HEADINGS
from ner.sources.pages.outline import Node, Outline

Run = list[Node]

_NEVER_A_BODY = frozenset({*HEADINGS, "a", "b", "body", "code", "em", "html", "i", "pre", "strong", "time"})
_DIGITS = re.compile(r"\d+")
_NEARLY = 0.7
_MIN_WORTH = 10
_MAX_HEADER = 100  # Characters.
_MIN_OPENING = 20  # Characters of prose.


def repeated_posts(outline: Outline) -> list[Found]:
    scored: list[tuple[float, Run]] = []
    top, best = 0.0, []
    for worth, run in sorted(((_worth(run), run) for run in runs(outline)), key=lambda pair: -pair[0]):
        if worth < max(_NEARLY * top, _MIN_WORTH):
            break  # No score exceeds its run's worth.
        score = 0 if is_listing(run, outline) else worth * _signed_share(run, outline) ** 2
        scored.append((score, run))
        if score > top:
            top, best = score, run
    if top <= 0:
        return []
    # A run inside the best one, with nearly all of its prose, leaves out the posts' headers and footers.
    inner = [run for score, run in scored if score >= _NEARLY * top and _lies_in(run, best)]
    bodies = min(inner, key=lambda run: (sum(node.size for node in run), -run[0].index))
    frames = _with_headers(_frames(bodies), outline)
    signed = [_is_signed(outline, frame[0].index, frame[-1].end) for frame in frames]
    # Among signed posts, a block with neither name nor date is a notice or an advertisement.
    keep_all = sum(signed) < 0.7 * len(signed)
    kept = [(body, frame) for body, frame, ok in zip(bodies, frames, signed, strict=True) if ok or keep_all]
    dated = any(_any_in(outline.dates, frame[0].index, frame[-1].end) for frame in frames)
    if not dated and sum(body.prose for body in bodies) < _MAX_HEADER:
        return []  # A few words beside names are a menu or a members' box.
    opening = _opening(outline, kept[0][1][0])
    posts = [_found(body, frame) for body, frame in kept]
    if all(_any_in(outline.dates, body.index, body.end) for body, _ in kept):
        for post in posts:
            _cut_header(post)
    return opening + posts


def runs(outline: Outline) -> Iterator[Run]:
    """Each set of two or more elements that look alike, none inside another."""
    alike: dict[Hashable, Run] = defaultdict(list)
    for node in outline.nodes:
        if node.parent and node.size and node.element.tag not in _NEVER_A_BODY:
            for likeness in _likenesses(node, node.parent):
                alike[likeness].append(node)
    for nodes in dict.fromkeys(tuple(nodes) for nodes in alike.values() if len(nodes) > 1):
        innermost = [node for node, after in pairwise(nodes) if not node.holds(after)] + [nodes[-1]]
        if len(innermost) > 1:
            yield innermost


def is_listing(run: Run, outline: Outline) -> bool:
    """Whether most of the run comes with a link to a page of its own, as teasers and index rows do."""
    led = sum(_any_in(outline.headlines, before.end, node.end) for before, node in pairwise(run))
    return led > 0.7 * (len(run) - 1)


def _likenesses(node: Node, parent: Node) -> set[Hashable]:
    tag = node.element.tag
    likenesses: set[Hashable] = set()
    if classes := node.element.get("class", ""):
        classes = _DIGITS.sub("", classes)
        likenesses.update([(tag, name) for name in classes.split()])
    else:
        likenesses.add((node.path, node.rank, parent.rank))
    likenesses.update([(node.path, classes), (tag, classes, parent.element.get("class"))])
    if name := node.element.get("id"):
        likenesses.add((tag, "#", _DIGITS.sub("", name)))
    return likenesses


def _worth(run: Run) -> float:
    # The power keeps one long block, such as the page's whole column, from outweighing many posts.
    return sum((node.prose - node.noise) ** 0.75 for node in run if node.prose > node.noise)


def _signed_share(run: Run, outline: Outline) -> float:
    """How regularly a date and a name stand between the run's elements or, for less, inside each."""
    signs = 0.0
    for before, node in pairwise(run):
        for places, weight in ((outline.dates, 0.6), (outline.users, 0.4)):
            if _any_in(places, before.end, node.index):
                signs += weight
            elif _any_in(places, node.index, node.end) and _any_in(places, before.index, before.end):
                signs += 0.75 * weight
    share = signs / (len(run) - 1)
    return share if share >= 0.29 else 0


def _is_signed(outline: Outline, start: int, end: int) -> bool:
    return _any_in(outline.dates, start, end) or _any_in(outline.users, start, end)


def _any_in(places: list[int], start: int, end: int) -> bool:
    return bisect_left(places, start) < bisect_left(places, end)


def _lies_in(run: Run, outer: Run) -> bool:
    return len(run) == len(outer) and all(map(Node.holds, outer, run))


def _frames(bodies: Run) -> Run:
    """For each body, the largest element around it that holds no other."""
    frames = []
    for index, frame in enumerate(bodies):
        neighbours = bodies[max(index - 1, 0) : index] + bodies[index + 1 : index + 2]
        while frame.parent and not any(map(frame.parent.holds, neighbours)):
            frame = frame.parent
        frames.append(frame)
    return frames


def _with_headers(frames: Run, outline: Outline) -> list[list[Node]]:
    """Each frame, with the siblings before it where the header is a row of its own."""
    parts = [[frame] for frame in frames]
    if 2 * sum(_any_in(outline.dates, frame.index, frame.end) for frame in frames) < len(frames):
        reach = min((b.rank - a.rank - 1 for a, b in pairwise(frames) if a.parent is b.parent), default=0)
        for part in parts:
            while len(part) <= reach and part[0].rank:
                part.insert(0, _previous_sibling(part[0], outline))
    return parts


def _previous_sibling(node: Node, outline: Outline) -> Node:
    before = outline.nodes[node.index - 1]
    while before.parent and before.parent is not node.parent:
        before = before.parent
    return before


def _found(body: Node, frame: list[Node]) -> Found:
    post = Found(body=body.element, frame=[part.element for part in frame])
    post.accepted = is_accepted(post)
    return post


def _cut_header(post: Found) -> None:
    """Where name and date share an element with the text, take them out of the body."""
    chars = len((post.body.text or "").strip())
    for index, child in enumerate(post.body):
        text = one_line(child)
        chars += len(text)
        if chars > _MAX_HEADER:
            return
        if MOMENT.search(text):
            header = etree.Element("div")
            header.text, post.body.text, child.tail = post.body.text, child.tail, None
            header.extend(post.body[: index + 1])
            post.frame.append(header)
            return
        chars += len((child.tail or "").strip())


def _opening(outline: Outline, first: Node) -> list[Found]:
    """The question, where it is set apart from its replies: dated prose between the title and the first."""
    end = first.index
    start = max((place for place in outline.titles if place < end), default=end)
    candidates = [
        node
        for node in outline.nodes[start + 1 : end]
        if node.end <= end and not node.in_headline and not _is_byline(node, outline)
    ]
    body = max(
        reversed(candidates),
        key=lambda node: node.prose - node.noise - node.linked / 2 - node.lines,
        default=None,
    )
    if body is None or body.prose < _MIN_OPENING:
        return []
    frame = _frames([body, first])[0]
    if not _any_in(outline.dates, min(frame.index, start), end):
        return []
    opening = _found(body, [frame])
    opening.is_question, opening.accepted = True, False
    return [opening]


def _is_byline(node: Node, outline: Outline) -> bool:
    return node.prose < _MAX_HEADER and _is_signed(outline, node.index, node.end)
