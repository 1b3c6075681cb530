"""Indexing plain documents from a frame, from files and from Anserini's index, beside bm25s and Anserini."""

import shutil
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import pandas as pd

from benchmarks.harness import THREADS, Bench, Row, feedstill, time_call, time_process
from feedstill import build_index
from feedstill.java.jvm import anserini_jar, java_program

SIZES = (2_000, 40_000)


def measure(bench: Bench) -> Iterator[Row]:
    posts = pd.read_json(bench.data / "posts/past.jsonl.xz", lines=True, dtype=False)
    documents = pd.DataFrame({"id": posts.id, "contents": posts.title + "\n" + posts.contents})
    for size in SIZES:
        with tempfile.TemporaryDirectory(dir=bench.scratch) as folder:
            yield from _measure(documents[:size], Path(folder))


def _measure(frame: pd.DataFrame, folder: Path) -> Iterator[Row]:
    job, lines = f"Index {len(frame):,} documents", folder / "in/documents.jsonl"
    lines.parent.mkdir()
    frame.to_json(lines, orient="records", lines=True)
    frame.to_csv(folder / "documents.csv", index=False)
    frame.to_parquet(folder / "documents.parquet")

    ours, from_lines = (time_call(partial(_build, data, folder / "index"), 3) for data in (frame, lines))
    yield Row(f"{job} from a frame, warm", ours, "the same from JSONL", from_lines)
    in_memory = time_call(partial(_bm25s, frame), 3)
    yield Row(f"{job} from a frame, warm", ours, "bm25s", in_memory, "It keeps no positions or text")

    indexer = [java_program(), "-cp", anserini_jar(), "io.anserini.index.IndexCollection"]
    options = ["-collection", "JsonCollection", "-input", lines.parent, "-index", folder / "lucene"]
    peer = time_process(
        [*indexer, *options, "-threads", THREADS, "-storePositions", "-storeDocvectors", "-storeRaw"]
    )
    for name in ("in/documents.jsonl", "documents.csv", "documents.parquet", "lucene"):
        shutil.rmtree(folder / "index")
        usage = time_process(feedstill("index", folder / name, "--index", folder / "index"))
        yield Row(f"{job} from {Path(name).name}", usage.seconds, "Anserini on JSONL", peer.seconds)


def _build(data: pd.DataFrame | Path, index: Path) -> None:
    shutil.rmtree(index, ignore_errors=True)
    build_index(data, index, threads=THREADS)


def _bm25s(frame: pd.DataFrame) -> None:
    import bm25s
    import Stemmer

    tokens = bm25s.tokenize(list(frame.contents), stemmer=Stemmer.Stemmer("porter"), show_progress=False)
    bm25s.BM25().index(tokens, show_progress=False)
