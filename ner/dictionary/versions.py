"""How versions are written: at the end of a mention, and in the text that follows it."""

import re

# 22.04, 2.x, 4.11-2, 75.0b11, 5.6-GE-2. Other words make another name, as in `php8.2-xml`.
_DIGITS = r"\d{1,14}+"
_BUILD = rf"[-+~.]?(?:(?!(?:32|64)-?bit){_DIGITS}|alpha|beta|rc|pre|git|ge|mf|ubuntu|dfsg|deb)|[a-z](?![a-z])"
_DOTTED = rf"{_DIGITS}(?:\.(?:{_DIGITS}|x\b)){{1,6}}+(?:{_BUILD}){{0,12}}"
_NUMBER = rf"(?:{_DOTTED}|\d\dH[12]|{_DIGITS}(?: R2|[ab]\d\d?|x)?)"
_VERSION_WORD = r"(?:version|ver\b\.?|release|v\.?)"
_EDITION = (
    r"lts[bc]?|esr|(?:alpha|beta|rc|sp) ?\d?|stable|testing|unstable|nightly|(?:32|64)[ -]?bits?|x64"
    r"|pro(?:fessional)?|home|premium|ultimate|enterprise|education|starter|se|edition"
)
# After a program these words name another program, as in `mariadb-server`.
_FLAVOUR = r"desktop|server|minimal|cinnamon|mate|xfce|kde|linux|os"

_QUALIFIER = re.compile(
    rf"(?:(?:{_VERSION_WORD} ?)?'?(?!(?:32|64)[ -]?bit)(?P<number>{_NUMBER}|CS\d)\.?(?:esr|lts)?"
    rf"|{_EDITION}|(?P<flavour>{_FLAVOUR}))(?:[ _-]+|$)",
    re.I,
)
_UNIT = r"[ -]?(?:%|bits?\b|[kmgt]i?b\b|[mg]hz|fps)"

# Only spaces are skipped, so no match reaches the next line.
FOLLOWING = re.compile(
    rf"""(?=[ ,:][ ]?[-(*\dbciarv])(?:
        (?:[ ](?:browser|client|app|is))?[,:]?[ ](?:\(|-[ ])?{_VERSION_WORD}:?[ ]?(?P<stated>{_NUMBER})
      | [ ]\((?P<bracketed>{_DOTTED}|(?!32|64)\d{{1,4}}(?=\)))
      | [ ](?:-[ ]|\*\*)?(?P<bare>(?!(?:\d+\.){{3}}\d){_DOTTED})
    )(?:\.?esr|lts)?(?!\w|\.\d|{_UNIT})""",
    re.I | re.X,
)


def split_qualifiers(text: str, *, of_platform: bool) -> tuple[str | None, str]:
    """Take version numbers and editions off the front: the first number, and what is left.

    `10 Pro 22H2` gives `10` and nothing; `10.10 Maverick` gives `10.10` and `Maverick`.
    """
    number, position = None, 0
    while (qualifier := _QUALIFIER.match(text, position)) and (of_platform or not qualifier["flavour"]):
        number = number or qualifier["number"]
        position = qualifier.end()
    return number, text[position:]


def most_exact(implied: str | None, written: str | None) -> str | None:
    """`Catalina 10.15.7` is 10.15.7, but `Win10 1903` is still 10."""
    return written if not implied or (written and written.startswith(f"{implied}.")) else implied
