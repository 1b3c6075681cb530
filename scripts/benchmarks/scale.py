"""Generated collections of Blogs06's shape. Both sizes together take 20 minutes and 20 GB of disk."""

import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks import synthetic
from benchmarks.harness import Bench, Row
from benchmarks.indexing import measure_build, measure_updates
from benchmarks.libraries import measure_warm_bm25
from benchmarks.retrieval import generate_queries, measure_batches, measure_search
from feedstill import Searcher, load_system

_SYSTEMS = ("bm25", "qld", "qld-sdm", "cmu-feed", "cmu-entry", "default")
_LATENCY_TOPICS = 100
_PEERS_UP_TO_FEEDS = 20_000
"""Beyond this, the peers that index take too long."""


def measure(bench: Bench) -> Iterator[Row]:
    sources = [bench.index("podcasts"), bench.index("communities")]
    for size in bench.sizes:
        index, with_peers = bench.scratch / f"synthetic-{size}-index", size <= _PEERS_UP_TO_FEEDS
        inputs = synthetic.generate(sources, bench.scratch / f"synthetic-{size}", size)
        yield (built := measure_build(inputs, index, f"{size:,} feeds", with_peers))
        yield from measure_batches(index, bench.scratch, _SYSTEMS, feedback_terms=50)
        yield from measure_search(index, bench.scratch)
        yield from measure_latency(index)
        if with_peers:
            yield from measure_warm_bm25(index)
        yield from measure_updates(index, bench.scratch, built)


def measure_latency(index: Path) -> Iterator[Row]:
    searcher = Searcher(index)
    queries = generate_queries(searcher.index, 2 * _LATENCY_TOPICS, seed=1)
    for name in _SYSTEMS:
        system = load_system(name)
        exhaustive = system.with_settings({"first_stage": "all"})
        timings, agreement = [], []
        for query in queries[_LATENCY_TOPICS:]:
            searcher.rank(query, system)
        for query in queries[:_LATENCY_TOPICS]:
            start = time.perf_counter()
            ranking = searcher.rank(query, system)
            timings.append(time.perf_counter() - start)
            # The entries that ReDDE sums are Lucene's hits, so scoring them all is another method.
            if not system.aggregation and (exact := set(searcher.rank(query, exhaustive, 100).ids)):
                agreement.append(len(exact.intersection(ranking.ids[:100])) / len(exact))
        median, slow = np.percentile(timings, [50, 95])
        note = f"median; 95th percentile {slow * 1000:.0f} ms"
        note += f"; top 100 agrees {np.mean(agreement):.2%}" if agreement else ""
        yield Row(f"`Searcher.rank`, {name}, {len(searcher.index):,} feeds", median, note=note)
