"""Evaluating, fusing, comparing, tuning and ablating."""

import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.harness import THREADS, Bench, Row, feedstill, time_call, time_process
from feedstill.experiments import evaluate
from feedstill.formats.experiments.qrels import write_qrels
from feedstill.formats.experiments.runs import read_run, write_run
from feedstill.model.run import Ranking, Run
from feedstill.retrieval.fusion import fuse_runs

DEPTH = 1000
# What its own command does, which cannot read "P@10" on Python 3.14.
IR_MEASURES = """
import sys
from ir_measures import AP, P, Rprec, calc_aggregate, read_trec_qrels, read_trec_run
print(calc_aggregate([AP, Rprec, P @ 10], read_trec_qrels(sys.argv[1]), read_trec_run(sys.argv[2])))
"""


def measure(bench: Bench) -> Iterator[Row]:
    for topics in (50, 1000):
        yield from measure_files(bench.scratch, topics)
    yield from measure_grid(bench.index("communities"), bench.data / "communities", bench.scratch)


def measure_files(scratch: Path, topics: int) -> Iterator[Row]:
    size, repeats = f"{topics * DEPTH:,} lines", 3 if topics < 100 else 1
    first, second, qrels, output = (
        scratch / name for name in ("a.run", "b.run", "random.qrels", "fused.run")
    )
    runs = [random_run(topics, seed) for seed in (1, 2)]
    judged = {topic: dict.fromkeys(each.ids[:200:4], 1) for topic, each in runs[1].rankings.items()}
    write_qrels(judged, qrels)
    write_run(runs[1], second)
    yield Row(f"`write_run`, {size}", time_call(lambda: write_run(runs[0], first), repeats))
    yield Row(f"`read_run`, {size}", time_call(lambda: read_run(first), repeats))
    yield Row(f"`evaluate`, {size}", time_call(lambda: evaluate(judged, runs[0]), repeats))
    yield Row(f"`fuse_runs`, twice {size}", time_call(lambda: fuse_runs(runs), repeats))

    peer = time_process([sys.executable, "-c", IR_MEASURES, qrels, first], repeats)
    ours = time_process(feedstill("eval", qrels, first), repeats)
    yield Row(f"`eval`, {size}", ours.seconds, "ir_measures", peer.seconds)
    peer = time_process(
        [sys.executable, "-m", "pyserini.fusion", "--runs", first, second, "--output", output], repeats
    )
    ours = time_process(feedstill("fuse", first, second, "--method", "rrf", "--output", output), repeats)
    yield Row(f"`fuse --method rrf`, twice {size}", ours.seconds, "pyserini.fusion", peer.seconds)


def measure_grid(index: Path, collection: Path, scratch: Path) -> Iterator[Row]:
    common = ["--index", index, "--topics", collection / "topics.txt", "--threads", THREADS]
    judged = [*common, "--qrels", collection / "qrels.txt"]
    plain = time_process(feedstill("run", *common, "--system", "cmu-feed", "--output", scratch / "a.run"), 3)
    commands = {
        "`tune`, four weights at step 0.1": "tune --system cmu-feed --features feed title entry rm",
        "`tune`, five values of a setting": "tune --system cmu-feed --grid scoring.mu=100,300,1000,2500,5000",
        "`ablate --system cmu-feed`": "ablate --system cmu-feed",
    }
    for job, command in commands.items():
        ours = time_process(feedstill(*command.split(), *judged), 2)
        yield Row(f"{job}, {collection.name}", ours.seconds, "five plain runs", 5 * plain.seconds)
    reranked = ["--system", "cmu-feed", "--output", scratch / "b.run"]
    ours = time_process(feedstill("rerank", scratch / "a.run", *common, *reranked), 3)
    yield Row(f"`rerank`, {collection.name}", ours.seconds, "a plain run", plain.seconds)
    report = ["--html", scratch / "report.html"]
    ours = time_process(feedstill("compare", "bm25", "qld", "cmu-feed", *judged, *report))
    yield Row(f"`compare` of three systems with its report, {collection.name}", ours.seconds)
    pool = ["--qrels", scratch / "judged.txt", "--pool-only"]
    yield Row(
        f"`judge --pool-only`, {collection.name}",
        time_process(feedstill("judge", *common[:4], *pool)).seconds,
    )


def random_run(topics: int, seed: int) -> Run:
    chance = np.random.default_rng(seed)
    ids = np.array([f"feed-{number:06}" for number in range(3 * DEPTH)], object)
    rankings = {
        str(topic): Ranking(chance.permutation(ids)[:DEPTH].tolist(), -np.sort(chance.uniform(5, 12, DEPTH)))
        for topic in range(1, topics + 1)
    }
    return Run(f"random-{seed}", rankings)
