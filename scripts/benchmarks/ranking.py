"""What `default` and `hybrid` cost beside `cmu-feed`, and what each of their parts is worth."""

import shutil
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from benchmarks.harness import THREADS, Bench, Row, feedstill, time_call, time_process
from feedstill import Searcher, System, load_system, read_qrels, read_topics
from feedstill.experiments.evaluation import evaluate
from feedstill.model.system import Weights

COLLECTIONS = ("podcasts", "communities")
FURTHER_MODELS = ("redde", "small-document", "expcombmnz", "best-entries")


def measure(bench: Bench) -> Iterator[Row]:
    for collection in COLLECTIONS:
        index = bench.index(collection)
        yield from measure_embedding(index, collection)
        yield from measure_queries(index, bench.data / collection)
        yield from measure_parts(index, bench.data / collection)


def measure_embedding(index: Path, collection: str) -> Iterator[Row]:
    shutil.rmtree(index / "semantic", ignore_errors=True)
    command = feedstill("index", "--semantic", "--index", index, "--threads", THREADS)
    for job in (collection, f"{collection}, nothing new"):
        usage = time_process(command)
        yield Row(f"`index --semantic`, {job}", usage.seconds, note=f"{usage.peak_gb:.2f} GB")


def measure_queries(index: Path, folder: Path) -> Iterator[Row]:
    searcher, topics = Searcher(index), read_topics(folder / "topics.txt")

    def per_query(system: str) -> float:
        return time_call(partial(searcher.run, topics, system, threads=1), 3) / len(topics)

    baseline = per_query("cmu-feed")
    for system in ("default", "hybrid", *FURTHER_MODELS):
        yield Row(f"warm query, `{system}`, {folder.name}", per_query(system), "`cmu-feed`", baseline)
    first = time_call(lambda: Searcher(index).rank(topics[0].title), 2)
    yield Row(f"first query of a new `Searcher`, `default`, {folder.name}", first)


def measure_parts(index: Path, folder: Path) -> Iterator[Row]:
    searcher, topics = Searcher(index), read_topics(folder / "topics.txt")
    runs = [searcher.run(topics, replace(system, name=name)) for name, system in variants().items()]
    means = evaluate(read_qrels(folder / "qrels.txt"), runs, measures=["MAP"]).means
    for run in runs[1:]:
        change = means[run.name]["MAP"] - means["default"]["MAP"]
        yield Row(f"`default` {run.name}, {folder.name}", note=f"MAP {change:+.3f}")


def variants() -> dict[str, System]:
    system = load_system("default")
    used = [name for name, weight in system.named_weights.items() if weight]
    return {
        "default": system,
        **{f"without {name}": system.with_weights({name: 0.0}) for name in used},
        "without peers": replace(system, peers=None),
        "scoring all feeds": replace(system, first_stage="all"),
        "made hybrid": load_system("hybrid"),
        "replaced by embeddings": System(weights=Weights(semantic=1.0)),
    }
