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
_DOCTYPE = re.compile(r"\s*+<!doctype html", re.I)
_PHRASES = [status.phrase for status in HTTPStatus if status >= 400]
_PHRASES += ["Access Denied", "Just a moment", "Service Temporarily Unavailable", "Gateway Time-out"]
_ERROR_HEADING = re.compile(
    rf"(?:http\W*+)?(?:error\W*+[45]\d\d\b|[45]\d\d\b(?:\W*+$|.*(?:error|{'|'.join(_PHRASES)})))"
    # Without a status code it must be all of the heading but the site's name, and "Gone" may be a song.
    rf"|(?:page |file )?(?:error|forbidden|{'|'.join(phrase for phrase in _PHRASES if ' ' in phrase)})"
    r"\W*+(?:$|[45]\d\d\b|(?<=[|·–-] ))",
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
    return Root("html", "html", 0) if _DOCTYPE.match(text) else None


def error_heading(page: str) -> str:
    """Such as "404 Not Found" if the page is a server's error message, else ""."""
    headings = _HEADING.findall(page, 0, HEAD_BYTES)[:2] or [page[:_MAX_ERROR_PAGE_CHARS]]
    for heading in map(html_to_text, headings):
        if _ERROR_HEADING.match(heading[:80]) and len(html_to_text(page)) <= _MAX_ERROR_PAGE_CHARS:
            return heading[:80]
    return ""


def why_not_a_feed(text: str) -> str:
    root = find_root(text)
    if root is None:
        return "is not RSS, Atom, RDF or JSON Feed" if text.strip() else "is empty"
    if root.kind == "opml":
        return "is an OPML list of subscriptions, not a feed; `feedstill fetch` downloads the feeds it lists"
    if root.kind == "mediawiki":
        return "is a MediaWiki export, not a feed; `feedstill index-wiki` reads it"
    heading = error_heading(text)
    return f'is an error page ("{heading}"), not a feed' if heading else "is a web page, not a feed"
