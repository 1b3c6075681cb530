"""What a file holds. Its content decides; its name and neighbours only tell a document from a stray."""

import os
import re
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from pathlib import Path, PurePath

from feedstill.formats.bundles import FIRST_RECORD
from feedstill.formats.compression import DAMAGE, open_binary
from feedstill.formats.containers import Member
from feedstill.formats.documents.json_documents import is_json_feed
from feedstill.formats.records import Kind
from feedstill.formats.roots import FEED_ROOTS, HEAD_BYTES, find_root, why_not_a_feed
from feedstill.formats.text import decode
from feedstill.model.feed import Skipped

_GLANCE_BYTES = 4000
_NEIGHBOURS_LOOKED_AT = 20
_PAGE_SUFFIXES = (".html", ".htm", ".xhtml")
DOCUMENT_SUFFIXES = (".txt", *_PAGE_SUFFIXES)
_FEED_SUFFIXES = (".xml", ".rss", ".atom", ".rdf", ".json")
_NOTE_NAME = re.compile(r"(?:.*[-_])?(?:readme|licen[cs]e|copying)\.txt", re.I)


def kind_of(member: Member, name: PurePath, is_among_feeds: Callable[[], bool]) -> Kind | Skipped:
    """For a file that is not JSON lines."""
    if _is_trec(member.head):
        return "trec"
    text, suffix = member.head[:HEAD_BYTES].decode(errors="replace").lstrip(), name.suffix.lower()
    if re.match(r'\{\s*+["}]|\[\s*+\{', text):
        return "feed" if is_json_feed(member.head) else "json"
    root = None if suffix == ".txt" and not text.startswith("<") else find_root(text)
    kind = root.kind if root else ""
    if kind in FEED_ROOTS:
        return "feed"
    if kind == "newsitem":
        return "newsitem"
    if not text or kind in ("opml", "mediawiki") or (kind == "html" and suffix in _FEED_SUFFIXES):
        return Skipped(member.source, why_not_a_feed(text))
    if "\0" in text[:1000] or not (kind or suffix in DOCUMENT_SUFFIXES):
        return Skipped(member.source, "is not a feed, a bundle or a document in a known format")
    if _NOTE_NAME.fullmatch(name.name):
        return Skipped(member.source, "is a note about the other files; to index it, give it another name")
    if suffix not in _PAGE_SUFFIXES and is_among_feeds():
        advice = "to index it as a document, move it to a folder without feeds"
        return Skipped(member.source, f"{why_not_a_feed(text)}; {advice}")
    return "html" if kind or suffix != ".txt" else "text"


def is_feed(head: bytes) -> bool:
    """Whether a file starts like a feed or a bundle of feeds."""
    root = find_root(decode(head[:_GLANCE_BYTES]))
    return root.kind in FEED_ROOTS if root else is_json_feed(head[:_GLANCE_BYTES])


def holds_feeds(folder: Path) -> bool:
    """Judged by an even sample of its files."""
    return _held_feeds(folder.absolute(), folder.stat().st_mtime_ns)


@lru_cache(maxsize=16)
def _held_feeds(folder: Path, _changed: int) -> bool:
    files = sorted(child.path for child in os.scandir(folder) if child.is_file())
    for file in files[:: len(files) // _NEIGHBOURS_LOOKED_AT + 1]:
        with suppress(*DAMAGE), open_binary(file) as stream:
            if is_feed(stream.read(_GLANCE_BYTES)):
                return True
    return False


def _is_trec(head: bytes) -> bool:
    first = FIRST_RECORD.search(head, 0, _GLANCE_BYTES)
    return first is not None and find_root(head[: first.start()].decode(errors="replace")) is None
