"""Made-up parts in the proportions of English Wikipedia, and the step of a build that joins them.

That step is the only one whose memory grows with the dump.
"""

import sys
from pathlib import Path

import numpy as np

from feedstill.wiki.linking import write_graph
from feedstill.wiki.parts import LINK, PAGE, Part
from feedstill.wiki.titles import Titles

LINKS_PER_ARTICLE = 30
_ARTICLES_PER_PART, _PAGES_PER_ARTICLE, _ANCHORS_PER_ARTICLE = 3500, 3, 5
_SCRAMBLE = np.uint64(0x9E3779B97F4A7C15)


def write_parts(folder: Path, articles: int) -> None:
    random = np.random.default_rng(0)
    size, all_pages = _ARTICLES_PER_PART * _PAGES_PER_ARTICLE, articles * _PAGES_PER_ARTICLE
    for number in range(articles // _ARTICLES_PER_PART):
        part = Part(folder / f"part-{number:05}")
        part.folder.mkdir()
        pages = np.zeros(size, PAGE)
        pages["title"] = np.arange(number * size, (number + 1) * size, dtype=np.uint64) * _SCRAMBLE
        pages["is_article"] = np.arange(size) % _PAGES_PER_ARTICLE == 0
        pages["redirect"] = random.integers(0, articles, size, np.uint64) * _PAGES_PER_ARTICLE * _SCRAMBLE
        np.save(part.pages, pages)
        links = np.zeros(_ARTICLES_PER_PART * LINKS_PER_ARTICLE, LINK)
        links["source"] = np.arange(len(links)) // LINKS_PER_ARTICLE
        links["target"] = random.integers(0, all_pages, len(links), np.uint64) * _SCRAMBLE
        drawn = random.integers(0, articles * _ANCHORS_PER_ARTICLE, len(links), np.uint64)
        anchors, links["anchor"] = np.unique(drawn, return_inverse=True)
        np.save(part.links, links)
        np.save(part.anchor_hashes, anchors * _SCRAMBLE)
        part.anchors.write_bytes(b"some anchor text\n" * len(anchors))


def join_parts(folder: Path) -> None:
    parts = [Part(path) for path in sorted(folder.glob("part-*"))]
    write_graph(folder, parts, Titles(np.concatenate([np.load(part.pages) for part in parts])))


if __name__ == "__main__":
    join_parts(Path(sys.argv[1]))
