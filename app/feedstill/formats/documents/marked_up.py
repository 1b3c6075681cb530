"""Plain documents in markup: HTML pages, TREC text and Reuters news items. Each is a feed of one entry."""

import re
from collections.abc import Iterable, Iterator

from feedstill.formats.addresses import without_credentials
from feedstill.formats.dates import parse_date
from feedstill.formats.markup import html_to_text, tidy, title_to_text
from feedstill.model.feed import Entry, Fetch
from feedstill.support.errors import InputError


def document(doc_id: str, text: str, title: str = "", published: int | None = None, link: str = "") -> Fetch:
    return Fetch(doc_id, (Entry(doc_id, link and without_credentials(tidy(link)), title, text, published),))


def is_document(fetch: Fetch) -> bool:
    return not fetch.title and len(fetch.entries) == 1 and fetch.entries[0].guid == fetch.feed_id


def refuse_namesakes(namesakes: Iterable[tuple[str, Fetch]]) -> None:
    """Takes the fetches of one id, with their places. Unlike a feed's, a document's must agree."""
    others = iter(namesakes)
    first_place, first = next(others)
    for place, other in others:
        if [entry.contents for entry in other.entries] != [entry.contents for entry in first.entries]:
            raise InputError(
                place,
                f"has the same id ({first.feed_id}) as {first_place}, but another text; "
                "give one of them another name or id, or leave it out",
            )


def parse_html(page: str, doc_id: str, url: str = "") -> Fetch:
    title = next(_elements("title", page), None)
    if title is None or not title[3]:
        return document(doc_id, html_to_text(page), link=url)
    rest = f"{page[: title.start()]} {page[title.end() :]}"
    return document(doc_id, html_to_text(rest), title_to_text(title[2]), link=url)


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
    return document(doc_id, html_to_text(" ".join(parts)), _first(titles, outside), published)


def parse_newsitem(item: str, source: str) -> Fetch:
    """A story of Reuters' RCV1 or RCV2. Only <text> is read, since the metadata spells out its categories."""
    item = item[max(0, item.lower().find("<newsitem")) :]
    doc_id = _attribute("itemid", item)
    if not doc_id:
        raise InputError(source, "the <newsitem> has no itemid")
    return document(doc_id, _first("text", item), published=parse_date(_attribute("date", item)))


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
