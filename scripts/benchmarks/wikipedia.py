"""Building a Wikipedia index, the memory that takes, and expanding queries with it."""

import json
import lzma
import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks import wikipedia_graph, wikipedia_peer
from benchmarks.harness import THREADS, Bench, Row, Usage, feedstill, time_call, time_process
from feedstill import Searcher, read_topics
from feedstill.formats.mediawiki.dumps import read_pages
from feedstill.formats.mediawiki.wikitext import Link, parse_wikitext
from feedstill.java.jvm import anserini_jar, java_program

FULL_DUMP_ARTICLES = 7_000_000


def measure(bench: Bench) -> Iterator[Row]:
    sample = bench.data / "wikipedia/sample.xml.xz"
    with TemporaryDirectory(dir=bench.scratch) as name:
        scratch = Path(name)
        small = _build(bench.data / "wikipedia/enwiki-shortened.xml.bz2", scratch / "small", repeats=2)
        yield Row("index-wiki, 206 pages", small.seconds, note=f"peak {small.peak_gb:.2f} GB")
        ours = _build(sample, scratch / "wiki")
        peer_seconds = _build_with_peer(sample, scratch)
        note = f"peak {ours.peak_gb:.2f} GB; {_agreement(sample, scratch / 'links.jsonl'):.2%} of links agree"
        yield Row(
            "index-wiki, 6,622 articles", ours.seconds, "mwparserfromhell + Anserini", peer_seconds, note
        )
        large = _build(_tripled(sample, scratch / "tripled.xml"), scratch / "large")
        yield Row("index-wiki, 19,866 articles", large.seconds, note=f"peak {large.peak_gb:.2f} GB")
        yield from _joining(scratch)
        for collection in ("podcasts", "communities"):
            yield from _expanding(bench, collection, scratch / "wiki")


def _build(dump: Path, index: Path, repeats: int = 1) -> Usage:
    return time_process(feedstill("index-wiki", dump, "--index", index, "--threads", THREADS), repeats)


def _build_with_peer(dump: Path, folder: Path) -> float:
    parsing = time_process([sys.executable, "-P", wikipedia_peer.__file__, dump, folder, THREADS])
    command = [java_program(), "-cp", anserini_jar(), "io.anserini.index.IndexCollection", "-storePositions"]
    options = ["-collection", "JsonCollection", "-input", folder / "documents", "-threads", THREADS]
    return parsing.seconds + time_process([*command, *options, "-index", folder / "anserini"]).seconds


def _agreement(dump: Path, peer_links: Path) -> float:
    """Links that both find, with one target and one anchor, over those that either finds."""
    both = either = 0
    with peer_links.open() as lines:
        for page, line in zip(read_pages(dump), lines, strict=True):
            # The peer leaves trailing letters out, as Chinese wikis do.
            ours = Counter(parse_wikitext(page.wikitext, replace(page.site, language="zh"))[1])
            theirs = Counter(
                Link(title, " ".join((label or target.strip().removeprefix(":")).split()))
                for target, label in json.loads(line)
                if (title := page.site.article_title(target))
            )
            both, either = both + (theirs & ours).total(), either + (theirs | ours).total()
    return both / either


def _tripled(dump: Path, path: Path) -> Path:
    head, first, rest = lzma.decompress(dump.read_bytes()).partition(b"<page>")
    pages = first + rest.rpartition(b"</mediawiki>")[0]
    with path.open("wb") as file:
        file.write(head)
        file.writelines(pages.replace(b"<title>", b"<title>" + copy) for copy in (b"", b"Second ", b"Third "))
        file.write(b"</mediawiki>")
    return path


def _joining(scratch: Path) -> Iterator[Row]:
    peaks: list[float] = []
    small, large = FULL_DUMP_ARTICLES // 80, FULL_DUMP_ARTICLES // 20
    for articles in (small, large):
        with TemporaryDirectory(dir=scratch) as folder:
            wikipedia_graph.write_parts(Path(folder), articles)
            usage = time_process([sys.executable, "-P", wikipedia_graph.__file__, folder])
        peaks.append(usage.peak_gb)
        note = f"peak {usage.peak_gb:.2f} GB"
        if articles == large:
            full = peaks[1] + (peaks[1] - peaks[0]) * (FULL_DUMP_ARTICLES - large) / (large - small)
            note += f"; by the slope, {full:.1f} GB for {FULL_DUMP_ARTICLES:,} articles"
        links = articles * wikipedia_graph.LINKS_PER_ARTICLE
        yield Row(f"link graph, {articles:,} made-up articles, {links:,} links", usage.seconds, note=note)


def _expanding(bench: Bench, collection: str, wiki: Path) -> Iterator[Row]:
    searcher = Searcher(bench.index(collection), wiki)
    queries = [topic.title for topic in read_topics(bench.data / collection / "topics.txt")]

    def per_query(system: str) -> float:
        return time_call(lambda: [searcher.rank(query, system) for query in queries], 3) / len(queries)

    plain, expanded = per_query("cmu-feed"), per_query("cmu-feed-wiki")
    note = f"Wikipedia adds {(expanded - plain) * 1000:.1f} ms"
    yield Row(f"cmu-feed-wiki, {collection}, a warm query", expanded, note=note)
