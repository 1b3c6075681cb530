"""Documents in JSON. A malformed one is an error, since a program wrote it and can write it again."""

import re
from collections.abc import Iterator
from typing import Any

import msgspec
from msgspec.structs import astuple

from feedstill.formats.addresses import without_credentials
from feedstill.formats.documents.columns import NO_COLUMNS, Columns, Layouts, RowError
from feedstill.formats.documents.lines import text_blocks
from feedstill.formats.feeds.files import parse_feed_file
from feedstill.formats.markup import tidy
from feedstill.formats.nesting import TOO_DEEP, is_too_deep
from feedstill.formats.records import InputFile, Record
from feedstill.model.feed import Entry, Fetch, Skipped
from feedstill.support.errors import InputError

_ID_KEY = re.compile(rb'"(?:_?id|doc_?id|docno)"\s*+:', re.I)
_TEXT_KEY = re.compile(rb'"(?:contents?|text|body|entries)"\s*+:', re.I)
_DOCUMENT_START = re.compile(rb'\s*+\{ ?"id" ?:')
_FEED_VERSION = re.compile(rb'"version"\s*+:\s*+"[^"]{0,12}jsonfeed')
_ITEMS_KEY = re.compile(rb'"items"\s*+:\s*+\[')
_LONE_SURROGATE = re.compile(rb"\\ud[89ab]\w\w(?!\\ud[c-f])", re.I)
_EXAMPLE = 'a line looks like {"id": "a1", "contents": "the text"}'

_decode_fields = msgspec.json.Decoder(dict[str, Any]).decode


class _IndexedFeed(msgspec.Struct):
    """A line of an index's own record."""

    id: str | int
    entries: tuple[Entry, ...] = ()
    title: str = ""
    description: str = ""
    link: str = ""
    url: str = ""
    categories: tuple[str, ...] = ()
    authors: tuple[str, ...] = ()
    as_of: int | None = None
    revision: int | None = None


_FIELDS_OF_A_FEED = {*_IndexedFeed.__struct_fields__, "files", "alias", "outdated", "expired"}
"""One without entries has no `entries` field."""


def is_json(file: InputFile) -> bool:
    return bool(re.match(r'\{\s*+["}]|\[\s*+\{', file.start))


def is_json_feed(text: bytes) -> bool:
    return bool(_FEED_VERSION.search(text) or (_ITEMS_KEY.search(text) and not _TEXT_KEY.search(text)))


def is_json_lines(file: InputFile) -> bool:
    """Whether it has a document on each line, rather than being one JSON value."""
    first, _, rest = file.head.lstrip().partition(b"\n")
    if not first.startswith(b"{"):  # If documents follow, this line is a fault to be named.
        return not first.startswith((b"<", b"[")) and bool(_DOCUMENT_START.match(rest))
    if is_json_feed(first):
        return False
    if first.rstrip().endswith(b"}") and rest.lstrip().startswith(b"{"):
        return True
    is_continued = first.rstrip().endswith((b",", b"[", b"{")) and rest.lstrip().startswith(b'"')
    return not is_continued and _has_a_key(first, file.columns)


def cut_lines(file: InputFile) -> Iterator[Record | Skipped]:
    notes: list[Skipped] = []
    for number, text in text_blocks(file, notes):
        yield Record(file, text.encode(), _parse_lines, number)
    yield from notes


def cut_value(file: InputFile) -> Iterator[Record | Skipped]:
    """A file that is one JSON object or array: a feed, a document or a list of documents."""
    is_feed = is_json_feed(file.head)
    return file.whole(parse_feed_file if is_feed else _parse_value, even_if_damaged=is_feed)


def parse_document(json: bytes, layouts: Layouts) -> Fetch:
    """A document or, from the record of an index, a whole feed. Raises RowError."""
    if is_too_deep(json):
        raise RowError(TOO_DEEP)
    try:
        fields = _decode_fields(json)
        if "entries" in fields or ("revision" in fields and fields.keys() <= _FIELDS_OF_A_FEED):
            return _indexed_feed(msgspec.convert(fields, _IndexedFeed))
    except msgspec.ValidationError as error:
        problem = re.sub(r"(.*) - at `\$\.(.*)`", r'the field "\2" is wrong: \1', str(error))
        raise RowError(f"{problem}; {_EXAMPLE}") from None
    except ValueError as error:
        is_half = "surrogate" in str(error) or _LONE_SURROGATE.search(json)
        cause = "it holds half of a surrogate pair" if is_half else error
        raise RowError(f"is not valid JSON ({cause}); {_EXAMPLE}") from None
    return layouts.document(fields)


def _parse_lines(record: Record) -> Iterator[Fetch | Skipped]:
    layouts = Layouts(record.file.columns, is_table=False)
    for number, line in enumerate(record.body.split(b"\n"), record.line or 1):
        if line and not line.isspace():
            try:
                yield parse_document(line, layouts)
            except RowError as error:
                raise InputError(record.file.source, str(error), number) from None
    yield from layouts.notes(record.file.source)


def _parse_value(record: Record) -> Iterator[Fetch | Skipped]:
    file = record.file
    if is_json_feed(record.body):
        yield from parse_feed_file(record)
        return
    if not (_ID_KEY.search(record.body) and _TEXT_KEY.search(record.body)) and file.columns == NO_COLUMNS:
        yield Skipped(file.source, 'is JSON, but neither a JSON Feed nor documents with "id" and "contents"')
        return
    text, notes = file.decode(record.body)
    body = text.lstrip().encode()
    yield from notes
    if is_too_deep(body):
        raise InputError(file.source, TOO_DEEP)
    try:
        values = [body] if body.startswith(b"{") else msgspec.json.decode(body, type=list[msgspec.Raw])
    except msgspec.DecodeError as error:
        raise InputError(file.source, f"is not a valid JSON array of documents: {error}") from None
    layouts = Layouts(file.columns, is_table=False)
    for number, value in enumerate(values, 1):
        try:
            yield parse_document(bytes(value), layouts)
        except RowError as error:
            raise InputError(file.source + f", item {number}" * (value is not body), str(error)) from None
    yield from layouts.notes(file.source)


def _has_a_key(line: bytes, columns: Columns) -> bool:
    return bool(
        _ID_KEY.search(line) or _TEXT_KEY.search(line) or (columns.id and line.rstrip().endswith(b"}"))
    )


def _indexed_feed(feed: _IndexedFeed) -> Fetch:
    if not (feed_id := tidy(str(feed.id))):
        raise RowError('the field "id" is empty')
    entries = tuple(Entry(*map(_without_nuls, astuple(entry))) for entry in feed.entries)
    link, url = (without_credentials(tidy(address)) for address in (feed.link, feed.url))
    # An index keeps no more of a group of documents than its name.
    is_group = feed.revision is not None and bool(entries) and not (feed.title or link or url or feed.as_of)
    return Fetch(
        feed_id,
        entries,
        tidy(feed.title),
        tidy(feed.description),
        link,
        url,
        feed.as_of,
        _without_nuls(feed.categories),
        _without_nuls(feed.authors),
        is_group and len({entry.guid for entry in entries} - {""}) == len(entries),
    )


def _without_nuls(value: Any) -> Any:
    if isinstance(value, tuple):
        return tuple(map(_without_nuls, value))
    return value.replace("\0", " ") if isinstance(value, str) else value
