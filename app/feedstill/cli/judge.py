"""`feedstill judge`"""

import argparse
import sys
import textwrap
from pathlib import Path
from typing import TYPE_CHECKING

from feedstill.cli import options
from feedstill.cli.outputs import Files
from feedstill.cli.terminal import notice, say

if TYPE_CHECKING:
    from feedstill import Index
    from feedstill.model.run import Run, Topic

_GRADES = {"y": 1, "yes": 1, "n": 0, "no": 0} | {str(grade): grade for grade in range(10)}
_PROMPT = "Is it mainly about the topic? [y]es [n]o, a grade 0-9, [s]kip, [t] next topic, [u]ndo, [q]uit: "
_ENTRIES_SHOWN = 8


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--topics", type=Path, required=True, metavar="FILE", help="the topics")
    parser.add_argument(
        "--qrels",
        type=Path,
        required=True,
        metavar="FILE",
        help="saved after each answer; run again to go on",
    )
    options.add_index(parser)
    parser.add_argument(
        "--pool",
        type=Path,
        metavar="FILE",
        help="a run file to judge, written first if it does not exist (default: QRELS.pool, written afresh)",
    )
    parser.add_argument(
        "--depth",
        type=options.positive_integer,
        default=50,
        metavar="N",
        help="feeds per topic (default: 50)",
    )
    parser.add_argument("--pool-only", action="store_true", help="write the pool and stop")
    options.add_system(parser, "qld")
    options.add_wiki(parser)
    options.add_topic_fields(parser)


def files(args: argparse.Namespace) -> Files:
    if args.pool and args.pool.exists():
        return Files(writes=[args.qrels])
    return Files(writes=[args.qrels, args.pool or f"{args.qrels}.pool"])


def run(args: argparse.Namespace) -> None:
    from feedstill import Index, Searcher
    from feedstill.experiments.judging import make_pool, read_judgments, read_pool, unjudged
    from feedstill.formats.experiments.runs import write_run
    from feedstill.formats.experiments.topics import read_topics

    topics, index = read_topics(args.topics), Index(args.index)
    if args.pool and args.pool.exists():
        pool = read_pool(args.pool, topics, index.feed_ids, args.depth)
    else:
        pool = make_pool(Searcher(index, args.wiki), topics, args.depth, args.system, args.fields)
        write_run(pool, path := args.pool or f"{args.qrels}.pool")
        notice(f"wrote the pool to {path}")
    if not args.pool_only:
        _judge(pool, {topic.id: topic for topic in topics}, index, args.qrels)
    size, left = sum(map(len, pool.rankings.values())), len(unjudged(pool, read_judgments(args.qrels)))
    notice(
        f"{size - left} of {size} pooled feeds are judged in {args.qrels}"
        + "; run again to go on" * bool(left)
    )


def _judge(pool: Run, topics: dict[str, Topic], index: Index, qrels: Path) -> None:
    from feedstill.experiments.judging import read_judgments, record_judgment, unjudged

    waiting = unjudged(pool, read_judgments(qrels))
    answered: list[int] = []
    place = 0
    while place < len(waiting):
        topic, feed = waiting[place]
        _show(topics[topic], index, feed, f"{place + 1} of {len(waiting)}")
        answer = _ask()
        if answer == "q":
            return
        if answer in _GRADES:
            record_judgment(qrels, topic, feed, _GRADES[answer])
            answered.append(place)
            place += 1
        elif answer == "s":
            place += 1
        elif answer == "t":
            place = next((n for n in range(place, len(waiting)) if waiting[n][0] != topic), len(waiting))
        elif answered:
            place = answered.pop()
            record_judgment(qrels, *waiting[place], None)


def _ask() -> str:
    while True:
        print(_PROMPT, end="", flush=True)
        line = sys.stdin.readline()
        if not line:
            say()
            return "q"
        answer = line.strip().lower()
        if answer in _GRADES:
            return answer
        if answer in ("s", "skip", "t", "u", "undo", "q", "quit"):
            return answer[0]


def _show(topic: Topic, index: Index, feed_id: str, position: str) -> None:
    def line(text: str, indent: str = "  ") -> None:
        if text:
            say(indent + textwrap.shorten(text[:1000], 200, placeholder=" …"))

    feed = index.feed(feed_id)
    say(f"\n[{position}] Topic {topic.id}: {topic.title}")
    line(topic.description)
    line(topic.narrative)
    say()
    line(f"{feed.title} ({feed.id}, {len(feed.entries)} entries)", "")
    line(feed.link or feed.url)
    line(feed.description)
    # Entries from all through the feed: its best matches alone would make any feed look devoted.
    for entry in feed.entries[:: -(-len(feed.entries) // _ENTRIES_SHOWN) or 1]:
        line(entry.title or entry.text, "  - ")
