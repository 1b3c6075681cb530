"""Batches of topics and a single search, whole process, against Anserini's SearchCollection."""

import random
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from benchmarks.harness import THREADS, Bench, Row, feedstill, time_process
from feedstill import Index
from feedstill.experiments import anserini

TWINS = {name: name for name in anserini.BASELINES} | dict.fromkeys(
    ("cmu-feed", "cmu-entry", "default"), "qld-rm3"
)
"""Each preset, and the Anserini baseline that it is timed against."""
HITS = 1000


def measure(bench: Bench) -> Iterator[Row]:
    index = bench.index("communities")
    yield from measure_batches(index, bench.scratch)
    yield from measure_search(index, bench.scratch)
    yield Row("`--help`", time_process(feedstill("--help"), 5).seconds)


def measure_batches(
    index: Path,
    scratch: Path,
    systems: Iterable[str] = TWINS,
    topics: int = 1000,
    feedback_terms: int | None = None,
) -> Iterator[Row]:
    """`feedback_terms` is how many the peer of our own systems takes."""
    opened = Index(index)
    queries = generate_queries(opened, topics)
    batch, warm_up = scratch / "generated-topics.tsv", scratch / "warm-up-topics.tsv"
    anserini.write_queries(queries, batch, opened.manifest.analyzer)
    anserini.write_queries(queries[:10], warm_up, opened.manifest.analyzer)
    peers: dict[tuple[str, ...], float] = {}
    for system in systems:
        command = feedstill("run", "--index", index, "--system", system, "--hits", HITS, "--threads", THREADS)
        command += ["--output", scratch / "feedstill.run", "--topics"]
        # Numba compiles once for each installation.
        time_process([*command, warm_up])
        ours = time_process([*command, batch])
        twin = TWINS[system]
        options = ("-rm3.fbTerms", str(feedback_terms)) if feedback_terms and twin != system else ()
        if (peer := (twin, *options)) not in peers:
            peers[peer] = time_anserini(opened, batch, twin, HITS, options=options)
        job = f"`run --system {system}`, {topics:,} topics, {len(opened):,} feeds"
        yield Row(job, ours.seconds, " ".join([_peer(twin), *options]), peers[peer], f"{ours.peak_gb:.2f} GB")


def measure_search(index: Path, scratch: Path, query: str = "street photography") -> Iterator[Row]:
    opened, topic = Index(index), scratch / "one-topic.tsv"
    anserini.write_queries([query], topic, opened.manifest.analyzer)
    ours = time_process(feedstill("search", query, "--index", index), 3)
    theirs = time_anserini(opened, topic, "qld-rm3", 10, 3)
    job = f"`search` in a new process, {len(opened):,} feeds"
    yield Row(job, ours.seconds, _peer("qld-rm3"), theirs, "the peer shows no entries or snippets")


def time_anserini(
    index: Index, queries: Path, baseline: str, hits: int, repeats: int = 1, options: Sequence[str] = ()
) -> float:
    output = queries.with_name("anserini.run")
    with anserini.anserini_index(index) as lucene:
        command = anserini.search_command(
            lucene, queries, output, baseline, index.manifest.analyzer, hits, THREADS
        )
        return time_process([*command, *options], repeats).seconds


def generate_queries(index: Index, count: int, seed: int = 0) -> list[str]:
    """Distinct queries of one to four neighbouring words from entries' titles, so that caches gain little."""
    chance = random.Random(seed)
    numbers = index.entry_numbers()
    queries: dict[str, None] = {}
    for entry in index.entries(numbers[chance.sample(range(len(numbers)), min(len(numbers), 20 * count))]):
        words = re.findall(r"\b[a-z]{4,}\b", entry.title.lower())
        if len(words) >= (length := len(queries) % 4 + 1):
            start = chance.randint(0, len(words) - length)
            # Anserini's SDM fails on a query of stopwords.
            if any(index.analyzer.analyze(query := " ".join(words[start : start + length]))):
                queries[query] = None
        if len(queries) == count:
            return list(queries)
    raise SystemExit(f"{index.path} has too few entry titles for {count} queries")


def _peer(baseline: str) -> str:
    return f"Anserini {' '.join(anserini.BASELINES[baseline])}"
