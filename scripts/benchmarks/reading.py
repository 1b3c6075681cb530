"""From the bytes of feeds to entries with plain text, in one process, beside feedparser."""

import io
from collections.abc import Iterator
from functools import partial

import feedparser

from benchmarks.harness import Bench, Row, time_call
from feedstill.formats.records import Record
from feedstill.formats.sources import read_records

# feedparser is slow, so both sides read only every few feeds.
INPUTS = {
    "feeds of 2006 and 2007": ("raw-feeds/2006-2007.tar.xz", 3),
    "feeds of 2026": ("raw-feeds/2026.tar.xz", 3),
    "podcasts": ("podcasts/feeds/feeds-000.xz", 2),
    "communities": ("communities/feeds/feeds-000.xz", 3),
}


def measure(bench: Bench) -> Iterator[Row]:
    for name, (path, step) in INPUTS.items():
        records = [record for record in read_records(bench.data / path) if isinstance(record, Record)][::step]
        megabytes = sum(len(record.body) for record in records) / 1e6
        yield Row(
            f"Parse {name}, {megabytes:.0f} MB",
            time_call(partial(_parse, records), repeats=3),
            "feedparser",
            time_call(partial(_parse_with_feedparser, records)),
        )


def _parse(records: list[Record]) -> None:
    for record in records:
        list(record.parse(record))


def _parse_with_feedparser(records: list[Record]) -> None:
    for record in records:
        body = record.body
        if body.startswith(b"<DOC>"):
            body = body.partition(b"</DOCHDR>")[2].rpartition(b"</DOC>")[0].strip()
        feedparser.parse(io.BytesIO(body))
