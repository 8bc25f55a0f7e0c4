"""An error message without what changes from one machine to the next, so that the same error groups."""

import re

LONGEST_MESSAGE = 1_000  # Characters. The rest does not enter the signature.

_FILE_ENDINGS = "cc|db|gz|js|ko|pl|py|rb|rs|sh|so"  # Those that could pass for a country's domain.
_BEFORE_CODE = r"error|err|errno|code|status|http(?:/[\d.]+)?|signal|exception|responded|returned|failed with"
_AFTER_CODE = "error|not|forbidden|bad|internal|unauthorized|service|gateway"

# Tried in order at each place. All but codes and words are replaced by their kind.
_KINDS = {
    "url": [r"\b[a-z][a-z0-9+]*://[^\s\"'<>]+"],
    "email": [r"\[email\]", r"\b[\w.+-]+@[\w-]+(?:\.[\w-]+)+"],
    "path": [
        r"\b[a-z]:[\\/](?:[^\\/:\"']+\\)*[^\s\"':]*",
        r"(?<![\w/])(?:~|\.\.?|\\)?[/\\][\w.$][^\s\"':,)]*",
        r"\b[\w.-]+(?:/[\w.-]+){2,}",
    ],
    "id": [r"\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b"],
    "time": [r"\b\d{4}-\d\d-\d\d(?:[t ]\d\d:\d\d(?::\d\d)?[.\d]*z?)?", r"\b\d\d?:\d\d:\d\d[.\d]*(?![:\w])"],
    "host": [
        r"\b\d{1,3}(?:\.\d{1,3}){3}(?::\d+)?\b",
        r"\b(?:[0-9a-f]{1,4}::?){3,}[0-9a-f]{1,4}\b",
        rf"\b(?:[\w-]+\.)+(?!(?:{_FILE_ENDINGS})\b)(?:com|net|org|edu|gov|info|[a-z]{{2}})\b(?!\.\w)(?::\d+)?",
    ],
    "user": [r"(?<=\busername )[\w.-]+(?= failed\b)"],
    "address": [
        r"(?:(?<=\b(?:at|ip|sp) )|(?<=\baddress ))(?:0x[0-9a-f]+|[0-9a-f]{8})\b",
        r"\b(?:0x[0-9a-f]{9,}|(?=[a-f]*\d)[0-9a-f]{12,})\b",
    ],
    "code": [
        rf"\b(?:{_BEFORE_CODE})\b[ :=#(\[]{{1,4}}-?\d+(?:\.\d+)*\b(?: [245]\.\d+\.\d+)?",
        rf"\b[45]\d\d(?:[ -][245]\.\d+\.\d+|(?= (?:{_AFTER_CODE})\b))",  # SMTP and HTTP.
        r"^[45]\d\d\b|^-?\d+$|\b80\d{6}\b|(?<=\()\d{1,3}(?=: )",
        r"\b(?!pid|line|port)[a-z]{2,5}-\d{3,5}\b",
    ],
    "n": [r"\b\d+(?:[.,]\d+)*(?:[kmgt]i?b|ms|s)?\b"],
    "word": [r"\w+(?:['.]\w+)*"],
}
_PART = re.compile("|".join(f"(?P<{kind}>{'|'.join(patterns)})" for kind, patterns in _KINDS.items()))


def signature(message: str) -> str:
    """Lower-case words and error codes, with `<path>`, `<host>`, `<n>` and the like for what varies."""
    text = " ".join(message.strip()[:LONGEST_MESSAGE].casefold().replace("’", "'").split())
    parts = []
    for match in _PART.finditer(text):
        if match.lastgroup in ("word", "code"):
            parts += re.findall(r"[\w.']+", match[0])
        else:
            parts.append(f"<{match.lastgroup}>")
    return " ".join(parts) or text
