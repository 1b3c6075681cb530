"""TREC's files of <DOC> records: Blogs06 bundles, where each is one fetch of a feed, and plain documents."""

import re
from collections.abc import Iterator

from feedstill.formats.compression import DAMAGE
from feedstill.formats.dates import parse_date
from feedstill.formats.documents.marked_up import parse_html, parse_trec_text
from feedstill.formats.feeds.parsing import parse_feed
from feedstill.formats.markup import tidy, title_to_text
from feedstill.formats.records import MAX_RECORD_BYTES, TOO_LARGE, InputFile, Record
from feedstill.formats.roots import FEED_ROOTS, find_root
from feedstill.formats.text import decode, label_of
from feedstill.model.feed import Fetch, Skipped
from feedstill.support.errors import InputError

MAX_DISCARDED_BYTES = 512 << 20
"""How far the end of an oversized record is sought before the rest of its file is given up."""

_FIRST_RECORD = re.compile(rb"(?:\A|\n)[ \t]*+<(DOC|doc|Doc)(?:>\s*+<\w| (?i:id)=)")

_FIRST_RECORD_WITHIN_BYTES = 4000
_LOOKAHEAD_BYTES = 1 << 14
_FEED_HEADER = rb">\s*+(?i:(?:<\w++>[^<]{0,4000}+</\w++>\s*+){0,12}<(?:FEEDNO|FEEDURL|DOCHDR|PERMALINKS)>)"
_DOCUMENT_HEADER = rb"(?:>\s*+<\w| (?i:id)=)"
_HEADER_TAG = re.compile(
    rb"\s*+<((?i:DOCNO|FEEDNO|FEEDURL|BLOGHPNO|BLOGHPURL|DATE_XML|PERMALINKS?|DOCHDR)"
    rb"|(?!(?:HTML|RSS|FEED|RDF|TEXT)>)[A-Z_]++)>(.*?)</\1>",
    re.S,
)
_CDATA_MARK = re.compile(rb"<!\[CDATA\[|\]\]>")


def is_trec(file: InputFile) -> bool:
    first = _FIRST_RECORD.search(file.head, 0, _FIRST_RECORD_WITHIN_BYTES)
    return first is not None and find_root(file.head[: first.start()].decode(errors="replace")) is None


def _holds_pages(head: bytes) -> bool:
    """Whether a file is one of the permalinks or homepages files that lie beside Blogs06's feeds."""
    start = _FIRST_RECORD.search(head)
    tags = _split(head[start.start() :])[0] if start else {}
    return "PERMALINK" in tags or ("BLOGHPNO" in tags and not tags.keys() & {"FEEDNO", "FEEDURL"})


def cut_records(file: InputFile) -> Iterator[Record | Skipped]:
    """A record ends where the header of the next begins, so its body may mention <DOC> and </DOC>."""
    head, chunks, source = file.head, file.rest, file.source
    if _holds_pages(head):
        yield Skipped(source, "holds Blogs06 permalinks or homepages, which are not feeds")
        return
    first = _FIRST_RECORD.search(head)
    assert first is not None
    opening = b"<" + first[1]
    is_bundle = re.compile(opening + _FEED_HEADER).match(head, first.start(1) - 1)
    boundary = re.compile(opening + (_FEED_HEADER if is_bundle else _DOCUMENT_HEADER))
    buffer = bytearray(head[first.start(1) - 1 :])
    line, searched, discarded = 1 + head.count(b"\n", 0, first.start(1)), 1, 0
    damage: Exception | None = None

    def take(end: int) -> Record | Skipped:
        nonlocal line, discarded
        body = bytes(memoryview(buffer)[:end])
        del buffer[:end]
        record = Record(file, body, _parse_record, line)
        is_too_large = discarded or len(body) > MAX_RECORD_BYTES
        line, discarded = line + body.count(b"\n"), 0
        return Skipped(record.place, TOO_LARGE) if is_too_large else record

    chunk = head
    while chunk:
        try:
            chunk = next(chunks, b"")
        except DAMAGE as error:
            chunk, damage = b"", error
        buffer += chunk
        margin = _LOOKAHEAD_BYTES if chunk else 0
        while (match := boundary.search(buffer, searched)) and match.start() < len(buffer) - margin:
            start = match.start()
            if _is_quoted(buffer, start):
                searched = start + 1
            else:
                yield take(start)
                searched = 1
        searched = max(searched, len(buffer) - margin)
        if searched > MAX_RECORD_BYTES:
            discarded += searched - 1
            del buffer[: searched - 1]
            searched = 1
            if discarded > MAX_DISCARDED_BYTES:
                yield Skipped(f"{source}, line {line}", f"{TOO_LARGE}; the rest of the file was not read")
                return
    yield take(len(buffer))
    if damage is not None:
        raise damage


