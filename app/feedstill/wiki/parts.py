"""A worker's job: a run of pages becomes a small Lucene index and arrays that name pages by their hashes."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from xxhash import xxh3_64_intdigest

from feedstill.analysis.analyzer import get_analyzer
from feedstill.formats.mediawiki.dumps import Page
from feedstill.formats.mediawiki.wikitext import parse_wikitext
from feedstill.index.array_files import pack_strings
from feedstill.index.lucene.documents import Detail, spell
from feedstill.index.lucene.writing import write_index
from feedstill.index.postings import Stream
from feedstill.model.analyzer import AnalyzerSettings
from feedstill.support.arrays import Ints

PAGE = np.dtype(
    [("title", np.uint64), ("timestamp", np.int64), ("redirect", np.uint64), ("is_article", bool)]
)
LINK = np.dtype([("source", np.int32), ("target", np.uint64), ("anchor", np.int32)])
"""`source` counts the part's articles, and `anchor` the lines of its anchors file."""

_MAX_ANCHOR_LETTERS = 120


@dataclass(frozen=True)
class Part:
    """The files that one task leaves behind."""

    folder: Path

    @property
    def text(self) -> Path:
        return self.folder / "text"

    @property
    def pages(self) -> Path:
        return self.folder / "pages.npy"

    @property
    def links(self) -> Path:
        return self.folder / "links.npy"

    @property
    def anchors(self) -> Path:
        return self.folder / "anchors.txt"

    @property
    def anchor_hashes(self) -> Path:
        return self.folder / "anchor-hashes.npy"


@dataclass(frozen=True)
class Task:
    part: Part
    pages: list[Page]
    analyzer: AnalyzerSettings


def write_part(task: Task) -> Part:
    part = task.part
    part.folder.mkdir()
    texts: list[str] = []
    sources: list[int] = []
    targets: list[str] = []
    anchors: list[int] = []
    anchor_numbers: dict[str, int] = {}
    for page in task.pages:
        if page.redirect is None:
            prose, links = parse_wikitext(page.wikitext, page.site)
            for target, anchor in links:
                if 0 < len(anchor) <= _MAX_ANCHOR_LETTERS:
                    sources.append(len(texts))
                    targets.append(target)
                    anchors.append(anchor_numbers.setdefault(anchor.lower(), len(anchor_numbers)))
            texts.append(f"{page.title}\n{prose}")

    page_rows = np.zeros(len(task.pages), PAGE)
    page_rows["title"] = _hashes(page.title for page in task.pages)
    page_rows["timestamp"] = [page.timestamp for page in task.pages]
    page_rows["redirect"] = _hashes(page.redirect or "" for page in task.pages)
    page_rows["is_article"] = [page.redirect is None for page in task.pages]
    np.save(part.pages, page_rows)
    link_rows = np.zeros(len(sources), LINK)
    link_rows["source"], link_rows["target"], link_rows["anchor"] = sources, _hashes(targets), anchors
    np.save(part.links, link_rows)
    part.anchors.write_bytes("".join(f"{anchor}\n" for anchor in anchor_numbers).encode())
    np.save(part.anchor_hashes, _hashes(anchor_numbers))

    if texts:
        tokens = get_analyzer(task.analyzer).tokenize(texts)
        titles = page_rows["title"][page_rows["is_article"]]
        stream, terms = Stream(tokens.numbers, tokens.joined), pack_strings(tokens.terms)
        documents = spell(stream, terms, tokens.starts[:-1], tokens.starts[1:], Detail.ORDER)
        write_index(part.text, (f"{page:016x}" for page in titles.tolist()), documents, Detail.ORDER)
    return part


def _hashes(names: Iterable[str]) -> Ints:
    """With 64 bits, the chance that any two of 20 million titles collide is one in 90,000."""
    return np.fromiter((xxh3_64_intdigest(name.encode()) for name in names), np.uint64)
