"""What each way of finding posts hands back."""

from dataclasses import dataclass, field

from ner.sources.pages.dom import Element


@dataclass(slots=True, kw_only=True)
class Found:
    """One post in a page's tree. Details left empty are looked for in its frame."""

    body: Element
    frame: list[Element] = field(default_factory=list)  # The post with its header and footer.
    quotes: set[Element] = field(default_factory=set)
    id: str = ""
    anchor: str = ""  # The fragment of a link to this post.
    author: str = ""
    created: str = ""
    edited: str = ""
    is_question: bool | None = None  # None: it is if it comes first on the thread's first page.
    accepted: bool = False
    is_mail: bool = False  # Quotes and signature are marked as in plain-text mail.
