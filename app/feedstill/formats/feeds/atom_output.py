"""Writes an Atom feed (RFC 4287) of plain-text entries."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime
from urllib.parse import quote

from lxml import etree
from msgspec import Struct

from feedstill.formats.xml_output import add_child, xml_document

_PARTS = re.compile(r"([^/]*//[^/?#]*)?([^#]*)#?(.*)", re.DOTALL)
_LONE_PERCENT = re.compile(r"%(?![0-9A-Fa-f]{2})")


class AtomEntry(Struct, frozen=True):
    """Times are Unix seconds."""

    id: str
    title: str
    text: str
    link: str
    authors: tuple[str, ...]
    category: str
    updated: int
    published: int | None = None


def atom_document(
    feed_id: str, title: str, entries: Sequence[AtomEntry], created: int, address: str = ""
) -> str:
    """The same entries always give the same bytes. Links other than http and https are left out."""
    root = etree.Element("feed", xmlns="http://www.w3.org/2005/Atom")
    add_child(root, "id", feed_id)
    add_child(root, "title", title)
    add_child(root, "updated", _timestamp(max((entry.updated for entry in entries), default=created)))
    add_child(root, "generator", "feedstill")
    if address:
        add_child(root, "link", rel="self", type="application/atom+xml", href=_as_iri(address))
    for entry in entries:
        element = add_child(root, "entry")
        add_child(element, "id", entry.id)
        add_child(element, "title", entry.title, type="text")
        if entry.link.lower().startswith(("http://", "https://")):
            add_child(element, "link", href=_as_iri(entry.link))
        for author in entry.authors:
            add_child(add_child(element, "author"), "name", author)
        add_child(element, "category", term=entry.category)
        add_child(element, "updated", _timestamp(entry.updated))
        if entry.published is not None:
            add_child(element, "published", _timestamp(entry.published))
        add_child(element, "content", entry.text, type="text")
    return xml_document(root)


def _as_iri(address: str) -> str:
    """Feeds' links have spaces, brackets and stray signs, which browsers forgive and Atom does not."""
    site, page, fragment = next(_PARTS.finditer(address)).groups("")
    return _escaped(site, "[]") + _escaped(page) + (fragment and f"#{_escaped(fragment)}")


def _escaped(text: str, allowed: str = "") -> str:
    return quote(_LONE_PERCENT.sub("%25", text), safe=f"%/?:@!$&'()*+,;={allowed}", errors="replace")


def _timestamp(seconds: int) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat().replace("+00:00", "Z")
