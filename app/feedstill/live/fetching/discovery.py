"""Finds the feeds behind an address that turned out to be a web page."""

import re
from contextlib import suppress
from urllib.parse import urljoin, urlsplit

from lxml import etree

from feedstill.formats.addresses import feed_address

MAX_CANDIDATES = 5

# Plain JSON comes last, since a site's API is announced in the same way.
_RANK_OF_TYPE = {
    "application/rss+xml": 0,
    "application/atom+xml": 0,
    "application/rdf+xml": 0,
    "application/feed+json": 0,
    "application/xml": 1,
    "text/xml": 1,
    "application/json": 1,
}
_SIDE_FEED = re.compile(r"(?i)\b(?:comments?|commentaires|comentarios|commenti|kommentare?|category|tag)\b")


def announced_feeds(page: str, url: str) -> list[str]:
    """The addresses that may be the site's main feed, the likeliest first."""
    root = etree.fromstring(page.encode(errors="replace"), etree.HTMLParser(encoding="utf-8"))
    if root is None:
        return []
    with suppress(ValueError):
        url = urljoin(url, next((base.get("href", "").strip() for base in root.iter("base")), ""))
    ranks: dict[str, tuple[int, int]] = {}
    for link in root.iter("link"):
        rank = _RANK_OF_TYPE.get(link.get("type", "").partition(";")[0].strip().lower())
        is_alternate = {"alternate", "feed"} & set(link.get("rel", "alternate").lower().split())
        if rank is not None and is_alternate and (href := link.get("href", "").strip()):
            with suppress(ValueError):
                address = feed_address(urljoin(url, href))
                parts = urlsplit(address)
                # Counted, since the site's own name may have the word.
                signs = len(_SIDE_FEED.findall(f"{link.get('title', '')} {parts.path} {parts.query}"))
                ranks.setdefault(address, (rank, signs))
    # A feed of comments, or of one category, is no stand-in for one that is down.
    fewest = min(ranks.values(), default=(0, 0))[1]
    main = [address for address, (_, signs) in ranks.items() if signs <= fewest]
    return sorted(main, key=ranks.__getitem__)[:MAX_CANDIDATES]
