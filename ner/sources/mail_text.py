"""What the sender of a mail wrote, without what came along: quotes, attributions, signatures and footers.

Each pattern starts at a line's start and bounds its repeats, which keeps the time linear.
"""

import re

_LINES = re.MULTILINE
_WROTE = r"(?:wrote|writes|schrieb|a écrit|escribió|escreveu|ha scritto|schreef|skrev|napisał|пишет|писал)"
# "On Monday, Jo wrote:", perhaps wrapped. It has a date or an address, or else a quote follows it.
_ATTRIBUTION = re.compile(
    r"^[> ]{0,40}+(?:(?:On|Am|Le|El|Il|Op|Em) (?=.{0,80}(?:\b(?:19|20)\d\d\b|\d[:/]\d))"
    r"(?:.{0,160}[^:\n]\n[> ]{0,40}+)??"
    rf".{{0,200}}\b{_WROTE}\b[^:\n]{{0,120}}: ?$"
    rf"|(?:.{{0,160}}\b{_WROTE}\b[^:\n]{{0,80}}|Quoting .{{1,160}}"
    r"|.{0,160}<\S{1,80}(?:@| at )\S{1,80}>.{0,40}): ?$(?=\n{1,3}>))\n?",
    _LINES,
)
_HAS_ATTRIBUTION = re.compile(r": ?$", _LINES)
# Outlook and others quote without ">", below a copy of the earlier message's headers.
_COPIED_HEADERS = re.compile(
    r"^(?P<rule>[> ]{0,40}+(?:-{2,20} ?[\w ]{5,40} ?-{2,20}|_{10,100}) ?\n{1,2})?"
    r"(?P<depth>[> ]{0,40}+)\*?(?:From|Von|De|Van) ?:.*\n(?:.*[>\]] ?\n)?"
    r"(?P<others>(?:[> ]{0,40}+\*?"
    r"(?:Sent|Date|To|Cc|Subject|Reply-To|Gesendet|An|Betreff|Envoyé|À|Objet) ?:.*\n?){2,8})",
    _LINES,
)
_ORIGINAL = re.compile(
    r"^ ?-{2,20} ?(?:Original Message|Ursprüngliche Nachricht) ?-{2,20} ?$", _LINES | re.IGNORECASE
)
_QUOTED = re.compile(r"^ {0,3}>.*\n?", _LINES)
# A signature runs to the end or to the quote below it.
# A bare "--" also parts grep's matches, so it must be near the end.
_SIGNATURE = re.compile(
    r"^(?:--[ \xa0](?:\n(?!>).*){0,40}+|--(?:\n(?!>|--$).*){0,8}+)(?=\n>|\Z)"
    r"|^(?:Sent from (?:my |Mail for |Yahoo Mail|Outlook)|Get Outlook for ).{0,50}$",
    _LINES,
)
_FOOTER = re.compile(
    r"^(?:_{20,100}\n.{0,100} mailing list.*(?:\n(?!>).+){0,8}"
    r"|-{14} next part -{14}\n.{0,60}(?:scrubbed|Skipped).*(?:\n.+){0,8}"
    r"|-----BEGIN PGP SIGNATURE-----(?:\n.*){1,40}?\n-----END PGP SIGNATURE-----"
    r"|-----BEGIN PGP SIGNED MESSAGE-----(?:\nHash: .*)?)",
    _LINES,
)
_SOFT_BREAK = re.compile(r"^(?!>|-- $)(.*) \n(?![>\n]|-- $)", _LINES)


def own_text(text: str, *, author: str, is_reply: bool, keep_quotes: bool) -> str:
    """Attributions and signatures go even when quotes stay, as they name people."""
    text = _FOOTER.sub("", text).rstrip()
    attributions = 0
    if _HAS_ATTRIBUTION.search(text):
        text, attributions = _ATTRIBUTION.subn("", text)
    # A thread's first message has nothing to quote: there ">" is a prompt, and headers are evidence.
    if is_reply and not keep_quotes:
        text = _above_original(text).rstrip()
    text = _SIGNATURE.sub("", _COPIED_HEADERS.sub(_without_copied_headers, text))
    if (is_reply or attributions) and not keep_quotes:
        text = _QUOTED.sub("", text)
    return re.sub(r"\n\s*\n", "\n\n", _unsigned(text.rstrip(), author)).strip("\n")


def unflowed(text: str, *, delete_space: bool) -> str:
    """Join the lines that format=flowed has wrapped (RFC 3676)."""
    return _SOFT_BREAK.sub(r"\1" if delete_space else r"\1 ", text)


def _above_original(text: str) -> str:
    copies = (
        match for match in _COPIED_HEADERS.finditer(text) if ">" not in match["depth"] and _is_quote(match)
    )
    starts = [match.start() for match in (_ORIGINAL.search(text), next(copies, None)) if match]
    return text[: min(starts, default=None)]


def _is_quote(headers: re.Match[str]) -> bool:
    """Whether a mail program put these headers there. A person may paste some to show a fault."""
    made_by_program = headers["rule"] or re.search("(?:Sent|Gesendet|Envoyé) ?:", headers["others"])
    return bool(made_by_program) and "forward" not in (headers["rule"] or "").lower()


def _without_copied_headers(headers: re.Match[str]) -> str:
    return "" if headers["rule"] or _is_quote(headers) else headers[0]


def _unsigned(text: str, author: str) -> str:
    """Drop a last line that is the sender's own name."""
    above, _, last = text.rpartition("\n")
    names = set(re.findall(r"\w+", author.lower()))
    words = set(re.findall(r"\w+", last.lower())) if len(last) < 80 else set()
    return above.rstrip() if above and words and words <= names else text
