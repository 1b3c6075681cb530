"""The one mapping from what any feed parser found to `Entry` and `Fetch`."""

from collections.abc import Callable
from typing import NamedTuple
from urllib.parse import urljoin

from msgspec import Struct

from feedstill.formats.addresses import without_credentials
from feedstill.formats.dates import parse_date
from feedstill.formats.feeds.ids import derive_feed_id
from feedstill.formats.markup import tidy
from feedstill.model.feed import Entry, Fetch

type Marked = tuple[str, Callable[[str], str]]
"""A field as it was written, and the function that makes plain text of it."""


class Draft(Struct, gc=False):
    """The fields of a feed or of an entry, as the feed spells them."""

    guid: str = ""
    link: str = ""
    title: Marked = ("", tidy)
    texts: tuple[Marked, ...] = ()
    """Summary, content and the like, which mostly repeat one another."""
    published: str = ""
    updated: str = ""
    url: str = ""
    """The address that a feed gives as its own."""
    base: str = ""
    """What `link` is relative to, if the feed says so."""


class Reading(NamedTuple):
    """What a parser found in a feed."""

    head: Draft
    items: list[Draft]
    fault: str = ""
    """Why entries are missing, if they may be."""


def to_fetch(head: Draft, items: list[Draft], *, feed_id: str, url: str, fetched: int | None) -> Fetch:
    about = _to_entry(head, url or head.url)
    link = without_credentials(about.link)
    is_claimed = not url
    address = tidy(url) or _absolute(tidy(head.url), link)
    url = without_credentials(address)
    entries = tuple([_to_entry(item, link or url) for item in items])
    feed_id = feed_id or derive_feed_id(
        url=address,
        is_claimed=is_claimed,
        declared_id=about.guid,
        link=link,
        title=about.title,
        entries=entries,
    )
    return Fetch(
        feed_id=feed_id,
        entries=entries,
        title=about.title,
        description=about.text,
        link=link,
        url=url,
        fetched=(about.updated or about.published) if fetched is None else fetched,
    )


def _to_entry(draft: Draft, base: str) -> Entry:
    title, to_text = draft.title
    guid, link = draft.guid, draft.link
    if link:
        link = _without_user(_absolute(tidy(link), _absolute(draft.base, base) if draft.base else base))
    return Entry(
        _without_user(tidy(guid)),
        link,
        to_text(title),
        _fullest(draft.texts) if draft.texts else "",
        parse_date(draft.published) if draft.published else None,
        parse_date(draft.updated) if draft.updated else None,
    )


def _fullest(texts: tuple[Marked, ...]) -> str:
    if len(texts) > 1:
        texts = tuple(sorted(dict.fromkeys(texts), key=lambda marked: (-len(marked[0]), marked[0])))
    fullest = ""
    for written, to_text in texts:
        # Text is no longer than its markup, so a summary beside the content is seldom even converted.
        if len(written) > len(fullest) and len(text := to_text(written)) > len(fullest):
            fullest = text
    return fullest


def _absolute(link: str, base: str) -> str:
    """A link that can be followed from anywhere. One that would run a script is dropped."""
    if not link or link.startswith(("http://", "https://")):
        return link
    if link.lower().startswith(("javascript:", "vbscript:", "data:")):
        return ""
    try:
        return urljoin(base, link) if "://" in base and "://" not in link else link
    except ValueError:
        return link


def _without_user(url: str) -> str:
    """An entry's parameters stay, as `?sid=7` may be all that tells it from the next."""
    if "@" not in url:
        return url
    address, mark, query = url.partition("?")
    return without_credentials(address) + mark + query
