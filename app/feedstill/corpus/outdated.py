"""Feeds that format 1 stored, until they are read again.

Its reader garbled some encodings, took the Tuesday "mar" for March, resolved links against the site, and
made one entry of items that said the same. So these entries are recognised by less than others.
"""

import re
from collections.abc import Callable
from time import gmtime

from msgspec.structs import replace

from feedstill.corpus.identity import Marks, Register, Rule, dates_differ, distinct, guids_differ
from feedstill.corpus.records import StoredFeed
from feedstill.formats.addresses import text_without_credentials, without_credentials
from feedstill.formats.feeds.ids import derive_feed_id
from feedstill.formats.markup import title_to_text
from feedstill.model.feed import Entry, Fetch

_DAY = 86400
_ASCII_WORD = re.compile(r"(?<!\S)[!-~]++(?!\S)")


def mark_outdated(feed: StoredFeed) -> StoredFeed:
    """A feed of format 1 as format 2 holds it. The secrets that were left in its addresses go."""
    entries = tuple(
        replace(
            entry,
            guid=entry.guid if entry.guid == feed.id else without_credentials(entry.guid),
            link=without_credentials(entry.link),
            text=entry.text if entry.guid == feed.id else text_without_credentials(entry.text),
        )
        for entry in feed.entries
    )
    link, url = without_credentials(feed.link), without_credentials(feed.url)
    return replace(feed, link=link, url=url, entries=entries, outdated=True)


def may_be_misdated(time: int | None, truly: int | None) -> bool:
    """Whether `time` could be `truly` with March for its month. A time zone may move it past midnight."""
    if time is None or truly is None or (time - truly) % _DAY:
        return False
    days = ((gmtime(time + shift), gmtime(truly + shift)) for shift in (0, -_DAY // 2, _DAY // 2))
    return any(wrong[:3] == (right.tm_year, 3, right.tm_mday) for wrong, right in days)


def were_left_out(feed: StoredFeed, items: list[Entry], time: int | None) -> list[Entry]:
    """Those new `items` of a fetch at `time` that format 1 has seen already, and took for other entries."""
    if time is not None and feed.as_of is not None and time < feed.as_of:
        return items
    said = {(entry.title, entry.text) for entry in feed.entries}
    newest = max(filter(None, [feed.as_of, *(entry.date for entry in feed.entries)]), default=0)
    return [item for item in items if (item.title, item.text) in said and (item.date or 0) <= newest]


def is_continued_by(header: StoredFeed, fetch: Fetch, load: Callable[[str], StoredFeed]) -> bool:
    """Whether a fetch whose id starts like an outdated feed's is that feed. `load` adds the entries."""
    has_title = header.title == fetch.title
    if has_title and header.url and _parameters(header.url) <= _parameters(fetch.url):
        # Its id shows that format 1 dropped a parameter, or kept a secret.
        id_now = derive_feed_id(url=header.url, is_claimed=True, link=header.link, title=header.title)
        if id_now != header.id:
            return True
    if not (has_title or _may_be_misread(header.title, fetch.title)):
        return False
    register = Register(load(header.id).entries)
    found = register.find(distinct(fetch), LAST_RESORTS)
    return 2 * found.count(None) < len(found)


def _may_be_misread(then: str, now: str) -> bool:
    if then.isascii() or now.isascii():
        return title_to_text(then) == now
    return set(_ASCII_WORD.findall(now)) <= set(_ASCII_WORD.findall(then))


def _parameters(url: str) -> set[str]:
    return set(re.split("[?&;]", url)[1:])


def _could_be(old: Marks, new: Marks) -> bool:
    return not guids_differ(old, new) and (not dates_differ(old, new) or may_be_misdated(old.date, new.date))


def _could_be_garbled(old: Marks, new: Marks) -> bool:
    is_bare = not (old.guid or old.link or old.date)
    return is_bare and not (old.title + old.text).isascii() and not (new.title + new.text).isascii()


LAST_RESORTS = (
    Rule(lambda m: m.guid, lambda old, new: True),
    Rule(lambda m: m.link, _could_be),
    Rule(lambda m: m.date, _could_be),
    Rule(lambda m: (m.title, m.text), _could_be, may_be_shared=True),
    Rule(lambda m: tuple(_ASCII_WORD.findall(m.title or m.text)), _could_be),
    Rule(lambda m: m.link.rpartition("/")[2], _could_be),
    Rule(lambda m: m.position + 1, _could_be_garbled),
)
