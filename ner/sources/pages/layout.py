"""How a browser lays out each tag."""

UNSEEN = frozenset(
    {"audio", "button", "head", "iframe", "noscript", "object", "script", "select", "style", "svg"}
    | {"template", "title", "video"}
)
HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_PARAGRAPHS = (*HEADINGS, "blockquote", "dl", "hr", "ol", "p", "pre", "table", "ul")
_LINES = (
    *("address", "article", "aside", "br", "caption", "center", "dd", "details", "div", "dt", "fieldset"),
    *("figcaption", "figure", "footer", "form", "header", "legend", "li", "main", "nav", "section"),
    *("summary", "textarea", "tr"),
)
# How many line ends stand between an element and the text around it.
BREAKS = dict.fromkeys(_PARAGRAPHS, 2) | dict.fromkeys(_LINES, 1)
