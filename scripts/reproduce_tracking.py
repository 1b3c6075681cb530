"""Prints the table of docs/filtering.md."""

import argparse
from collections.abc import Sequence
from pathlib import Path
from typing import get_args

from feedstill import read_qrels, read_topics
from feedstill.filtering import (
    Document,
    Past,
    TrackedTopic,
    Tracker,
    TrackerSettings,
    evaluate_tracking,
    read_documents,
    read_examples,
)
from feedstill.filtering.settings import ModelName
from feedstill.formats.sources import read_fetches
from feedstill.model.run import Qrels

PODCAST_PAST, PODCAST_STREAM = 20_000, 6_000
VARIANTS = {
    **{f"`{model}`": TrackerSettings(model=model) for model in get_args(ModelName)},
    "`--no-mining`": TrackerSettings(mine=False),
    "`--no-names`": TrackerSettings(names=False),
    "`--no-feed-prior`": TrackerSettings(feed_prior=False),
    "`language-model --names`": TrackerSettings(model="language-model", names=True),
    "`language-model --no-feed-prior`": TrackerSettings(model="language-model", feed_prior=False),
}

type Task = tuple[Past, Sequence[TrackedTopic], Sequence[Document], Qrels]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds news/ and podcasts/")
    data = parser.parse_args().data
    tasks = (news(data / "news"), podcasts(data / "podcasts"))
    print("| Model or option | News: miss | False alarm | Min Cdet | Podcasts: false alarm | Min Cdet |")
    print("| --- | ---: | ---: | ---: | ---: | ---: |")
    for name, settings in VARIANTS.items():
        first, second = (
            evaluate_tracking([Tracker(past, topics, settings).assess(stream)], qrels).mean
            for past, topics, stream, qrels in tasks
        )
        cells = (f"{first.miss:.0%}", f"{first.false_alarm:.1%}", f"{first.min_cdet:.3f}")
        print(
            f"| {name} | {' | '.join(cells)} | {second.false_alarm:.1%} | {second.min_cdet:.3f} |", flush=True
        )


def news(folder: Path) -> Task:
    earlier, stream = (
        list(read_documents([folder / f"{name}.jsonl.xz"], print)) for name in ("past", "stream")
    )
    past = Past(earlier)
    return past, read_examples(folder / "examples.txt", past), stream, read_qrels(folder / "qrels.txt")


def podcasts(folder: Path) -> Task:
    """The latest episodes, split by date. An episode is on a topic if its podcast is."""
    fetches = read_fetches([folder / "feeds"], print)
    dated = sorted((e.date, fetch.feed_id, e.contents) for fetch in fetches for e in fetch.entries if e.date)
    episodes = [Document(str(number), text, feed) for number, (_, feed, text) in enumerate(dated)]
    earlier, stream = episodes[-PODCAST_STREAM - PODCAST_PAST : -PODCAST_STREAM], episodes[-PODCAST_STREAM:]
    qrels = {
        topic: {episode.id: feeds[episode.feed] for episode in stream if episode.feed in feeds}
        for topic, feeds in read_qrels(folder / "qrels.txt").items()
    }
    topics = [TrackedTopic(topic.id, topic.title) for topic in read_topics(folder / "topics.txt")]
    return Past(earlier), topics, stream, qrels


if __name__ == "__main__":
    main()