def _is_quoted(buffer: bytearray, position: int) -> bool:
    """Whether a CDATA section opens just before and closes just after. One that was cut off never closes."""
    near = max(0, position - _LOOKAHEAD_BYTES)
    if buffer.rfind(b"<![CDATA[", near, position) <= buffer.rfind(b"]]>", near, position):
        return False
    mark = _CDATA_MARK.search(buffer, position, position + _LOOKAHEAD_BYTES)
    return mark is not None and mark[0] == b"]]>"


def _parse_record(record: Record) -> list[Fetch | Skipped]:
    notes: list[Skipped] = []
    try:
        return [_parse(record, notes), *notes]
    except InputError as error:
        return [Skipped(record.place, error.problem)]


def _parse(record: Record, notes: list[Skipped]) -> Fetch:
    tags, body = _split(record.body)
    if not tags.keys() & {"FEEDNO", "FEEDURL", "DOCHDR"}:
        text, notes[:] = record.file.decode(record.body)
        return parse_trec_text(text, record.place)
    http = tags.get("DOCHDR", "")
    first_word = http.split(maxsplit=1)[0] if http else ""
    url = title_to_text(tags.get("FEEDURL", "")) or (first_word if "://" in first_word else "")
    content_type = f"charset={record.file.label}" if record.file.label else _http_header(http, "content-type")
    if not tags.keys() & {"FEEDNO", "FEEDURL"} and tags.get("DOCNO"):
        root = find_root(decode(body))
        if root is None or root.kind not in FEED_ROOTS:
            page, notes[:] = record.file.decode(body, label_of(body, content_type))
            return parse_html(page, tidy(tags["DOCNO"]), url)
    feed_id = tidy(tags.get("FEEDNO", ""))
    fetched = parse_date(tags.get("DATE_XML", "")) or parse_date(_http_header(http, "date"))
    name = feed_id or "the record"
    try:
        return parse_feed(
            body,
            source=record.place,
            feed_id=feed_id,
            url=url,
            content_type=content_type,
            fetched=fetched or record.file.day,
            on_loss=lambda loss: notes.append(Skipped(loss.source, f"{name} {loss.reason}")),
        )
    except InputError as error:
        raise InputError(error.source, f"{name} {error.problem}") from None


def _split(record: bytes) -> tuple[dict[str, str], bytes]:
    """The header's tags, which are all optional and in any order, and the body."""
    tags, position = {}, record.find(b">") + 1
    while match := _HEADER_TAG.match(record, position):
        tags[match[1].decode().upper()] = decode(match[2]).strip()
        position = match.end()
    end = max(record.rfind(closing, max(position, len(record) - 200)) for closing in (b"</DOC>", b"</doc>"))
    # The line break before </DOC> is the bundle's, and would be half a character in UTF-16.
    return tags, record[position : end if end >= 0 else None].lstrip().removesuffix(b"\n").removesuffix(b"\r")


def _http_header(headers: str, name: str) -> str:
    match = re.search(rf"^[ \t]*+{name}:(.*)", headers, re.I | re.M)
    return match[1].strip() if match else ""
