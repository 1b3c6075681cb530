"""Finds the feeds behind an address that turned out to be a web page or an OPML list."""

from collections.abc import Callable
from contextlib import suppress
from urllib.parse import urljoin

from lxml import etree

from feedstill.formats.addresses import feed_address, without_credentials
from feedstill.formats.feeds.opml import Outline, is_opml, parse_opml
from feedstill.formats.text import decode
from feedstill.model.feed import Skipped

_FEED_TYPES = ("application/rss+xml", "application/atom+xml")


def discover(body: bytes, url: str, on_skip: Callable[[Skipped], object]) -> list[Outline]:
    """Every feed of a list, or the first that a page announces; the later ones tend to be comments."""
    text = decode(body)
    if is_opml(text):
        return parse_opml(text, without_credentials(url), on_skip)
    root = etree.fromstring(text.encode(errors="replace"), etree.HTMLParser(encoding="utf-8"))
    for link in () if root is None else root.iter("link"):
        if link.get("type", "").lower() in _FEED_TYPES and (href := link.get("href", "").strip()):
            with suppress(ValueError):
                return [Outline("", feed_address(urljoin(url, href)))]
    return []
