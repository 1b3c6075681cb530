"""Subscription lists: OPML as feed readers really write it, or one address on each line."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator
from typing import Protocol

from lxml import etree
from msgspec import Struct

from feedstill.formats.addresses import feed_address, shareable, without_credentials
from feedstill.formats.rows import split_cells
from feedstill.formats.text import MAX_LIST_BYTES, read_text
from feedstill.formats.xml_output import add_child, xml_document
from feedstill.model.feed import Skipped
from feedstill.support.errors import InputError, PathArg

_OPML = re.compile(r"<(?:opml|outline)[\s>]", re.IGNORECASE)
_BARE_AMPERSAND = re.compile(r"&(?!#?\w{1,32};)")
_LISTED_ADDRESS = re.compile(r"[a-z]{1,10}://[^\s\"<>]+", re.IGNORECASE)


class Outline(Struct, frozen=True):
    """A feed in a subscription list."""

    title: str
    url: str
    link: str = ""


class ListedFeed(Protocol):
    @property
    def title(self) -> str: ...
    @property
    def url(self) -> str: ...
    @property
    def link(self) -> str: ...


def read_opml(path: PathArg, on_skip: Callable[[Skipped], object]) -> list[Outline]:
    """Each feed of the list once, in the order of the file, with any credentials still in its `url`."""
    text = read_text(path, MAX_LIST_BYTES)
    if is_opml(text):
        return parse_opml(text, str(path), on_skip)
    if text.lstrip().startswith(("<", "{")):
        raise InputError(path, "is not a list of subscriptions; a saved feed is read by `feedstill index`")
    outlines = _fetchable(_lines(text), str(path), on_skip)
    if not outlines:
        raise InputError(path, "lists no feeds; give an OPML file, or one http(s) address on each line")
    return outlines


def is_opml(text: str) -> bool:
    return _OPML.search(text) is not None


def parse_opml(text: str, source: str, on_skip: Callable[[Skipped], object]) -> list[Outline]:
    return _fetchable(_outlines(text, source), source, on_skip)


def opml_document(feeds: Iterable[ListedFeed], title: str) -> str:
    """OPML 2.0 without credentials. Feeds that have no http or https address are left out."""
    root = etree.Element("opml", version="2.0")
    add_child(add_child(root, "head"), "title", title)
    body = add_child(root, "body")
    for feed in feeds:
        if url := shareable(feed.url):
            name, link = feed.title or url, shareable(feed.link)
            add_child(body, "outline", type="rss", text=name, title=name, xmlUrl=url, htmlUrl=link)
    return xml_document(root)


def _outlines(text: str, source: str) -> Iterator[tuple[int | None, Outline]]:
    # The HTML parser ignores letter case, forgives stray < and quotes, and has no entities to expand.
    parser = etree.HTMLParser(encoding="utf-8", huge_tree=True)
    root = etree.fromstring(_BARE_AMPERSAND.sub("&amp;", text).encode(errors="replace"), parser)
    for error in parser.error_log:
        if error.type_name == "ERR_RESOURCE_LIMIT":
            raise InputError(source, "is nested over 2,000 deep; close each <outline> with />", error.line)
    for element in () if root is None else root.iter("outline"):
        says_feed = element.get("type", "").lower() in ("rss", "atom")
        url = element.get("xmlurl", "").strip() or (element.get("url", "") if says_feed else "")
        if url or not len(element):
            title = " ".join((element.get("title") or element.get("text", "")).split())
            yield element.sourceline, Outline(title, url, element.get("htmlurl", "").strip())


def _lines(text: str) -> Iterator[tuple[int, Outline]]:
    numbered = enumerate(map(str.strip, text.split("\n")), 1)
    lines = {number: line for number, line in numbered if line and not line.startswith("#")}
    separator = next((each for each in "\t;|," if _has_columns(lines.values(), each)), "")
    for number, line in lines.items():
        found = _LISTED_ADDRESS.search(" ".join(split_cells(line, separator)) if separator else line)
        url = found[0].rstrip(",;") if found else ""
        yield number, Outline("", url if "(" in url else url.rstrip(")"))


def _has_columns(lines: Collection[str], separator: str) -> bool:
    """Addresses hold commas and semicolons too, so some row must have a cell that is no part of one."""
    listing = [line for line in lines if "://" in line]
    if 2 * sum(separator in line for line in listing) <= len(listing):
        return False
    mark = re.escape(separator)
    other_cell = re.compile(rf'[^:{mark}]*+{mark}|[^?{mark}]*+{mark}[ "]*+[^\W\d][^/=.{mark}]*+(?:{mark}|$)')
    return any(map(other_cell.match, lines))


def _fetchable(
    listed: Iterable[tuple[int | None, Outline]], source: str, on_skip: Callable[[Skipped], object]
) -> list[Outline]:
    outlines: dict[str, Outline] = {}
    for line, outline in listed:
        try:
            url = feed_address(outline.url)
        except ValueError as error:
            name = without_credentials(outline.url or outline.title)
            problem = str(error) if outline.url else "no feed address"
            reason = f"{name}: {problem}" if name else problem
            on_skip(Skipped(f"{source}, line {line}", reason))
        else:
            outlines.setdefault(url, Outline(outline.title, url, outline.link))
    return list(outlines.values())
