"""Ids for feeds that come without one. They are readable, and the same in every fetch."""

import re
import unicodedata
from hashlib import sha256
from urllib.parse import quote

from feedstill.formats.addresses import without_credentials

_MAX_ID_CHARS = 120
_SITE = re.compile(r"(?:https?:|feed:)?//(?:www\.)?([^/?#]*?)(?::80|:443)?(?=[/?#]|$)([^#]*)", re.I)
# What site generators write when nobody has told them the site's address.
_PLACEHOLDER_HOST = re.compile(r"(?:localhost|127\.0\.0\.1|0\.0\.0\.0)\b|/|$")


def without_spaces(name: str) -> str:
    """A name that fits one column of a run file."""
    return re.sub(r"\s", lambda space: quote(space[0]), name)


def derive_feed_id(*, url: str, declared_id: str = "", link: str = "", title: str = "") -> str:
    """The feed's own address, else the id it declares, else its site and title; or "" if it has none.

    An address or id that is only the site's may be shared by the site's other feeds, so it gets the title.
    """
    site = _shortened(link)
    for name in _shortened(url), _shortened(declared_id):
        if name != site and not _PLACEHOLDER_HOST.match(name):
            return _bounded(name)
    words = re.findall(r"[\w+#]+", unicodedata.normalize("NFKC", title).casefold())
    return _bounded("~".join(filter(None, (site, "-".join(words) or without_spaces(title)))))


def _shortened(url: str) -> str:
    """Without what changes while the feed stays the same: scheme, www, default port and final slash."""
    url = without_credentials(url)
    if match := _SITE.match(url):
        url = match[1].lower() + match[2].rstrip("/")
    return without_spaces(url)


def _bounded(name: str) -> str:
    if len(name) <= _MAX_ID_CHARS:
        return name
    return f"{name[: _MAX_ID_CHARS - 13]}~{sha256(name.encode()).hexdigest()[:12]}"
