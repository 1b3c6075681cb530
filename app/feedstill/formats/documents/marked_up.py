"""Plain documents in markup or text: pages, .txt files, TREC text and Reuters' news items."""

import re
from collections.abc import Iterator
from itertools import pairwise

from msgspec.structs import replace

from feedstill.formats.addresses import without_credentials
from feedstill.formats.dates import parse_date
from feedstill.formats.feeds.ids import without_spaces
from feedstill.formats.markup import html_to_text, image_text, tidy, title_to_text
from feedstill.formats.records import InputFile, Record
from feedstill.formats.roots import error_heading
from feedstill.formats.text import label_of
from feedstill.model.feed import Entry, Fetch, Skipped
from feedstill.support.errors import InputError

_NEWSITEM = re.compile(r"<newsitem\s", re.I)


def is_page(file: InputFile) -> bool:
    return file.root == "html" and "\0" not in file.start[:1000]


def is_named_page(file: InputFile) -> bool:
    """With such a name, a fragment of HTML is enough."""
    return file.suffix in (".html", ".htm", ".xhtml") and (is_page(file) or _is_text(file))


def is_plain_text(file: InputFile) -> bool:
    return file.suffix == ".txt" and _is_text(file)


def is_newsitem(file: InputFile) -> bool:
    return file.root == "newsitem"


def cut_page(file: InputFile) -> Iterator[Record | Skipped]:
    return file.whole(_parse_page)


def cut_plain_text(file: InputFile) -> Iterator[Record | Skipped]:
    return file.whole(_parse_plain_text)


def cut_newsitems(file: InputFile) -> Iterator[Record | Skipped]:
    return file.whole(_parse_newsitems)


def parse_html(page: str, doc_id: str, url: str = "") -> Fetch:
    found, title = next(_elements("title", page), None), ""
    if found is not None and found[3]:
        page, title = f"{page[: found.start()]} {page[found.end() :]}", title_to_text(found[2])
    link = without_credentials(tidy(url))
    return Fetch(
        doc_id, (Entry(doc_id, link, title, html_to_text(page), image_text=image_text([page], title)),)
    )


def parse_trec_text(record: str, source: str) -> Fetch:
    """The text is <TEXT> and the lead paragraph or, in a record without them, all but the header."""
    doc_id = _first("DOCNO", record) or _attribute("id", record) or _first("DOCID", record)
    if not doc_id:
        raise InputError(source, "the record has neither a <DOCNO> nor a <FEEDNO>")
    titles = "HEADLINE|TITLE|HL|HEAD|TTL"
    parts = [match[2] for match in _elements("TEXT|LP|LEADPARA", record)]
    if parts:
        outside = _pattern("TEXT").sub(" ", record)
    else:
        outside, parts = record, [_pattern(f"DOCNO|DOCID|DATE|{titles}").sub(" ", record)]
    published = parse_date(_first("DATE|DATE_TIME|DD", outside))
    return _document(doc_id, html_to_text(" ".join(parts)), _first(titles, outside), published)


def _is_text(file: InputFile) -> bool:
    return bool(file.start) and not file.root and "\0" not in file.start[:1000]


def _parse_page(record: Record) -> list[Fetch | Skipped]:
    page, notes = record.file.decode(record.body, label_of(record.body))
    if heading := error_heading(page):
        return [Skipped(record.place, f'is an error page ("{heading}"), not a feed or a document')]
    return [replace(parse_html(page, _id_from_name(record.file)), file=str(record.file.path)), *notes]


def _parse_plain_text(record: Record) -> list[Fetch | Skipped]:
    text, notes = record.file.decode(record.body)
    return [replace(_document(_id_from_name(record.file), tidy(text)), file=str(record.file.path)), *notes]


def _parse_newsitems(record: Record) -> Iterator[Fetch | Skipped]:
    """Stories of Reuters' RCV1 or RCV2. Only <text> is read, since the metadata spells out the categories."""
    text, notes = record.file.decode(record.body, label_of(record.body))
    starts = [match.start() for match in _NEWSITEM.finditer(text)] or [0]
    for item in (text[start:end] for start, end in pairwise([*starts, len(text)])):
        if doc_id := _attribute("itemid", item):
            yield _document(doc_id, _first("text", item), published=parse_date(_attribute("date", item)))
        else:
            yield Skipped(record.place, "the <newsitem> has no itemid")
    yield from notes


def _id_from_name(file: InputFile) -> str:
    """The file's stem. Every folder of a saved site has an index.html, so that takes the folder's name."""
    name = f"{file.path.parent.name}/index" if file.name.stem == "index" else file.name.stem
    return without_spaces(tidy(name).lstrip("/"))


def _document(doc_id: str, text: str, title: str = "", published: int | None = None) -> Fetch:
    return Fetch(doc_id, (Entry(doc_id, "", title, text, published),))


def _pattern(names: str) -> re.Pattern[str]:
    """An element that is never closed runs to the end, which keeps the search linear."""
    return re.compile(rf"<({names})(?:\s[^<>]*+)?>((?:[^<]++|<(?!/\1>))*+)(</\1>)?", re.I)


def _elements(names: str, markup: str) -> Iterator[re.Match[str]]:
    return _pattern(names).finditer(markup)


def _first(names: str, markup: str) -> str:
    match = next(_elements(names, markup), None)
    return html_to_text(match[2]) if match else ""


def _attribute(name: str, markup: str) -> str:
    """Of the first tag."""
    match = re.search(rf"""\s{name} ?= ?["']?([^"'\s>]+)""", markup[: markup.find(">") + 1], re.I)
    return tidy(match[1]) if match else ""
