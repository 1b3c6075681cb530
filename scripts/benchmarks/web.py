"""`serve`: single requests on a small and a large index, then eight clients at once during a re-index."""

import itertools
import random
import re
import shutil
import subprocess
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from http.client import HTTPConnection, HTTPException
from pathlib import Path
from urllib.parse import urlencode

import numpy as np

from benchmarks.harness import Bench, Row, feedstill, time_process
from feedstill import Index, sample
from feedstill.formats.experiments.topics import read_topics

CLIENTS = 8


def measure(bench: Bench) -> Iterator[Row]:
    small = bench.scratch / "web-sample"
    time_process(feedstill("index", sample.FEEDS, "--index", small))
    yield from single_requests("the sample", small, sample.TOPICS)
    yield from single_requests(
        "communities", bench.index("communities"), bench.data / "communities/topics.txt"
    )
    titles = [topic.title for topic in read_topics(bench.data / "communities/topics.txt")]
    yield load(bench, "its topics again and again", titles, 60)
    # The server remembers recent searches, so a query that it has not seen is the harder case.
    pairs = [f"{first} {second}" for first, second in itertools.permutations(titles, 2)]
    yield load(bench, "every query new", pairs, 20)


def single_requests(name: str, index: Path, topics: Path) -> Iterator[Row]:
    queries = [{"q": topic.title} for topic in read_topics(topics)]
    feeds = random.Random(0).sample(list(Index(index).feed_ids), 20)
    start = time.perf_counter()
    with serving(index) as port, closing(HTTPConnection("127.0.0.1", port)) as connection:
        time_request(connection, "/", {})
        yield Row(f"`serve` until its first page, {name}", time.perf_counter() - start)
        for job, path, requests in [
            ("Search page", "/", queries),
            ("Search page, remembered", "/", queries),
            ("`/api/search`, 20 hits", "/api/search", [query | {"hits": "20"} for query in queries]),
            ("Entry search page", "/entries", queries),
            ("Feeds like this", "/similar", [{"feed": id} for id in feeds]),
            ("A feed's page", "/feed", [{"id": id} for id in feeds]),
        ]:
            seconds = [time_request(connection, path, parameters) for parameters in requests]
            note = f"median of {len(seconds)}; 95th percentile {np.percentile(seconds, 95) * 1000:.0f} ms"
            yield Row(f"{job}, {name}", float(np.median(seconds)), note=note)


def load(bench: Bench, job: str, queries: list[str], seconds: float) -> Row:
    """Clients ask for search pages without a pause, while the index is rebuilt again and again."""
    index = bench.scratch / "web-load"
    shutil.rmtree(index, ignore_errors=True)
    shutil.copytree(bench.index("communities"), index)
    with serving(index) as port, ThreadPoolExecutor(CLIENTS) as pool:
        end = time.monotonic() + seconds
        shares = [queries[client::CLIENTS] for client in range(CLIENTS)]
        clients = [pool.submit(browse, port, share, end) for share in shares]
        builds = 0
        while time.monotonic() < end:
            time_process(feedstill("index", "--rebuild", "--index", index))
            builds += 1
        timings = np.concatenate([client.result() for client in clients])
    median, high, longest = np.nanpercentile(timings, [50, 95, 100])
    note = (
        f"{len(timings):,} requests in {seconds:.0f} s, {np.isnan(timings).sum()} errors, {builds} rebuilds; "
        f"median {median * 1000:.0f} ms, longest {longest * 1000:.0f} ms"
    )
    return Row(
        f"95th percentile of {CLIENTS} clients during a re-index of communities, {job}", high, note=note
    )


def browse(port: int, queries: list[str], end: float) -> list[float]:
    """The seconds that each request took, or NaN where it failed."""
    timings, turns = [], itertools.cycle(queries)
    with closing(HTTPConnection("127.0.0.1", port, timeout=30)) as connection:
        while time.monotonic() < end:
            try:
                timings.append(time_request(connection, "/", {"q": next(turns)}))
            except OSError, HTTPException:
                timings.append(np.nan)
                connection.close()
    return timings


def time_request(connection: HTTPConnection, path: str, parameters: dict[str, str]) -> float:
    start = time.perf_counter()
    connection.request("GET", f"{path}?{urlencode(parameters)}")
    response = connection.getresponse()
    response.read()
    if response.status != 200:
        raise HTTPException(f"{path} with {parameters} gave status {response.status}")
    return time.perf_counter() - start


@contextmanager
def serving(index: Path) -> Iterator[int]:
    """Yields the port."""
    command = list(map(str, feedstill("serve", "--index", index, "--port", 0)))
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            announcement = process.stderr.readline() if process.stderr else ""
            if not (port := re.search(r"127\.0\.0\.1:(\d+)", announcement)):
                raise SystemExit(f"serve did not start: {announcement}")
            yield int(port[1])
        finally:
            process.terminate()
