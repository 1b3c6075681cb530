"""Ids for feeds that come without one. They are readable, and the same in every fetch."""

import re
import unicodedata
from collections.abc import Sequence
from hashlib import sha256
from urllib.parse import quote

from feedstill.formats.addresses import without_credentials
from feedstill.model.feed import Entry, lines

_MAX_ID_CHARS = 120
_SITE = re.compile(r"(?:https?:|feed:)?//(?:www\.)?([^/?#]*?)(?::80|:443)?(?=[/?#]|$)([^#]*)", re.I)
_PAGING = re.compile(r"(?:paged|start-index|max-results|utm_\w+)=")
# What site generators write when nobody has told them the site's address.
_PLACEHOLDER_HOST = re.compile(r"(?:localhost|127\.0\.0\.1|0\.0\.0\.0)\b|/|$")


def without_spaces(name: str) -> str:
    """A name that fits one column of a run file."""
    return re.sub(r"\s", lambda space: quote(space[0]), name)


def derive_feed_id(
    *,
    url: str,
    is_claimed: bool = False,
    declared_id: str = "",
    link: str = "",
    title: str = "",
    entries: Sequence[Entry] = (),
) -> str:
    """The feed's own address, else the id that it declares, else its site and title.

    An address or id that is only the site's may be shared by the site's other feeds, so it does not count.
    One that the feed merely claims, and that does not name its site, may have been copied with a template
    from another site's feed, so the site is added.
    """
    site = _shortened(link)
    for address, is_doubtful in (url, is_claimed), (declared_id, True):
        name = _shortened(address)
        if name != site and not _PLACEHOLDER_HOST.match(name):
            # A parameter that was dropped as a secret may have been what told two feeds apart.
            is_whole = without_credentials(address).count("=") == address.count("=")
            return _joined(
                name, _foreign_host(site, name) if is_doubtful else "", "" if is_whole else _slug(title)
            )
    if _PLACEHOLDER_HOST.match(site):
        hosts = {_shortened(link).partition("/")[0] for link in map(_page, entries) if link}
        site = hosts.pop() if len(hosts) == 1 else ""
    if not (site or title) and entries:
        oldest = entries[-1]  # It is the part that changes least.
        return _joined("untitled", _digest(oldest.guid or _page(oldest) or lines(oldest.title, oldest.text)))
    return _joined(site, _slug(title)) or "untitled"


def _page(entry: Entry) -> str:
    """An enclosure's host is seldom the site."""
    return "" if entry.link == entry.enclosure else entry.link


def _foreign_host(site: str, name: str) -> str:
    """The site's host, unless `name` holds it."""
    host = re.split(r"[/?]", site)[0]
    is_named = f".{host.partition(':')[0]}." in f".{re.sub(r'[^\w-]', '.', name.lower())}."
    return "" if is_named or _PLACEHOLDER_HOST.match(site) else host


def _shortened(url: str) -> str:
    """Without what changes while the feed stays the same: scheme, www, default port, final slash, page."""
    url = without_credentials(url)
    if match := _SITE.match(url):
        path, _, query = match[2].partition("?")
        query = "&".join(part for part in query.split("&") if not _PAGING.match(part))
        url = match[1].lower() + path.rstrip("/") + (f"?{query}" if query else "")
    return without_spaces(url)


def _slug(title: str) -> str:
    folded = unicodedata.normalize("NFKC", title).casefold()
    kept = (char if char in "+#" or unicodedata.category(char)[0] in "LMN" else " " for char in folded)
    return "-".join("".join(kept).split()) or without_spaces(title)


def _joined(*parts: str) -> str:
    name = "~".join(filter(None, parts))
    return name if len(name) <= _MAX_ID_CHARS else f"{name[: _MAX_ID_CHARS - 13]}~{_digest(name)}"


def _digest(text: str) -> str:
    return sha256(text.encode()).hexdigest()[:12]
