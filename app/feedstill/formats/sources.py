"""From files of any kind to fetches. Cutting is cheap and sequential; parsing can be done by any process."""

import io
import os
import re
import sys
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import nullcontext
from itertools import pairwise
from pathlib import Path, PurePath
from typing import cast

from msgspec.structs import replace

from feedstill.formats import bundles
from feedstill.formats.charsets import decode_download
from feedstill.formats.compression import describe_damage
from feedstill.formats.containers import ARCHIVE_DAMAGE, STANDARD_INPUT, Member, list_files, unpack
from feedstill.formats.dates import parse_date
from feedstill.formats.documents import json_documents
from feedstill.formats.documents.marked_up import document, parse_html, parse_newsitem, refuse_namesakes
from feedstill.formats.feeds.ids import without_spaces
from feedstill.formats.feeds.parsing import parse_feed
from feedstill.formats.kinds import DOCUMENT_SUFFIXES, holds_feeds, is_feed, kind_of
from feedstill.formats.markup import tidy
from feedstill.formats.records import MAX_RECORD_BYTES, TOO_LARGE, Record
from feedstill.formats.roots import error_heading
from feedstill.model.feed import Fetch, Skipped
from feedstill.support.errors import InputError, PathArg

__all__ = ["Record", "find_files", "parse_record", "parse_with_losses", "read_fetches", "read_records"]

_PIPE = "standard input"
_DAY_FOLDER = re.compile(r"(?:19|20)\d\d-?\d\d-?\d\d")
_NEWSITEM = re.compile(rb"<newsitem\s", re.I)


def find_files(inputs: PathArg | Iterable[PathArg]) -> list[Path]:
    """The files to index. Refuses different documents that would take one id from their names.

    That cannot wait until they are read, since an update reads only the files that have changed.
    """
    files = list_files(inputs)
    by_id = defaultdict(list)
    for path in files:
        if (name := _unpacked_name(str(path))).suffix.lower() in DOCUMENT_SUFFIXES:
            by_id[_document_id(name)].append(path)
    for paths in by_id.values():
        if len(paths) > 1 and (documents := [found for path in paths for found in _named_document(path)]):
            refuse_namesakes(documents)
    return files


def read_fetches(inputs: Iterable[PathArg], on_skip: Callable[[Skipped], object]) -> Iterator[Fetch]:
    """Every feed and document in the files and folders given, as a stream. "-" is standard input.

    What cannot be read is passed to `on_skip`, except that a malformed JSON line raises InputError.
    """
    for path in list_files(inputs):
        for record in read_records(path):
            for result in [record] if isinstance(record, Skipped) else parse_with_losses(record):
                if isinstance(result, Skipped):
                    on_skip(result)
                else:
                    yield result


def read_records(path: PathArg) -> Iterator[Record | Skipped]:
    """Cuts one file, whatever it holds and however it is packed, into feeds and documents."""
    path = Path(path)
    is_piped = path == STANDARD_INPUT
    source = _PIPE if is_piped else os.fsencode(path).decode(errors="replace")
    try:
        opened = nullcontext(sys.stdin.buffer) if is_piped else path.open("rb")
    except OSError as error:
        yield Skipped(source, f"cannot be opened: {error.strerror}")
        return
    with opened as stream:
        yield from _cut_all(unpack(cast(io.BufferedReader, stream), source), source, path)


def parse_with_losses(record: Record) -> list[Fetch | Skipped]:
    """What the record holds, and a note of any part of it that could not be read."""
    losses: list[Skipped] = []
    return [parse_record(record, losses.append), *losses]


def parse_record(record: Record, on_loss: Callable[[Skipped], object] = lambda _: None) -> Fetch | Skipped:
    """The slow half of reading. Only a malformed JSON document raises InputError."""
    if record.kind == "json":
        return json_documents.parse_line(record)
    try:
        if record.kind == "trec":
            return bundles.parse_trec_record(record, on_loss)
        if record.kind == "feed":
            fetch = parse_feed(record.body, source=record.source, on_loss=on_loss)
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


def _cut_all(members: Iterator[Member | Skipped], source: str, path: Path) -> Iterator[Record | Skipped]:
    follows_feeds = is_reported = False

    def is_among_feeds() -> bool:
        is_loose = member.source == source and path != STANDARD_INPUT
        return holds_feeds(path.parent) if is_loose else follows_feeds

    try:
        for member in members:
            if isinstance(member, Skipped):
                yield member
                continue
            try:
                yield from _cut(member, is_among_feeds)
            except ARCHIVE_DAMAGE as error:
                is_reported = True
                yield Skipped(member.source, describe_damage(error))
            follows_feeds = follows_feeds or (member.source != source and is_feed(member.head))
    except ARCHIVE_DAMAGE as error:
        if not is_reported:
            yield Skipped(source, describe_damage(error))


def _cut(member: Member, is_among_feeds: Callable[[], bool]) -> Iterator[Record | Skipped]:
    source, head, rest = member
    if json_documents.is_json_lines(head):
        yield from json_documents.cut_lines(head, rest, source)
        return
    name = _unpacked_name(source)
    day = parse_date(name.parent.name) if _DAY_FOLDER.fullmatch(name.parent.name) else None
    kind = kind_of(member, name, is_among_feeds)
    if isinstance(kind, Skipped):
        yield kind
    elif kind == "trec" and bundles.holds_pages(head):
        yield Skipped(source, "holds Blogs06 permalinks or homepages, which are not feeds")
    elif kind == "trec":
        yield from bundles.cut_records(head, rest, source, day)
    else:
        body = bytearray(head)
        try:
            while len(body) <= MAX_RECORD_BYTES and (chunk := next(rest, b"")):
                body += chunk
        except ARCHIVE_DAMAGE:
            if kind == "feed":  # Its whole entries can still be read.
                yield Record(source, bytes(body), fetched=day)
            raise
        doc_id = _document_id(name) if kind in ("html", "text") else ""
        yield from _cut_whole(Record(source, bytes(body), kind, name=doc_id, fetched=day))


def _cut_whole(record: Record) -> Iterable[Record | Skipped]:
    body = record.body
    if len(body) > MAX_RECORD_BYTES:
        return [Skipped(record.source, TOO_LARGE)]
    if record.kind == "newsitem":
        starts = [match.start() for match in _NEWSITEM.finditer(body)][1:]
        return [replace(record, body=body[start:end]) for start, end in pairwise([0, *starts, len(body)])]
    if record.kind != "json":
        return [record]
    if json_documents.is_json_feed(body):
        return [replace(record, kind="feed")]
    reason = 'is JSON, but neither a JSON Feed nor documents with "id" and "contents"'
    return json_documents.cut_value(body, record.source) or [Skipped(record.source, reason)]


def _named_document(path: Path) -> Iterator[tuple[str, Fetch]]:
    """The file as a document, if it is one that has only its name for an id."""
    record = next(read_records(path), None)
    if isinstance(record, Record) and record.name and isinstance(fetch := parse_record(record), Fetch):
        yield record.source, fetch


def _unpacked_name(source: str) -> PurePath:
    """With its folders, so that a file gets the same id and day wherever the command is run."""
    name = re.sub(r"\.(gz|bz2|xz|zstd?)$", "", source, flags=re.I)
    return PurePath(name if source == _PIPE else os.path.abspath(name))  # noqa: PTH100


def _document_id(path: PurePath) -> str:
    """The file's stem. Every folder of a saved site has an index.html, so that takes the folder's name."""
    return without_spaces(
        tidy(f"{path.parent.name}/index" if path.stem == "index" else path.stem).lstrip("/")
    )
