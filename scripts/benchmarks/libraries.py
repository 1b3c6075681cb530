"""Warm BM25 on one thread, beside the quickest libraries. All start from text, and end with 1,000 ids."""

import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from benchmarks.harness import Row, time_call
from benchmarks.retrieval import HITS, generate_queries
from feedstill import Searcher, load_system


def measure_warm_bm25(index: Path) -> Iterator[Row]:
    searcher, system = Searcher(index), load_system("bm25").with_settings({"first_stage": "all"})
    ids, queries = searcher.index.feed_ids, generate_queries(searcher.index, 1000)
    texts = ["\n".join(searcher.index.feed(id).texts) for id in ids]
    topics = {str(number): query for number, query in enumerate(queries)}
    ours = time_call(lambda: searcher.run(topics, system, HITS, threads=1), 3) / len(queries)
    with tempfile.TemporaryDirectory() as folder:
        for name, peer in (("bm25s with Numba", _bm25s(ids, texts)), ("PISA", _pisa(ids, texts, folder))):
            theirs = time_call(lambda peer=peer: peer(queries), 3) / len(queries)  # type: ignore[misc]
            yield Row(f'warm `bm25`, `first_stage = "all"`, {len(ids):,} feeds', ours, name, theirs)


def _bm25s(ids: list[str], texts: list[str]) -> Callable[[list[str]], object]:
    import bm25s
    import numpy as np
    import Stemmer

    options = {"stemmer": Stemmer.Stemmer("english"), "show_progress": False}
    index, names = bm25s.BM25(k1=0.9, b=0.4, backend="numba"), np.array(ids, object)
    index.index(bm25s.tokenize(texts, **options), show_progress=False)
    return lambda queries: index.retrieve(
        bm25s.tokenize(queries, return_ids=False, **options), names, HITS, n_threads=1, show_progress=False
    )


def _pisa(ids: list[str], texts: list[str], folder: str) -> Callable[[list[str]], object]:
    import pandas as pd
    from pyterrier_pisa import PisaIndex, log_level

    log_level(False)
    index = PisaIndex(f"{folder}/pisa", "text", stops="lucene")
    index.index({"docno": id, "text": text} for id, text in zip(ids, texts, strict=True))
    bm25 = index.bm25(num_results=HITS, threads=1, precompute_impact=True)
    return lambda queries: bm25(pd.DataFrame({"qid": list(map(str, range(len(queries)))), "query": queries}))
