"""feedstill demo"""

import argparse
import shlex
import shutil
import tempfile
from pathlib import Path

import feedstill
from feedstill import sample
from feedstill.cli.outputs import Files
from feedstill.cli.results import print_results
from feedstill.cli.search import print_hits
from feedstill.cli.terminal import notice, print_table, say

QUERY = "photography"
SYSTEMS = ("bm25", "cmu-feed", "cmu-feed-wiki", "cmu-entry", "cmu-entry-wiki", "default")
EXAMPLE_TITLES = ("A starter from scratch", "Baking bread in a pot", "Shaping by the hundred")
STREAM_START = 1_780_272_000
"""1 June 2026. Earlier entries are the tracker's past."""
FALSE_ALARM = 0.05
"""With so short a past, 1% would accept only what outscores all of it."""


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--index",
        type=Path,
        metavar="DIR",
        help="keep the sample's index in this new folder, to search and serve it (default: keep nothing)",
    )


def files(args: argparse.Namespace) -> Files:
    return Files()


def run(args: argparse.Namespace) -> None:
    with tempfile.TemporaryDirectory(prefix="feedstill-demo-") as scratch:
        searcher = _index_sample(args.index or Path(scratch))
        _show_search(searcher)
        _show_evaluation(searcher)
        _show_tracking(searcher.index)
    _show_next_steps(args.index)


def _index_sample(folder: Path) -> feedstill.Searcher:
    from feedstill.index.storage import has_index

    if folder.is_dir() and any(folder.iterdir()) and not (has_index(folder) and _holds_sample(folder)):
        raise feedstill.FeedstillError(
            f"{folder} already holds something else; choose a new folder, such as --index indexes/sample"
        )
    notice("Indexing the built-in sample. The first run takes longer, since it compiles the fast paths.")
    # Starting workers would take longer than reading so little.
    report = feedstill.build_index(sample.FEEDS, folder, threads=1)
    if not has_index(folder / "wiki"):
        feedstill.build_wiki([sample.WIKI], folder / "wiki", threads=1)
    say(f"The sample has {report.feeds} feeds with {report.entries} entries, and a small wiki.")
    say("All of it is model-written, and so are its topics and judgments.")
    return feedstill.Searcher(folder, wiki=folder / "wiki")


def _holds_sample(folder: Path) -> bool:
    from feedstill.formats.sources import read_fetches

    ours = {fetch.feed_id for fetch in read_fetches([sample.FEEDS], lambda skipped: notice(str(skipped)))}
    return set(feedstill.Index(folder).feed_ids) == ours


def _show_search(searcher: feedstill.Searcher) -> None:
    _heading(f'Which feeds are about "{QUERY}"?')
    print_hits(searcher.search(QUERY, hits=3, entries=1).hits)
    expansions = searcher.expand(QUERY, "default")
    say(f"The top feeds add: {', '.join(word for word, _ in expansions.rm[:8])}")
    say(f"The wiki adds: {', '.join(anchor for anchor, _ in expansions.wiki[:8])}")


def _show_evaluation(searcher: feedstill.Searcher) -> None:
    from feedstill.experiments import evaluate
    from feedstill.experiments.tables import summary_table

    topics = feedstill.read_topics(sample.TOPICS)
    _heading("How well does each system rank the sample's topics?")
    runs = [searcher.run(topics, system) for system in SYSTEMS]
    print_results(summary_table(evaluate(sample.QRELS, runs)))


def _show_tracking(index: feedstill.Index) -> None:
    from feedstill.filtering import Document, Past, TrackedTopic, Tracker, TrackerSettings

    entries = sorted(index.entries(), key=lambda entry: entry.date or 0)
    past = [entry for entry in entries if (entry.date or 0) < STREAM_START]
    stream = {entry.id: entry for entry in entries[len(past) :]}
    examples = tuple(Document(entry.id, entry.contents) for entry in past if entry.title in EXAMPLE_TITLES)
    tracker = Tracker(
        Past(Document(entry.id, entry.contents) for entry in past),
        [TrackedTopic("bread", examples=examples)],
        TrackerSettings(false_alarm=FALSE_ALARM),
    )
    accepted = tracker.decide(Document(entry.id, entry.contents) for entry in stream.values())

    _heading("Is this new entry on my topic?")
    say(f"Tracking a topic from {len(examples)} entries: {'; '.join(EXAMPLE_TITLES)}.")
    say(f"Of {len(stream)} later ones it accepts {len(accepted)}, allowing {FALSE_ALARM:.0%} false alarms.\n")
    rows = ((stream[each.id].title, stream[each.id].feed_id, f"{each.probability:.2f}") for each in accepted)
    print_table(("entry", "feed", "probability"), rows, text_columns=2)


def _show_next_steps(kept: Path | None) -> None:
    folder = kept or Path("indexes/sample")
    index, wiki = (shlex.quote(str(path)) for path in (folder, folder / "wiki"))
    steps = {} if kept else {"Keep the sample's index": f"demo --index {index}"}
    steps |= {
        "Search it": f'search "bird watching" --index {index}',
        "Browse it": f"serve --index {index} --wiki {wiki}",
        "Index your subscriptions": "fetch subscriptions.opml",
        "Index saved feeds": "index FOLDER",
    }
    _heading("What to try next")
    for purpose, command in steps.items():
        say(f"{purpose:<26}feedstill {command}")
    if not shutil.which("feedstill"):
        say("\nIn a checkout, write scripts/feedstill for feedstill.")


def _heading(text: str) -> None:
    say(f"\n{text}\n{'=' * len(text)}")
