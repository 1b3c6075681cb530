"""Tells XML and HTML inputs apart by their outermost element."""

import re
from http import HTTPStatus
from typing import NamedTuple

from feedstill.formats.markup import html_to_text

HEAD_BYTES = 1 << 16
"""How far into a file its kind must show."""

FEED_ROOTS = frozenset({"rss", "feed", "rdf", "channel"})

_MAX_ERROR_PAGE_CHARS = 2000
_ROOT = re.compile(
    r"<(?:!--.*?(?:-->|\Z)"
    r"|((?:\w{1,20}:)?(rss|feed|rdf|channel|opml|newsitem|mediawiki|html|head|body))(?=[\s>/]))",
    re.S | re.I | re.A,
)
_HEADING = re.compile(r"<(?:title|h1)\b[^<>]*+>([^<]{1,200})<", re.I)
_ERROR_PHRASES = "|".join(
    [re.escape(status.phrase) for status in HTTPStatus if status >= 400]
    + ["access denied", "just a moment", "service temporarily unavailable", "gateway time-out", "error"]
)
_ERROR_HEADING = re.compile(
    rf"(?:(?:http|page|file|status|[45]\d\d)\W*+)*+(?:(?:{_ERROR_PHRASES})\W*+(?:[45]\d\d\W*+)?)*+"
    r"(?:(?<=[|-] ).*)?",  # The site's name may follow.
    re.I,
)


class Root(NamedTuple):
    kind: str
    tag: str
    start: int


def find_root(text: str) -> Root | None:
    """The first element that tells a format. Comments, and a server's warnings above it, are passed over."""
    for match in _ROOT.finditer(text, 0, HEAD_BYTES):
        if match[1]:
            kind = match[2].lower()
            return Root("html" if kind in ("head", "body") else kind, match[1], match.start())
    return None


def error_heading(page: str) -> str:
    """Such as "404 Not Found" if the page is a server's error message, else ""."""
    for written in _HEADING.findall(page, 0, HEAD_BYTES)[:2]:
        heading = html_to_text(written)
        is_error = _ERROR_HEADING.fullmatch(heading) and re.search(rf"\d|{_ERROR_PHRASES}", heading, re.I)
        if is_error and len(html_to_text(page)) <= _MAX_ERROR_PAGE_CHARS:
            return heading
    return ""


def why_not_a_feed(text: str) -> str:
    root = find_root(text)
    kind = root.kind if root else "html" if re.match(r"\s*+<!doctype html", text, re.I) else ""
    if not text.strip():
        return "is empty"
    if kind == "opml":
        return "is an OPML list of subscriptions, not a feed; `feedstill fetch` downloads the feeds it lists"
    if kind == "mediawiki":
        return "is a MediaWiki export, not a feed; `feedstill index-wiki` reads it"
    if kind == "html":
        heading = error_heading(text)
        return f'is an error page ("{heading}"), not a feed' if heading else "is a web page, not a feed"
    return "is not RSS, Atom, RDF or JSON Feed"
