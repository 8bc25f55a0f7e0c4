"""What a URL says of its thread, whichever way it is spelled."""

import re
from urllib.parse import parse_qsl, urlencode, urljoin, urlsplit, urlunsplit

_SESSION = re.compile(
    r"(?:sid|phpsessid|jsessionid|aspsessionid\w*|sess(?:ion)?_?(?:id)?|cfid|cftoken|csrfkey|utm_\w+|fbclid|gclid"
    r"|srsltid)=.*|s=[0-9a-f]{32}",
    re.I,
)
_PATH_SESSION = re.compile(r";jsessionid=[^/]*", re.I)
_PAGE_KEYS = frozenset({"page", "pg", "paged", "pagenum", "pagenumber", "pageno", "seite"})
_OFFSET_KEYS = frozenset({"start", "offset", "st"})
_VIEW_KEYS = frozenset({"sort", "order", "hilit", "highlight", "tab", "answertab"})
_PATH_PAGE = re.compile(r"[-/_](?:page|seite)[-/_]?(\d{1,6})(?=/?$|\.html?$)|(?<=\w)/p(\d{1,3})/?$", re.I)


def absolute(link: str, base: str | None) -> str | None:
    """The link as a web address without session id or fragment, or None if it is not one."""
    try:
        scheme, host, path, query, _ = urlsplit(urljoin(base or "", link.strip()))
    except ValueError:
        return None
    if scheme not in ("http", "https") or not host:
        return None
    pairs = re.findall(r"[^&;]+[&;]?", query)
    query = "".join(pair for pair in pairs if not _SESSION.fullmatch(pair.rstrip("&;"))).rstrip("&;")
    return urlunsplit(
        (scheme, host.rpartition("@")[2].lower(), _PATH_SESSION.sub("", path) or "/", query, "")
    )


def thread_key(url: str) -> str:
    """The path and query that all pages of a thread share."""
    _, _, path, query, _ = urlsplit(url)
    ignored = _PAGE_KEYS | _OFFSET_KEYS | _VIEW_KEYS
    pairs = sorted(
        pair for pair in parse_qsl(query, keep_blank_values=True) if pair[0].lower() not in ignored
    )
    path = _PATH_PAGE.sub("", path).rstrip("/") or "/"
    return f"{path}?{urlencode(pairs, safe='/,')}" if pairs else path


def is_later_page(url: str) -> bool:
    _, _, path, query, _ = urlsplit(url)
    if match := _PATH_PAGE.search(path) or _PATH_PAGE.search(query):
        return int(match[1] or match[2]) > 1
    return any(
        (key in _PAGE_KEYS and value.lstrip("0") not in ("", "1"))
        or (key in _OFFSET_KEYS and value.strip("0"))
        for key, value in parse_qsl(query.lower())
        if value.isdecimal()
    )
