"""A collection of Blogs06's shape, at a tenth of its size and at full size. Takes half an hour and 40 GB."""

import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from benchmarks import synthetic
from benchmarks.harness import Bench, Row
from benchmarks.indexing import measure_update, time_build
from benchmarks.retrieval import generate_queries, measure_batches, measure_search
from feedstill import Index, Searcher, load_system

SIZES = (10_000, 100_000)
TOPICS = 1000
_LATENCY_TOPICS = 100


def measure(bench: Bench) -> Iterator[Row]:
    sources = [bench.index("podcasts"), bench.index("communities")]
    for size in SIZES:
        index = bench.scratch / f"synthetic-{size}-index"
        built = time_build(synthetic.generate(sources, bench.scratch / f"synthetic-{size}", size), index)
        facts = Index(index).manifest
        note = f"{built.peak_gb:.2f} GB; {facts.entries:,} entries, {facts.tokens / 1e6:.0f} million terms"
        yield Row(f"`index`, {size:,} feeds", built.seconds, note=note)
        yield from measure_latency(index)
    yield from measure_batches(index, bench.scratch, topics=TOPICS, large=True)
    yield from measure_search(index, bench.scratch)
    yield from measure_update(index, bench.scratch, built.seconds)


def measure_latency(index: Path) -> Iterator[Row]:
    searcher = Searcher(index)
    queries = generate_queries(searcher.index, 2 * _LATENCY_TOPICS, seed=1)
    for name in ("bm25", "cmu-feed", "cmu-entry", "default"):
        system = load_system(name)
        timings, agreement = [], []
        for query in queries[_LATENCY_TOPICS:]:
            searcher.rank(query, system)
        for query in queries[:_LATENCY_TOPICS]:
            start = time.perf_counter()
            ranking = searcher.rank(query, system)
            timings.append(time.perf_counter() - start)
            if exact := set(searcher.rank(query, replace(system, depth=len(searcher.index)), 100).ids):
                agreement.append(len(exact.intersection(ranking.ids[:100])) / len(exact))
        median, slow = np.percentile(timings, [50, 95])
        note = f"median; 95th percentile {slow * 1000:.0f} ms; top 100 agrees {np.mean(agreement):.2%}"
        yield Row(f"`Searcher.rank`, {name}, {len(searcher.index):,} feeds", median, note=note)
