"""An error message without what changes from one machine to the next, so that the same error groups."""

import re

LONGEST_MESSAGE = 1_000  # Characters. The rest does not enter the signature.

_FILE_ENDINGS = "bin|cfg|conf|cpp|dat|dll|drv|exe|ini|jar|js|json|ko|log|py|rb|sh|so|sys|txt|vxd|xml"
_PART = re.compile(
    "|".join(
        f"(?P<{name}>{pattern})"
        for name, pattern in {
            "url": r"\b[a-z][a-z0-9+]*://[^\s\"'<>]+",
            "email": r"\[email\]|\b[\w.+-]+@[\w-]+(?:\.[\w-]+)+",
            "path": r"\b[a-z]:[\\/](?:[^\\/:\"'\n]+\\)*[^\s\"':]*|(?<![\w/])(?:~|\.\.?|\\)?[/\\][\w.$][^\s\"':,)]*"
            r"|\b[\w.-]+(?:/[\w.-]+){2,}",
            "id": r"\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b|\b(?=[a-f]*\d)[0-9a-f]{12,}\b",
            "time": r"\b\d{4}-\d\d-\d\d(?:[t ]\d\d:\d\d(?::\d\d)?[.\d]*z?)?|\b\d\d?:\d\d:\d\d[.\d]*(?![:\w])",
            "host": r"\b\d{1,3}(?:\.\d{1,3}){3}(?::\d+)?\b|\b(?:[0-9a-f]{1,4}::?){3,}[0-9a-f]{1,4}\b"
            rf"|\b(?:[\w-]+\.)+(?!(?:{_FILE_ENDINGS})\b)(?:com|net|org|edu|gov|info|local|[a-z]{{2}})\b(?!\.\w)"
            r"(?::\d+)?",
            "user": r"(?<=\busername )(?!or\b|and\b|is\b)[\w.-]+(?= failed\b)",
            "address": r"(?:(?<=\bat )|(?<=\baddress )|(?<=\bip )|(?<=\bsp ))(?:0x[0-9a-f]+|[0-9a-f]{8})\b"
            r"|\b0x[0-9a-f]{9,}\b",
            "code": r"\b0x[0-9a-f]+\b|\b[45]\d\d[ -][245]\.\d+\.\d+|^[45]\d\d\b"
            r"|\b(?:error|err|errno|code|status|http|signal|exception|stop|responded|returned)"
            r"[ :=#(\[]{1,3}-?\d+(?:\.\d+)*\b(?: [245]\.\d+\.\d+)?|\b[45]\d\d(?= (?:error|not|forbidden|bad|internal"
            r"|unauthorized|service|gateway)\b)|\b(?!pid|line|port)[a-z]{2,5}-\d{3,5}\b",
            "n": r"\b\d+(?:[.,]\d+)*(?:[kmgt]i?b|ms|s)?\b",
            "word": r"\w+(?:['.]\w+)*",
        }.items()
    )
)


def signature(message: str) -> str:
    """Lower-case words and error codes, with `<path>`, `<host>`, `<n>` and the like for what varies."""
    text = " ".join(message[:LONGEST_MESSAGE].casefold().replace("’", "'").split())
    parts = []
    for match in _PART.finditer(text):
        if match.lastgroup in ("word", "code"):
            parts += re.findall(r"[\w.']+", match[0])
        else:
            parts.append(f"<{match.lastgroup}>")
    return " ".join(parts) or text
