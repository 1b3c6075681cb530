"""Subscription lists: OPML as feed readers really write it, or one address on each line."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import Protocol

from lxml import etree
from msgspec import Struct
from msgspec.structs import replace

from feedstill.formats.addresses import feed_address, shareable, without_credentials
from feedstill.formats.rows import read_rows, split_rows
from feedstill.formats.text import MAX_LIST_BYTES, read_text
from feedstill.formats.xml_output import Element, add_child, xml_document
from feedstill.model.feed import Skipped
from feedstill.support.errors import InputError, PathArg

MAX_FOLDER_DEPTH = 32
"""Deeper folders are merged into the one at this depth."""

_OPML = re.compile(r"<(?:opml|outline)[\s>]", re.IGNORECASE)
_BARE_AMPERSAND = re.compile(r"&(?!#?\w{1,32};)")
_BEFORE_OUTLINE = re.compile(r"(?=<outline\s)", re.IGNORECASE)
# Some readers leave the quotes in a title unescaped. A value ends only before an attribute or the tag's end.
_VALUE_ENDS = r"""\s++[\w:.-]++\s*+=|[\w:.-]++=["']|\s*+/>|\s*+>\s*+(?:<|\Z)"""
_ATTRIBUTE = re.compile(rf"""(=\s*+)(["'])((?:(?!\2(?:{_VALUE_ENDS})).)*+)(\2?)""", re.DOTALL)
_WORDS = re.compile(r"[^\W\d][^/=.]*")
# A password may hold spaces.
_LISTED_ADDRESS = re.compile(r'[a-z]{1,10}://(?:[^\s/:@]++:[^/]*@)?[^\s"<>]+', re.IGNORECASE)


type Folder = tuple[str, ...]
"""The names on the way to a folder, outermost first."""


class Outline(Struct, frozen=True):
    """A feed in a subscription list."""

    title: str
    url: str
    link: str = ""
    folders: tuple[Folder, ...] = ()
    """Some readers file a feed in several."""
    may_be_page: bool = False
    """Nothing says that `url` is a feed's, so it may be that of a site or a list."""


class ListedFeed(Protocol):
    @property
    def title(self) -> str: ...
    @property
    def url(self) -> str: ...
    @property
    def link(self) -> str: ...


def read_opml(path: PathArg, on_skip: Callable[[Skipped], object]) -> list[Outline]:
    """Each feed of the list once, in the order of the file, with any credentials still in its `url`."""
    return parse_list(read_text(path, MAX_LIST_BYTES), str(path), on_skip)


def parse_list(text: str, source: str, on_skip: Callable[[Skipped], object]) -> list[Outline]:
    if is_opml(text):
        return parse_opml(text, source, on_skip)
    if text.lstrip().startswith(("<", "{")):
        raise InputError(source, "is not a list of subscriptions; a saved feed is read by `feedstill index`")
    outlines = _fetchable(_lines(text, source), source, on_skip)
    if not outlines:
        raise InputError(source, "lists no feeds; give an OPML file, or one http(s) address on each line")
    return outlines


def is_opml(text: str) -> bool:
    return _OPML.search(text) is not None


def parse_opml(text: str, source: str, on_skip: Callable[[Skipped], object]) -> list[Outline]:
    return _fetchable(_outlines(text, source), source, on_skip)


def opml_document(feeds: Iterable[ListedFeed], title: str) -> str:
    """OPML 2.0 without credentials. Feeds that have no http or https address are left out.

    A feed that has `folders` is listed in each of them.
    """
    root = etree.Element("opml", version="2.0")
    add_child(add_child(root, "head"), "title", title)
    elements: dict[Folder, Element] = {(): add_child(root, "body")}

    def element_of(folder: Folder) -> Element:
        if folder not in elements:
            elements[folder] = add_child(
                element_of(folder[:-1]), "outline", text=folder[-1], title=folder[-1]
            )
        return elements[folder]

    for feed in feeds:
        if url := shareable(feed.url):
            name, link = feed.title or url, shareable(feed.link)
            for parent in map(element_of, getattr(feed, "folders", ()) or [()]):
                add_child(parent, "outline", type="rss", text=name, title=name, xmlUrl=url, htmlUrl=link)
    return xml_document(root)


def folder_named(path: str) -> Folder:
    """The folder that people write as `Tech/Linux`."""
    return tuple(filter(None, map(_one_line, path.split("/"))))[:MAX_FOLDER_DEPTH]


def _outlines(text: str, source: str) -> Iterator[tuple[int | None, Outline]]:
    # The HTML parser ignores letter case, forgives a stray <, and has no entities to expand.
    parser = etree.HTMLParser(encoding="utf-8", huge_tree=True)
    head, *tags = _BEFORE_OUTLINE.split(_BARE_AMPERSAND.sub("&amp;", text))
    mended = head + "".join(_ATTRIBUTE.sub(_with_quotes_escaped, tag) for tag in tags)
    root = etree.fromstring(mended.encode(errors="replace"), parser)
    for error in parser.error_log:
        if error.type_name == "ERR_RESOURCE_LIMIT":
            raise InputError(source, "is nested over 2,000 deep; close each <outline> with />", error.line)
    inside: dict[Element | None, Folder] = {}
    for element in () if root is None else root.iter("outline"):
        says_feed = element.get("type", "").lower() in ("rss", "atom")
        url = element.get("xmlurl", "").strip() or (element.get("url", "") if says_feed else "")
        # Of the two, `text` is the one that a reader lets its user edit.
        title = _one_line(element.get("text") or element.get("title", ""))
        folder = inside.get(element.getparent(), ())
        if len(element):
            inside[element] = (*folder, title)[:MAX_FOLDER_DEPTH] if title and not url else folder
        if url or not len(element):
            folders = [folder] if folder else map(folder_named, element.get("category", "").split(","))
            link = element.get("htmlurl", "").strip()
            yield element.sourceline, Outline(title, url, link, tuple(filter(None, folders)))


def _with_quotes_escaped(attribute: re.Match[str]) -> str:
    name, quote, value, end = attribute.groups()
    return f"{name}{quote}{value.replace(quote, f'&#{ord(quote)};')}{end}" if end else attribute[0]


def _one_line(text: str) -> str:
    return " ".join(text.split())


def _lines(text: str, source: str) -> Iterator[tuple[int, Outline]]:
    lines = ["" if line.lstrip().startswith("#") else line for line in text.split("\n")]
    rows = list(read_rows(lines, source, _has_other_cell, separators="\t;|,"))
    # Addresses hold commas and semicolons too, so there are columns only if most rows have them.
    if 2 * sum(len(row.cells) > 1 for row in rows) <= sum("://" in line for line in lines):
        rows = list(split_rows(lines, "\n", source))
    for number, cells in rows:
        found = next(filter(None, map(_LISTED_ADDRESS.search, cells)), None)
        url = found[0].rstrip(",;") if found else ""
        yield number, Outline("", url if "(" in url else url.rstrip(")"), may_be_page=True)


def _has_other_cell(cells: list[str]) -> bool:
    """Whether the row has a cell that is no part of an address."""
    return len(cells) > 1 and (
        "://" not in cells[0] or ("?" not in cells[0] and bool(_WORDS.fullmatch(cells[1])))
    )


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
            # A reader that knows no title writes the address in its place.
            first = outlines.get(url) or replace(
                outline, url=url, title="" if outline.title == outline.url else outline.title
            )
            outlines[url] = replace(first, folders=tuple(dict.fromkeys(first.folders + outline.folders)))
    return list(outlines.values())
