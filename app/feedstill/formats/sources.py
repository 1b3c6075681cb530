"""From files of any kind to fetches. Cutting is cheap and sequential; parsing can be done by any process."""

import io
import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import nullcontext, suppress
from functools import lru_cache
from itertools import chain
from pathlib import Path, PurePath
from typing import cast

from msgspec.structs import replace

from feedstill.formats import bundles, json_documents
from feedstill.formats.charsets import decode_download
from feedstill.formats.compression import open_binary, stream_of
from feedstill.formats.containers import ARCHIVE_DAMAGE, STANDARD_INPUT, Member, find_files, unpack
from feedstill.formats.dates import parse_date
from feedstill.formats.documents import document, parse_html, parse_newsitem
from feedstill.formats.feed_ids import without_spaces
from feedstill.formats.feeds import parse_feed
from feedstill.formats.markup import tidy
from feedstill.formats.records import MAX_RECORD_BYTES, TOO_LARGE, Kind, Record
from feedstill.formats.roots import FEED_ROOTS, HEAD_BYTES, error_heading, find_root, why_not_a_feed
from feedstill.model.feed import Fetch, Skipped
from feedstill.support.errors import InputError, PathArg

__all__ = ["Record", "find_files", "parse_record", "read_fetches", "read_records"]

_NEIGHBOURS_LOOKED_AT = 20
_PAGE_SUFFIXES = (".html", ".htm", ".xhtml")
_FEED_SUFFIXES = (".xml", ".rss", ".atom", ".rdf", ".json")
_DAY_FOLDER = re.compile(r"(?:19|20)\d\d-?\d\d-?\d\d")
_NEWSITEM = re.compile(rb"<newsitem\s", re.I)


def read_fetches(inputs: Iterable[PathArg], on_skip: Callable[[Skipped], object]) -> Iterator[Fetch]:
    """Every feed and document in the files and folders given, as a stream. "-" is standard input.

    What cannot be read is passed to `on_skip`, except that a malformed JSON line raises InputError.
    """
    for path in find_files(inputs):
        for record in read_records(path):
            result = record if isinstance(record, Skipped) else parse_record(record)
            if isinstance(result, Skipped):
                on_skip(result)
            else:
                yield result


def read_records(path: PathArg) -> Iterator[Record | Skipped]:
    """Cuts one file, whatever it holds and however it is packed, into feeds and documents."""
    path = Path(path)
    is_piped = path == STANDARD_INPUT
    source = "standard input" if is_piped else os.fsencode(path).decode(errors="replace")
    try:
        opened = nullcontext(sys.stdin.buffer) if is_piped else path.open("rb")
    except OSError as error:
        yield Skipped(source, f"cannot be opened: {error.strerror}")
        return
    feeds_seen = False

    def is_among_feeds(member: Member) -> bool:
        return feeds_seen if member.source != source else not is_piped and _holds_feeds(path.parent)

    damaged = None
    with opened as stream:
        try:
            for member in unpack(cast(io.BufferedReader, stream), source):
                if isinstance(member, Skipped):
                    yield member
                    continue
                try:
                    yield from _cut(member, is_among_feeds)
                except ARCHIVE_DAMAGE as error:
                    yield (damaged := _damaged(member.source, error))
                feeds_seen = feeds_seen or (member.source != source and _is_feed(member.head))
        except ARCHIVE_DAMAGE as error:
            if damaged is None:
                yield _damaged(source, error)


def parse_record(record: Record) -> Fetch | Skipped:
    """The slow half of reading. Only a malformed JSON document raises InputError."""
    if record.kind == "json":
        return json_documents.parse_line(record)
    try:
        if record.kind == "trec":
            return bundles.parse_trec_record(record)
        if record.kind == "feed":
            fetch = parse_feed(record.body, source=record.source)
            is_later = record.fetched and record.fetched > (fetch.fetched or 0)
            return replace(fetch, fetched=record.fetched) if is_later else fetch
        text = decode_download(record.body)
        if record.kind == "newsitem":
            return parse_newsitem(text, record.source)
    except InputError as error:
        return Skipped(error.source, error.problem)
    if record.kind == "text":
        return document(record.name, tidy(text))
    if heading := error_heading(text):
        return Skipped(record.source, f'is an error page ("{heading}"), not a feed or a document')
    return parse_html(text, record.name)


