"""Judgments made on the page, kept as the topics and qrels that `run` and `eval` read."""

from dataclasses import dataclass
from pathlib import Path

import msgspec
from filelock import FileLock

from feedstill.experiments.judging import read_judgments, record_judgment
from feedstill.formats.experiments.topics import read_topics
from feedstill.model.run import Topic
from feedstill.support.errors import FeedstillError
from feedstill.support.files import replacing


class JudgedTopic(msgspec.Struct, frozen=True):
    id: str
    query: str
    verdicts: dict[str, bool]
    """Whether each judged feed is relevant, by its id as the qrels spell it."""


@dataclass(frozen=True)
class Judgments:
    """Each query becomes a topic when it is first judged. Letter case and spacing make no new one."""

    folder: Path

    @property
    def topics_file(self) -> Path:
        return self.folder / "topics.jsonl"

    @property
    def qrels_file(self) -> Path:
        return self.folder / "qrels.txt"

    def topics(self) -> list[JudgedTopic]:
        qrels = read_judgments(self.qrels_file)
        return [
            JudgedTopic(topic.id, topic.title, {feed: grade > 0 for feed, grade in qrels[topic.id].items()})
            for topic in self._stored()
            if topic.id in qrels
        ]

    def verdicts(self, query: str) -> dict[str, bool]:
        topic = _find(query, self._stored())
        grades = read_judgments(self.qrels_file).get(topic.id, {}) if topic else {}
        return {feed: grade > 0 for feed, grade in grades.items()}

    def record(self, query: str, feed_id: str, relevant: bool | None) -> None:
        """None takes a judgment back."""
        if not query.split():
            raise FeedstillError("a judgment needs a query")
        self.folder.mkdir(parents=True, exist_ok=True)
        with FileLock(self.folder / ".topics.lock"):
            topics = self._stored()
            topic = _find(query, topics) or self._add(query, topics)
            record_judgment(self.qrels_file, topic.id, feed_id, None if relevant is None else int(relevant))

    def _stored(self) -> list[Topic]:
        return read_topics(self.topics_file) if self.topics_file.exists() else []

    def _add(self, query: str, topics: list[Topic]) -> Topic:
        # The qrels may judge topics of the user's own, whose numbers are taken too.
        taken = [*(topic.id for topic in topics), *read_judgments(self.qrels_file)]
        number = max((int(id) for id in taken if id.isdecimal()), default=0) + 1
        topic = Topic(str(number), " ".join(query.split()))
        records = [{name: text for name, text in vars(each).items() if text} for each in [*topics, topic]]
        with replacing(self.topics_file) as scratch:
            scratch.write_bytes(msgspec.json.Encoder().encode_lines(records))
        return topic


def _find(query: str, topics: list[Topic]) -> Topic | None:
    words = query.casefold().split()
    return next((topic for topic in topics if topic.title.casefold().split() == words), None)
