"""A feed that is a file of its own."""

from collections.abc import Iterator

from msgspec.structs import replace

from feedstill.formats.feeds.parsing import parse_feed
from feedstill.formats.records import PIPE, InputFile, Record
from feedstill.formats.roots import FEED_ROOTS
from feedstill.model.feed import Fetch, Skipped
from feedstill.support.errors import InputError


def is_xml_feed(file: InputFile) -> bool:
    return file.root in FEED_ROOTS


def cut_feed_file(file: InputFile) -> Iterator[Record | Skipped]:
    """If its archive is damaged, its whole entries can still be read."""
    return file.whole(parse_feed_file, even_if_damaged=True)


def parse_feed_file(record: Record) -> list[Fetch | Skipped]:
    file = record.file
    losses: list[Skipped] = []
    content_type = f"text/xml; charset={file.label}" if file.label else ""
    try:
        fetch = parse_feed(record.body, source=file.source, content_type=content_type, on_loss=losses.append)
    except InputError as error:
        return [Skipped(error.source, error.problem)]
    fetched = max(filter(None, (file.day, fetch.fetched)), default=None)
    return [replace(fetch, fetched=fetched, file="" if file.source == PIPE else str(file.path)), *losses]