def _cut(member: Member, is_among_feeds: Callable[[Member], bool]) -> Iterator[Record | Skipped]:
    source, head, rest = member
    path = PurePath(re.sub(r"\.(gz|bz2|xz)$", "", source, flags=re.I))
    fetched = parse_date(path.parent.name) if _DAY_FOLDER.fullmatch(path.parent.name) else None
    if json_documents.is_json_lines(head):
        try:
            yield from json_documents.cut_lines(stream_of(chain([head], rest)), source)
        except ARCHIVE_DAMAGE as error:
            raise InputError(source, _damaged(source, error).reason) from None
    elif _is_trec(head):
        if bundles.holds_pages(head):
            yield Skipped(source, "holds Blogs06 permalinks or homepages, which are not feeds")
        else:
            yield from bundles.cut_records(head, rest, source, fetched)
    elif isinstance(kind := _kind(member, path, is_among_feeds), Skipped):
        yield kind
    else:
        body = bytearray(head)
        try:
            while len(body) <= MAX_RECORD_BYTES and (chunk := next(rest, b"")):
                body += chunk
        except ARCHIVE_DAMAGE:
            if kind == "feed":
                yield Record(source, bytes(body), fetched=fetched)
            raise
        yield from _whole(Record(source, bytes(body), kind, name=_document_id(path), fetched=fetched))


def _whole(record: Record) -> Iterable[Record | Skipped]:
    body = record.body
    if len(body) > MAX_RECORD_BYTES:
        return [Skipped(record.source, TOO_LARGE)]
    if record.kind == "newsitem":
        starts = [match.start() for match in _NEWSITEM.finditer(body)][1:]
        return [replace(record, body=body[a:b]) for a, b in zip([0, *starts], [*starts, None], strict=True)]
    if record.kind != "json":
        return [record if record.kind != "feed" else replace(record, name="")]
    if json_documents.is_json_feed(body):
        return [replace(record, kind="feed", name="")]
    reason = 'is JSON, but neither a JSON Feed nor documents with "id" and "contents"'
    return json_documents.cut_value(body, record.source) or [Skipped(record.source, reason)]


def _kind(member: Member, path: PurePath, is_among_feeds: Callable[[Member], bool]) -> Kind | Skipped:
    """Content decides. The name only tells a page or a note that is a document from one that is a stray."""
    text, suffix = member.head[:HEAD_BYTES].decode(errors="replace").lstrip(), path.suffix.lower()
    if re.match(r'\{\s*+["}]|\[\s*+\{', text):
        return "feed" if json_documents.is_json_feed(member.head) else "json"
    root = find_root(text)
    kind = root.kind if root else "html" if text[:14].lower() == "<!doctype html" else ""
    if suffix == ".txt" and not text.startswith("<"):
        kind = ""
    if kind in FEED_ROOTS:
        return "feed"
    if kind == "newsitem":
        return "newsitem"
    if not text or kind in ("opml", "mediawiki") or (kind == "html" and suffix in _FEED_SUFFIXES):
        return Skipped(member.source, why_not_a_feed(text))
    if "\0" in text[:1000] or not (kind or suffix in (".txt", *_PAGE_SUFFIXES)):
        return Skipped(member.source, "is not a feed, a bundle or a document in a known format")
    if suffix not in _PAGE_SUFFIXES and is_among_feeds(member):
        advice = "to index it as a document, move it to a folder without feeds"
        return Skipped(member.source, f"{why_not_a_feed(text)}; {advice}")
    return "html" if kind or suffix != ".txt" else "text"


def _is_trec(head: bytes) -> bool:
    first = bundles.FIRST_RECORD.search(head, 0, 4000)
    return first is not None and find_root(head[: first.start()].decode(errors="replace")) is None


def _is_feed(head: bytes) -> bool:
    root = find_root(decode_download(head[:4000]))
    return root.kind in FEED_ROOTS if root else json_documents.is_json_feed(head)


def _holds_feeds(folder: Path) -> bool:
    return _held_feeds(folder.absolute(), folder.stat().st_mtime_ns)


@lru_cache(maxsize=16)
def _held_feeds(folder: Path, _changed: int) -> bool:
    files = sorted(child.path for child in os.scandir(folder) if child.is_file())
    for file in files[:: len(files) // _NEIGHBOURS_LOOKED_AT + 1]:
        with suppress(*ARCHIVE_DAMAGE), open_binary(file) as stream:
            if _is_feed(stream.read(4000)):
                return True
    return False


def _document_id(path: PurePath) -> str:
    """The file's stem. Every folder of a saved site has an index.html, so that takes the folder's name."""
    return without_spaces(
        tidy(f"{path.parent.name}/index" if path.stem == "index" else path.stem).lstrip("/")
    )


def _damaged(source: str, error: Exception) -> Skipped:
    return Skipped(source, f"is damaged or cut off ({error}); copy or download it again")
