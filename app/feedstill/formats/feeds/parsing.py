"""One downloaded feed of any kind, however it is encoded or broken, as a `Fetch`."""

import re
from collections.abc import Callable, Collection
from contextlib import suppress

from lxml import etree

from feedstill.formats.feeds.broken import count_entries, mend_characters, mend_ending, read_with_feedparser
from feedstill.formats.feeds.drafts import Reading, to_fetch
from feedstill.formats.feeds.json_feed import read_json_feed
from feedstill.formats.feeds.xml_feed import read_xml_feed
from feedstill.formats.nesting import TOO_DEEP, is_too_deep
from feedstill.formats.records import MAX_RECORD_BYTES, TOO_LARGE
from feedstill.formats.roots import FEED_ROOTS, find_root, why_not_a_feed
from feedstill.formats.text import decode, xml_label_of
from feedstill.model.feed import Fetch, Skipped
from feedstill.support.errors import InputError

MAX_TAGS = 3_000_000
"""Per feed, and as many character references or JSON objects. It bounds the memory that the tree takes."""
MAX_DEPTH = 2048
"""Of nested elements. The limit is libxml2's."""
MAX_BROKEN_CHARS = 8 << 20
"""The largest feed that is read although its tags do not match, which is slow."""
MAX_ENTITY_CHARS = 200
"""The longest value of an entity that a feed declares."""

# A whole feed ends in markup, so such bytes at its end are the stump of a cut.
_CUT_CHARACTER = bytes(range(0x80, 0x100))
_ENTITY = re.compile(r"""<!ENTITY\s++([^\s%<>]++)\s++(?:"([^"<]*+)"|'([^'<]*+)')?""")


def parse_feed(
    body: bytes,
    *,
    source: str,
    feed_id: str = "",
    url: str = "",
    content_type: str = "",
    fetched: int | None = None,
    secrets: Collection[str] = (),
    on_loss: Callable[[Skipped], object] = lambda _: None,
) -> Fetch:
    """Reads RSS, RDF, Atom or JSON Feed, and raises InputError for anything else.

    `source` names the feed in messages. `url` and `content_type` are those of the download, if known.
    Without a `feed_id` one is derived from `url`, or else from the feed itself.
    `secrets` are those of any other address that led here; see `secrets_in`.
    `on_loss` is told if only some of the entries, or of the characters, could be read.
    """
    if len(body) > MAX_RECORD_BYTES:
        raise InputError(source, TOO_LARGE)
    label = xml_label_of(body, content_type)
    faults: list[str] = []
    text = decode(body.rstrip(_CUT_CHARACTER), label, faults.append).lstrip("\ufeff \t\r\n")
    head, items, fault = _read_json(text, source) if text.startswith("{") else _read_xml(text, source)
    fetch = to_fetch(head, items, feed_id=feed_id, url=url, fetched=fetched, secrets=secrets)
    if not (fetch.entries or fetch.title or fetch.link or fetch.description):
        raise InputError(source, "has neither a title nor any entries")
    if fault:
        kept = "1 entry was" if len(items) == 1 else f"{len(items):,} entries were"
        faults.append(f"{fault}; {kept} kept, and the rest skipped")
    for fault in faults:
        on_loss(Skipped(source, fault))
    return fetch


def _read_json(text: str, source: str) -> Reading:
    if len(text) > MAX_TAGS and text.count("{") + text.count("[") > MAX_TAGS:
        raise InputError(source, f"has more than the limit of {MAX_TAGS:,} objects and arrays")
    if is_too_deep(text.encode()):
        raise InputError(source, TOO_DEEP)
    feed = read_json_feed(text)
    if feed is None:
        raise InputError(source, 'is JSON, but not a JSON Feed with readable "items"')
    return feed


def _read_xml(text: str, source: str) -> Reading:
    root = find_root(text)
    if root is None or root.kind not in FEED_ROOTS:
        raise InputError(source, why_not_a_feed(text))
    if len(text) > MAX_TAGS and max(text.count("<"), text.count("&")) > MAX_TAGS:
        raise InputError(source, f"has more than the limit of {MAX_TAGS:,} tags or character references")
    # No parser ever sees the DOCTYPE, so none can fetch or expand what it declares.
    prolog, text = text[: root.start], text[root.start :]
    entities = _declared_entities(prolog, text, source)
    with suppress(etree.XMLSyntaxError):
        return Reading(*read_xml_feed(text))
    closed, is_cut = mend_ending(text, root.tag)
    if not closed:
        raise InputError(source, "is cut off before the end of its first entry; download it again")
    mended = mend_characters(closed, entities)
    loss = "is cut off" if is_cut else ""
    try:
        return Reading(*read_xml_feed(mended), loss)
    except etree.XMLSyntaxError as error:
        fault = error.msg
    if fault.startswith("Excessive depth"):
        raise InputError(source, f"is nested deeper than the limit of {MAX_DEPTH:,} elements")
    if len(mended) > MAX_BROKEN_CHARS:
        raise InputError(source, f"is ill-formed ({fault}), and over {MAX_BROKEN_CHARS >> 20} MB")
    with suppress(Exception):  # feedparser raises all sorts on bad input.
        head, items = read_with_feedparser(mended)
        if len(items) < count_entries(mended):
            loss = loss or f"is ill-formed ({fault})"
        if items:
            return Reading(head, items, loss)
    raise InputError(source, f"is ill-formed, and no entry could be read ({fault})")


def _declared_entities(prolog: str, body: str, source: str) -> dict[str, str]:
    """Entities that abbreviate a little plain text are harmless. Any other kind is refused."""
    entities = {f"&{name};": double or single for name, double, single in _ENTITY.findall(prolog)}
    longest = max(map(len, entities.values()), default=0)
    if (
        any(not value or re.search(r"&(?!#)|&#(38|x26);", value) for value in entities.values())
        or longest > MAX_ENTITY_CHARS
        or (longest and longest * body.count("&") > MAX_RECORD_BYTES)
    ):
        raise InputError(
            source, "declares external, nested or long XML entities, which are refused as unsafe"
        )
    return entities
