"""The table of input formats. A file's content decides; its name and neighbours only tell a stray."""

import re
from collections.abc import Callable, Iterable
from typing import NamedTuple

from feedstill.formats.documents import frames, json_documents, marked_up, tables
from feedstill.formats.feeds import bundles, files
from feedstill.formats.records import InputFile, Record
from feedstill.formats.roots import why_not_a_feed
from feedstill.model.feed import Skipped

_FEED_SUFFIXES = (".xml", ".rss", ".atom", ".rdf", ".json")
_NOTE = re.compile(r"(?:.*[-_])?(?:readme|licen[cs]e|copying)\.txt", re.I)
_EXPERIMENT = re.compile(r"queries\.jsonl|(?:queries|topics|qrels)(?:[-_.].*)?\.(?:csv|tsv|parquet)", re.I)


class Format(NamedTuple):
    recognises: Callable[[InputFile], bool]
    cut: Callable[[InputFile], Iterable[Record | Skipped]]
    """Quick, since every process that shares a file cuts all of it. Each record brings its own parser."""
    may_be_stray: bool = False
    """In a folder of feeds it is more likely a note or a failed download than a document."""


FORMATS = (
    Format(frames.is_parquet, frames.cut_parquet),
    Format(json_documents.is_json_lines, json_documents.cut_lines),
    Format(tables.is_table, tables.cut_table, may_be_stray=True),
    Format(bundles.is_trec, bundles.cut_records),
    Format(json_documents.is_json, json_documents.cut_value),
    Format(files.is_xml_feed, files.cut_feed_file),
    Format(marked_up.is_newsitem, marked_up.cut_newsitems),
    Format(marked_up.is_named_page, marked_up.cut_page),
    Format(marked_up.is_page, marked_up.cut_page, may_be_stray=True),
    Format(marked_up.is_plain_text, marked_up.cut_plain_text, may_be_stray=True),
)
"""The first that recognises a file reads it."""


def cut(file: InputFile) -> Iterable[Record | Skipped]:
    found = next((each for each in FORMATS if each.recognises(file)), None)
    if found is None:
        is_known = file.root or not file.start
        unknown = "is not a feed, a bundle or a document in a known format"
        return [Skipped(file.source, why_not_a_feed(file.start) if is_known else unknown)]
    reason = _why_left_out(file, found)
    return [Skipped(file.source, reason)] if reason else found.cut(file)


def _why_left_out(file: InputFile, found: Format) -> str:
    if found.recognises is marked_up.is_page and file.suffix in _FEED_SUFFIXES:
        return why_not_a_feed(file.start)
    if file.is_named and (file.suffix or not found.may_be_stray):
        return ""
    advice = "to index it, name the file itself"
    if _NOTE.fullmatch(file.name.name):
        return f"is a note about the other files; {advice}"
    if _EXPERIMENT.fullmatch(file.name.name) or file.path.parent.name == "qrels":
        return f"holds topics or judgments, to go by its name; {advice}"
    if found.may_be_stray and file.is_among_feeds():
        advice = advice if file.suffix else "to index it, move it to a folder without feeds"
        return f"{why_not_a_feed(file.start)}; {advice}"
    return ""
