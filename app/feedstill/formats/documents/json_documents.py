"""Documents as JSON lines. A malformed line is an error, since a program wrote it and can write it again."""

import re
from collections.abc import Iterator
from functools import partial
from itertools import chain
from typing import Any

import msgspec
from msgspec.structs import astuple

from feedstill.formats.addresses import without_credentials
from feedstill.formats.compression import describe_damage, stream_of
from feedstill.formats.containers import ARCHIVE_DAMAGE
from feedstill.formats.dates import from_number, parse_date
from feedstill.formats.documents.marked_up import document
from feedstill.formats.markup import tidy
from feedstill.formats.records import MAX_RECORD_BYTES, TOO_LARGE, Record
from feedstill.formats.text import decode
from feedstill.model.feed import Entry, Fetch
from feedstill.support.errors import InputError

MAX_BLANK_LINES = 1_000_000
"""In a row. A small compressed file can hold billions."""

_ALIASES = {
    **dict.fromkeys(("_id", "docid", "doc_id", "docno"), "id"),
    **dict.fromkeys(("content", "body"), "contents"),
}
_ID_KEY = re.compile(rb'"(?:_?id|doc_?id|docno)"\s*+:', re.I)
_TEXT_KEY = re.compile(rb'"(?:contents?|text|body|entries)"\s*+:', re.I)
_DOCUMENT_START = re.compile(rb'\s*+\{ ?"id" ?:')
_FEED_VERSION = re.compile(rb'"version"\s*+:\s*+"[^"]{0,12}jsonfeed')
_ITEMS_KEY = re.compile(rb'"items"\s*+:\s*+\[')
_LONE_SURROGATE = re.compile(rb"\\ud[89ab]\w\w(?!\\ud[c-f])", re.I)
_EXAMPLE = 'a line looks like {"id": "a1", "contents": "the text"}'


class _Line(msgspec.Struct, gc=False):
    id: str | int | None = None
    contents: str | None = None
    text: str | None = None
    title: str | None = None
    date: str | float | None = None
    # Other programs use these names for other things, so any type is let through.
    published: Any = None
    url: Any = None
    link: Any = None
    description: Any = None
    entries: tuple[Entry, ...] | None = None


_decode_line = msgspec.json.Decoder(_Line).decode


def is_json_feed(text: bytes) -> bool:
    return bool(_FEED_VERSION.search(text) or (_ITEMS_KEY.search(text) and not _TEXT_KEY.search(text)))


def is_json_lines(head: bytes) -> bool:
    """Whether a file that starts so has a document on each line, rather than being one JSON value."""
    first, _, rest = head.lstrip().partition(b"\n")
    if not first.startswith(b"{"):  # If documents follow, this line is a fault to be named.
        return not first.startswith((b"<", b"[")) and bool(_DOCUMENT_START.match(rest))
    if is_json_feed(first):
        return False
    if first.rstrip().endswith(b"}") and rest.lstrip().startswith(b"{"):
        return True
    is_continued = first.rstrip().endswith((b",", b"[", b"{")) and rest.lstrip().startswith(b'"')
    return not is_continued and bool(_ID_KEY.search(first) or _TEXT_KEY.search(first))


def cut_lines(head: bytes, rest: Iterator[bytes], source: str) -> Iterator[Record]:
    chunks: Iterator[bytes] = chain([head], rest)
    if b"}\r{" in head:  # Lines end as on an old Macintosh.
        chunks = (chunk.replace(b"\r", b"\n") for chunk in chunks)
    lines = iter(partial(stream_of(chunks).readline, MAX_RECORD_BYTES + 1), b"")
    last_filled = 0
    try:
        for number, line in enumerate(lines, 1):
            if len(line) > MAX_RECORD_BYTES:
                raise InputError(source, TOO_LARGE, number)
            if not line.isspace():
                last_filled = number
                yield Record(source, line, "json", number)
            elif number - last_filled > MAX_BLANK_LINES:
                raise InputError(source, f"has over {MAX_BLANK_LINES:,} blank lines in a row", number)
    except ARCHIVE_DAMAGE as error:
        raise InputError(source, describe_damage(error)) from None


def cut_value(body: bytes, source: str) -> list[Record]:
    """The documents in a file that is one JSON object or array; none if it holds something else."""
    if not (_ID_KEY.search(body) and _TEXT_KEY.search(body)):
        return []
    if body.lstrip().startswith(b"{"):
        return [Record(source, body, "json")]
    try:
        values = msgspec.json.decode(decode(body), type=list[msgspec.Raw])
    except (msgspec.DecodeError, RecursionError) as error:
        raise InputError(source, f"is not a valid JSON array of documents: {error}") from None
    return [
        Record(f"{source}, item {number}", bytes(value), "json") for number, value in enumerate(values, 1)
    ]


def parse_line(record: Record) -> Fetch:
    """A document or, from the JSONL of an index, a whole feed."""
    try:
        line = _decode_line(record.body)
    except ValueError, RecursionError:
        line = _decode_slowly(record)
    if line.id is None or (line.contents is None and line.text is None and line.entries is None):
        line = _decode_slowly(record)
    doc_id = "" if line.id is None else tidy(str(line.id))
    if not doc_id:
        raise _fault(record, 'the field "id" is missing or empty')
    title = tidy(line.title) if line.title else ""
    if line.entries is not None:
        entries = tuple(Entry(*map(_without_nuls, astuple(entry))) for entry in line.entries)
        link, url = (without_credentials(_optional(address)) for address in (line.link, line.url))
        return Fetch(doc_id, entries, title, _optional(line.description), link, url)
    text = line.contents or (line.contents if line.text is None else line.text)
    if text is None:
        raise _fault(record, 'the field "contents" (or "text") is missing')
    date = line.date or _optional(line.published)
    published = parse_date(date) if isinstance(date, str) else from_number(date)
    return document(doc_id, _without_nuls(text), title, published, _optional(line.url or line.link))


def _optional(value: object) -> str:
    return tidy(value) if isinstance(value, str) else ""


def _without_nuls(value: Any) -> Any:
    return value.replace("\0", " ") if isinstance(value, str) else value


def _decode_slowly(record: Record) -> _Line:
    """Allows other encodings and other spellings of the fields, and says what is wrong."""
    try:
        fields = msgspec.json.decode(decode(record.body), type=dict[str, Any])
        lowered = {name.strip().lower(): value for name, value in fields.items()}
        aliased = {_ALIASES[name]: value for name, value in lowered.items() if name in _ALIASES}
        return msgspec.convert(aliased | lowered, _Line)
    except msgspec.ValidationError as error:
        problem = re.sub(r"(.*) - at `\$\.(.*)`", r'the field "\2" is wrong: \1', str(error))
    except (ValueError, RecursionError) as error:
        is_half = "surrogate" in str(error) or _LONE_SURROGATE.search(record.body)
        problem = f"is not valid JSON ({'it holds half of a surrogate pair' if is_half else error})"
    raise _fault(record, problem)


def _fault(record: Record, problem: str) -> InputError:
    return InputError(record.source, f"{problem}; {_EXAMPLE}", record.line)
