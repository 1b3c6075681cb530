"""Streams the articles and redirects of a MediaWiki XML dump, export schemas 0.3 to 0.11."""

import bz2
import io
import re
from collections.abc import Generator, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from typing import BinaryIO, NamedTuple

from lxml import etree

from feedstill.formats.compression import DAMAGE, open_binary
from feedstill.formats.mediawiki.wikitext import Site
from feedstill.support.errors import InputError
from feedstill.support.workers import Workers

_BLOCK_BYTES = 1 << 19
_MAX_UNPACKED_BYTES = 1 << 28
_BZIP2_STREAM = re.compile(rb"BZh[1-9]1AY&SY")
_XML_LANGUAGE = "{http://www.w3.org/XML/1998/namespace}lang"
_FILE_KEY, _CATEGORY_KEY = "6", "14"
_REDIRECT = re.compile(r"\s*+#([^\s\[:]++)\s*+:?\s*+\[\[([^\[\]|\n]++)")
_REDIRECT_WORDS = ("redirect", "weiterleitung", "redirec", "rinvia", "doorverwijzing", "перенапр")


class Page(NamedTuple):
    """The newest revision of a page in the article namespace."""

    site: Site
    title: str
    timestamp: int
    """The digits of the revision's time, such as 20070131235959; 0 if it has none."""
    wikitext: str
    redirect: str | None
    """For a redirect, the article it leads to, which is empty if it leads anywhere else."""


class _Revision(NamedTuple):
    timestamp: int = 0
    wikitext: str = ""


def read_pages(path: Path, threads: int = 1) -> Iterator[Page]:
    """Holds one page at a time, and of its history only the newest revision."""
    site, newest = Site(), _Revision()
    for element in _elements(path, threads):
        name = str(element.tag).rpartition("}")[2]
        if name == "revision":
            revision = _read_revision(element)
            is_suppressed = element.find("{*}text[@deleted]") is not None
            if not is_suppressed and revision.timestamp >= newest.timestamp:
                newest = revision
        elif name == "siteinfo":
            site = _read_site(element)
        elif name == "page":
            if page := _read_page(element, newest, site):
                yield page
            newest = _Revision()
        if (parent := element.getparent()) is not None:
            parent.remove(element)


def _read_site(siteinfo: etree._Element) -> Site:
    names = {
        namespace.get("key"): namespace.text.strip().lower()
        for namespace in siteinfo.iterfind("{*}namespaces/{*}namespace")
        if namespace.text and namespace.text.strip()
    }
    return Site(
        language=siteinfo.getroottree().getroot().get(_XML_LANGUAGE, "en").lower().partition("-")[0],
        namespaces=frozenset(names.values()),
        file_namespace=names.get(_FILE_KEY, "file"),
        category_namespace=names.get(_CATEGORY_KEY, "category"),
        capitalises=siteinfo.findtext("{*}case", "").strip() != "case-sensitive",
    )


def _read_revision(revision: etree._Element) -> _Revision:
    digits = re.sub("[^0-9]", "", revision.findtext("{*}timestamp", ""))[:14]
    return _Revision(int(digits.ljust(14, "0")), revision.findtext("{*}text", ""))


def _read_page(page: etree._Element, revision: _Revision, site: Site) -> Page | None:
    title = site.normalise_title(page.findtext("{*}title", ""))
    # Schemas before 0.6 have no <ns>.
    namespace = page.findtext("{*}ns", "").strip()
    if not title or (namespace != "0" if namespace else site.in_other_namespace(title)):
        return None
    target = _redirect_target(page.find("{*}redirect"), revision.wikitext)
    if target is not None:
        return Page(site, title, revision.timestamp, "", site.article_title(target))
    return Page(site, title, revision.timestamp, revision.wikitext, None) if revision.wikitext else None


