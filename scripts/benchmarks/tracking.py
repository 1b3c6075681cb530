"""Tracking from JSON lines to decisions, against scikit-learn; and the other filtering commands and calls."""

import json
import lzma
import random
import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import Bench, Row, feedstill, time_call, time_process
from feedstill import filtering

# More threads only slow scikit-learn down on problems so small.
ONE_THREAD = ("env", "OMP_NUM_THREADS=1", "OPENBLAS_NUM_THREADS=1")
PEER = (*ONE_THREAD, sys.executable, Path(__file__).with_name("tracking_peer.py"))
MANY_TOPICS = 200
COPIES = 10


def measure(bench: Bench) -> Iterator[Row]:
    news, folder = bench.data / "news", bench.scratch / "tracking"
    past, stream, long_stream, many_examples = _prepare(news, folder)
    output = folder / "decisions.jsonl"
    for job, examples, documents in (
        ("23 topics, 3,009 stories", news / "examples.txt", stream),
        (f"{MANY_TOPICS} topics, 30,090 stories", many_examples, long_stream),
    ):
        files = ("--past", past, "--examples", examples, "--stream", documents, "--output", output)
        ours = time_process(feedstill("track", *files), repeats=2)
        theirs = time_process([*PEER, past, examples, documents, output], repeats=2)
        yield Row(f"track, {job}", ours.seconds, "scikit-learn", theirs.seconds, f"{ours.peak_gb:.2f} GB")
    yield Row(
        "track --all, the same: 6 million lines", time_process(feedstill("track", *files, "--all")).seconds
    )
    output.unlink()

    show = feedstill("topic", folder / "cocoa.json", "--query", "cocoa", "--past", past)
    yield Row("topic, with its terms", time_process(show).seconds)
    for size, documents in (("3,009", stream), ("30,090", long_stream)):
        rule = ("--query", "crude oil", "--topic", "crude", "--system", "bm25-robertson", "--top", 100)
        label = feedstill("pseudo-label", "--docs", documents, *rule, "--output", folder / "labels.txt")
        yield Row(f"pseudo-label, {size} stories", time_process(label).seconds)
    yield from _calls(past, stream, news / "examples.txt")


def _calls(past_file: Path, stream_file: Path, examples: Path) -> Iterator[Row]:
    earlier, stream = (list(filtering.read_documents([path], print)) for path in (past_file, stream_file))
    past = filtering.Past(earlier)
    topics = filtering.read_examples(examples, past)
    tracker, first = filtering.Tracker(past, topics), topics[0].id
    calls = {
        "Past, 300 stories": lambda: filtering.Past(earlier[:300]),
        "Past, 8,762 stories": lambda: filtering.Past(earlier),
        "Tracker, 23 topics": lambda: filtering.Tracker(past, topics),
        "Tracker.decide, one story": lambda: tracker.decide(stream[:1]),
        "Tracker.decide, 3,009 stories": lambda: tracker.decide(stream),
        "Tracker.explain": lambda: tracker.explain(first, stream[0]),
        "Tracker.feedback": lambda: tracker.feedback(first, stream[0], False),
    }
    for job, call in calls.items():
        yield Row(job, time_call(call, repeats=3))


def _prepare(news: Path, folder: Path) -> list[Path]:
    """Plain JSON lines, and more topics: each is four stories that one of the real topics accepts."""
    paths = [folder / name for name in ("past.jsonl", "stream.jsonl", "long.jsonl", "examples.txt")]
    past, stream, long_stream, examples = paths
    if examples.exists():
        return paths
    folder.mkdir(parents=True, exist_ok=True)
    for path in (past, stream):
        path.write_bytes(lzma.decompress((news / f"{path.name}.xz").read_bytes()))
    stories = [json.loads(line) for line in stream.read_bytes().splitlines()]
    copies = (story | {"id": f"{story['id']}-{copy}"} for copy in range(COPIES) for story in stories)
    long_stream.write_text("".join(f"{json.dumps(story)}\n" for story in copies))

    earlier = list(filtering.read_documents([past], print))
    learnt = filtering.Past(earlier)
    topics = filtering.read_examples(news / "examples.txt", learnt)
    accepted = filtering.Tracker(learnt, topics).decide(earlier)
    pools = [[each.id for each in accepted if each.topic == topic.id] for topic in topics]
    draw = random.Random(0)
    rows = (f"t{n} 0 {id} 1\n" for n in range(MANY_TOPICS) for id in draw.sample(pools[n % len(pools)], 4))
    examples.write_text("".join(rows))
    return paths
