"""Pools of feeds to judge, and a qrels file that is safe on disk after every judgment."""

from collections.abc import Sequence
from pathlib import Path

from filelock import FileLock

import feedstill
from feedstill.formats.experiments.qrels import read_qrels, write_qrels
from feedstill.formats.experiments.runs import read_run
from feedstill.formats.experiments.topic_ids import match_topics
from feedstill.formats.experiments.topics import TopicsArg
from feedstill.formats.rows import one_column
from feedstill.model.run import Qrels, Ranking, Run, Topic
from feedstill.model.system import System
from feedstill.support.errors import InputError, PathArg


def make_pool(
    searcher: feedstill.Searcher,
    topics: TopicsArg,
    depth: int = 50,
    system: str | System = "qld",
    fields: Sequence[str] = ("title",),
) -> Run:
    """The top feeds of each topic's bag-of-words query, which favours none of the features to be tuned."""
    return Run("pool", searcher.run(topics, system, hits=depth, fields=fields).rankings)


def read_pool(path: PathArg, topics: Sequence[Topic], feed_ids: Sequence[str], depth: int = 50) -> Run:
    """The top of any run file, under the ids that the topics and the index use."""
    rankings = read_run(path).rankings
    spelt = match_topics([topic.id for topic in topics], rankings)
    if not spelt:
        raise InputError(path, "this pool holds none of the topics; choose another file")
    feeds = {one_column(id): id for id in feed_ids}
    pool = {}
    for topic in (topic for topic in topics if topic.id in spelt):
        top = rankings[spelt[topic.id]].top(depth)
        if unknown := [id for id in top.ids if one_column(id) not in feeds]:
            raise InputError(path, f"the index has no feed {unknown[0]}; use the index that made this pool")
        pool[topic.id] = Ranking([feeds[one_column(id)] for id in top.ids], top.scores)
    return Run("pool", pool)


def read_judgments(path: PathArg) -> dict[str, dict[str, int]]:
    """The judgments so far, if any. Look a feed up by `one_column(feed_id)`."""
    qrels = read_qrels(path) if Path(path).exists() else {}
    return {topic: {one_column(id): grade for id, grade in grades.items()} for topic, grades in qrels.items()}


def record_judgment(path: PathArg, topic_id: str, feed_id: str, grade: int | None) -> None:
    """Set one grade, or with None withdraw it. Several people may judge into the same file at once."""
    target = Path(path).resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(target.with_name(f".{target.name}.lock")):
        qrels = read_judgments(path)
        grades = qrels.setdefault(match_topics([topic_id], qrels).get(topic_id, topic_id), {})
        if grade is None:
            grades.pop(one_column(feed_id), None)
        else:
            grades[one_column(feed_id)] = grade
        write_qrels(qrels, path)


def unjudged(pool: Run, qrels: Qrels) -> list[tuple[str, str]]:
    """The pool's topic and feed ids that have no grade yet, in the pool's order."""
    spelt = match_topics(pool.rankings, qrels)
    return [
        (topic, feed)
        for topic, ranking in pool.rankings.items()
        for feed in ranking.ids
        if topic not in spelt or one_column(feed) not in qrels[spelt[topic]]
    ]