def _redirect_target(mark: etree._Element | None, wikitext: str) -> str | None:
    """Schema 0.3 does not mark redirects, and 0.4 and 0.5 mark them without naming the target."""
    if mark is not None and mark.get("title"):
        return mark.get("title")
    match = _REDIRECT.match(wikitext)
    if mark is not None:
        return match[2] if match else ""
    # Each language has its own word, by custom in capitals; "#First [[item]]" starts a numbered list.
    if match and (match[1].lower().startswith(_REDIRECT_WORDS) or match[1] == match[1].upper()):
        return match[2]
    return None


def _elements(path: Path, threads: int) -> Iterator[etree._Element]:
    """Each <siteinfo>, <revision> and <page>, as it ends."""
    names = ("mediawiki", "siteinfo", "revision", "page")
    parser = etree.XMLPullParser(
        ("start", "end"), tag=[f"{{*}}{name}" for name in names], resolve_entities=False, remove_comments=True
    )
    is_dump, size = False, 0
    try:
        with closing(_blocks(path, threads)) as blocks:
            for block in blocks:
                parser.feed(block)
                for event, element in parser.read_events():
                    is_dump = is_dump or str(element.tag).endswith("mediawiki")
                    if is_dump and event == "end":
                        yield element
                size += len(block)
                if not is_dump and size >= _BLOCK_BYTES:
                    break
        parser.close()
    except etree.XMLSyntaxError as error:
        if is_dump or any(str(element.tag).endswith("mediawiki") for _, element in parser.read_events()):
            problem = f"the dump is cut off or corrupt ({error.msg}); download it again"
            raise InputError(path, problem, error.lineno) from error
    except DAMAGE as error:
        if isinstance(error, OSError) and error.filename:
            raise InputError(path, f"cannot be read: {error.strerror}") from error
        raise InputError(path, f"the dump is cut off or corrupt ({error}); download it again") from error
    if not is_dump:
        raise InputError(
            path,
            "not a MediaWiki XML dump; give a file such as enwiki-latest-pages-articles.xml.bz2, "
            "plain or compressed with bzip2, gzip or xz",
        )


def _blocks(path: Path, threads: int) -> Generator[bytes]:
    """The file's contents. The streams of a multistream bzip2 file are unpacked side by side."""
    if not _is_multistream(path):
        with open_binary(path) as stream:
            yield from _rest(stream)
        return
    with path.open("rb") as file, ThreadPoolExecutor(threads) as pool:
        for unpacked in Workers(threads, pool).map(_unpack, _whole_streams(file)):
            yield from _rest(io.BytesIO(unpacked))
        with bz2.BZ2File(file) as stream:
            yield from _rest(stream)


def _is_multistream(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        head = file.read(_BLOCK_BYTES)
    return bool(_BZIP2_STREAM.match(head) and _BZIP2_STREAM.search(head, 1))


def _whole_streams(file: BinaryIO) -> Iterator[bytes]:
    """Runs of streams. Stops with `file` at the start of the last one, or of one that is too long to hold."""
    pending = b""
    while len(pending) < 8 * _BLOCK_BYTES and (block := file.read(_BLOCK_BYTES)):
        pending += block
        if cut := max(stream.start() for stream in _BZIP2_STREAM.finditer(pending)):
            yield pending[:cut]
            pending = pending[cut:]
    file.seek(-len(pending), io.SEEK_CUR)


def _unpack(streams: bytes) -> bytes:
    pieces, room = [], _MAX_UNPACKED_BYTES
    while streams:
        # BZ2File would pass over a corrupt stream after the first in silence.
        unpacker = bz2.BZ2Decompressor()
        pieces.append(unpacker.decompress(streams, room))
        room -= len(pieces[-1])
        if not unpacker.eof:
            raise EOFError("a bzip2 stream ends early" if room else "a few bzip2 streams hold over 256 MB")
        streams = unpacker.unused_data
    return b"".join(pieces)


def _rest(stream: BinaryIO | io.BufferedIOBase) -> Iterator[bytes]:
    while block := stream.read(_BLOCK_BYTES):
        yield block
