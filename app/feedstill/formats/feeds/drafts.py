"""The one mapping from what any feed parser found to `Entry` and `Fetch`."""

import re
from collections.abc import Callable, Collection
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import urljoin

from msgspec import Struct

from feedstill.formats.addresses import secrets_in, text_without_credentials, without_credentials
from feedstill.formats.dates import parse_date
from feedstill.formats.feeds.ids import derive_feed_id
from feedstill.formats.markup import html_to_text, image_text, tidy, title_to_text
from feedstill.model.feed import Entry, Fetch

type Marked = tuple[str, Callable[[str], str]]
"""A field as it was written, and the function that makes plain text of it."""

_OTHER_SCHEME = re.compile(r"[^/?#]*+(?<=:)//")
_MAIL_ADDRESS = re.compile(r"[<(]?(?<![^\s<(])[^\s@<>()]++@[^\s@<>().]++\.[^\s<>()]++[>)]?")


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
    """What its links are relative to, if the feed says so."""
    enclosure: str = ""
    captions: tuple[Marked, ...] = ()
    """Of its photos or videos. They stand in for a missing text."""
    categories: tuple[str, ...] = ()
    authors: tuple[str, ...] = ()


class Reading(NamedTuple):
    """What a parser found in a feed."""

    head: Draft
    items: list[Draft]
    fault: str = ""
    """Why entries are missing, if they may be."""


def to_fetch(
    head: Draft, items: list[Draft], *, feed_id: str, url: str, fetched: int | None, secrets: Collection[str]
) -> Fetch:
    secrets = list(dict.fromkeys([*secrets, *secrets_in(url), *secrets_in(head.url)]))
    about = _to_entry(head, url or head.url, secrets)
    address = tidy(url) or _absolute(tidy(head.url), about.link)
    shown = without_credentials(address, secrets)
    entries = tuple([_to_entry(item, shown or about.link, secrets) for item in items])
    feed_id = feed_id or derive_feed_id(
        url=address,
        is_claimed=not url,
        declared_id=about.guid,
        link=about.link,
        title=about.title,
        entries=entries,
    )
    return Fetch(
        feed_id=feed_id,
        entries=entries,
        title=about.title,
        description=about.text,
        link=about.link,
        url=shown,
        fetched=(about.updated or about.published) if fetched is None else fetched,
        categories=about.categories,
        authors=about.authors,
    )


def _to_entry(draft: Draft, base: str, secrets: Collection[str]) -> Entry:
    written, to_text = draft.title
    title = text_without_credentials(to_text(written), secrets)
    text = images = ""
    if draft.texts:
        text = _fullest(draft.texts)
        if markups := [each for each, to_text in draft.texts if to_text is html_to_text and "<" in each]:
            images = image_text(markups, title)
    if draft.captions and not text:
        text = _fullest(draft.captions)
    if draft.base:
        base = _absolute(draft.base, base)
    link = draft.link and without_credentials(_absolute(tidy(draft.link), base), secrets)
    enclosure = draft.enclosure and without_credentials(_absolute(tidy(draft.enclosure), base), secrets)
    return Entry(
        without_credentials(tidy(draft.guid), secrets),
        link or enclosure,
        title,
        text and text_without_credentials(text, secrets),
        parse_date(draft.published) if draft.published else None,
        parse_date(draft.updated) if draft.updated else None,
        enclosure,
        images and text_without_credentials(images, secrets),
        draft.categories and _labels(draft.categories),
        draft.authors and _names(draft.authors),
    )


def _fullest(texts: tuple[Marked, ...]) -> str:
    if len(texts) == 1:
        return texts[0][1](texts[0][0])
    fullest = ""
    for written, to_text in sorted(dict.fromkeys(texts), key=lambda marked: (-len(marked[0]), marked[0])):
        # Text is no longer than its markup, so a summary beside the content is seldom even converted.
        if len(written) > len(fullest) and len(text := to_text(written)) > len(fullest):
            fullest = text
    return fullest


@lru_cache(maxsize=1024)
def _labels(written: tuple[str, ...]) -> tuple[str, ...]:
    """Each once, whatever its case. An address names a scheme of categories, not a subject."""
    labels: dict[str, str] = {}
    for label in map(title_to_text, written):
        if label and "://" not in label:
            labels.setdefault(label.casefold(), label)
    return tuple(labels.values())


@lru_cache(maxsize=1024)
def _names(written: tuple[str, ...]) -> tuple[str, ...]:
    """RSS writes an author as `ann@tea.example (Ann Lee)`."""
    names = (_MAIL_ADDRESS.sub("", name).strip() for name in written)
    return _labels(tuple(name[1:-1] if name[:1] + name[-1:] == "()" else name for name in names))


def _absolute(link: str, base: str) -> str:
    """A link that can be followed from anywhere. One that would run a script is dropped."""
    if not link or link.startswith(("http://", "https://")):
        return link
    if link.lower().startswith(("javascript:", "vbscript:", "data:")):
        return ""
    try:
        return urljoin(base, link) if "://" in base and not _OTHER_SCHEME.match(link) else link
    except ValueError:
        return link
