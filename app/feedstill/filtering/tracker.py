"""Follows topics through a stream, deciding on each document before learning from it."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from feedstill.filtering.calibration import check_past
from feedstill.filtering.learning import Learner, Lesson, weightiest
from feedstill.filtering.past import Past
from feedstill.filtering.settings import TrackerSettings
from feedstill.filtering.topic import Decision, Document, TrackedTopic
from feedstill.support.arrays import Bools, Floats
from feedstill.support.errors import FeedstillError

_DEFAULT_SETTINGS = TrackerSettings()
_ADAPTATION_MEMORY = 8

type Judge = Callable[[str, Document], bool | None]
"""Says whether a document is on the topic of that id, or None if it cannot tell."""


@dataclass(frozen=True)
class Verdicts:
    """A row for each document of a batch, and a column for each topic."""

    topics: Sequence[str]
    ids: Sequence[str]
    scores: Floats
    accepted: Bools
    probabilities: Floats

    def decisions(self, every: bool = False, part: slice = slice(None)) -> list[Decision]:
        """The accepted pairs or `every` pair, of all rows or a `part` of them."""
        rows, columns = np.nonzero(self.accepted[part] | every)
        return list(
            map(
                Decision,
                np.array(self.topics, object)[columns].tolist(),
                np.array(self.ids[part], object)[rows].tolist(),
                self.scores[part][rows, columns].round(5).tolist(),
                self.probabilities[part][rows, columns].round(8).tolist(),
                self.accepted[part][rows, columns].tolist(),
                strict=True,
            )
        )


@dataclass(frozen=True)
class _Tracked:
    topic: TrackedTopic
    recent: tuple[str, ...]
    """The stream's latest clear matches."""
    lesson: Lesson


class Tracker:
    """Learns topics against a past, and then decides which documents are on them."""

    def __init__(
        self, past: Past, topics: Iterable[TrackedTopic], settings: TrackerSettings = _DEFAULT_SETTINGS
    ) -> None:
        self.past, self.settings = past, settings
        self._learner = Learner(past, settings)
        self._tracked: dict[str, _Tracked] = {}
        for topic in topics:
            if topic.id in self._tracked:
                raise FeedstillError(f"two topics have the id {topic.id}; rename one")
            self._learn(topic)

    @property
    def topics(self) -> dict[str, TrackedTopic]:
        """The topics by id, with the feedback given so far."""
        return {id: tracked.topic for id, tracked in self._tracked.items()}

    def decide(
        self, documents: Iterable[Document], every: bool = False, judge: Judge | None = None
    ) -> list[Decision]:
        """The accepted pairs of document and topic, or `every` pair. Batch boundaries change nothing.

        `judge` is asked about each accepted pair, and its answer is feedback for the documents after it.
        """
        return self.assess(list(documents), judge).decisions(every)

    def assess(self, documents: Sequence[Document], judge: Judge | None = None) -> Verdicts:
        """As `decide`, with the result in arrays."""
        batch, shape = self._learner.read(documents), (len(self._tracked), len(documents))
        scores, probabilities, accepted = np.empty(shape), np.empty(shape), np.empty(shape, np.bool_)
        for place, id in enumerate(self._tracked):
            row: int | None = 0
            while row is not None:
                decided = self._tracked[id].lesson.decide(batch)
                for table, values in zip((scores, probabilities, accepted), decided, strict=True):
                    table[place, row:] = values[row:]
                row = self._learn_from_next(id, documents, probabilities[place], accepted[place], row, judge)
        ids = [document.id for document in documents]
        return Verdicts(list(self._tracked), ids, scores.T, accepted.T, probabilities.T)

    def feedback(self, topic_id: str, document: Document, relevant: bool) -> None:
        """Learn the topic again with this document as an example or as a negative."""
        tracked = self._find(topic_id)
        recent = tuple(text for text in tracked.recent if text != document.text)
        self._learn(tracked.topic.with_feedback(document, relevant), recent)

    def terms(self, topic_id: str, count: int = 20) -> list[tuple[str, float]]:
        """The topic's weightiest words; the first has weight 1."""
        tracked = self._find(topic_id)
        topic, weights = tracked.topic, tracked.lesson.profile.terms()
        texts = [topic.query, *topic.added_terms, *(each.text for each in topic.examples), *tracked.recent]
        terms = weightiest(weights, count)
        words = self.past.spell(terms, texts)
        return [(word, weights[term] / weights[terms[0]]) for word, term in zip(words, terms, strict=True)]

    def explain(self, topic_id: str, document: Document, count: int = 5) -> list[tuple[str, float]]:
        """The document's words that add most to its score, with what each adds."""
        return next(self._find(topic_id).lesson.explain(self._learner.read([document]), [0], count))

    def threshold(self, topic_id: str) -> float:
        """The score above which the false-alarm rate lets the topic accept a document."""
        return self._find(topic_id).lesson.calibration.bar

    def _find(self, topic_id: str) -> _Tracked:
        if topic_id not in self._tracked:
            raise FeedstillError(f"no topic {topic_id} is tracked; there are {', '.join(self._tracked)}")
        return self._tracked[topic_id]

    def _learn(self, topic: TrackedTopic, recent: tuple[str, ...] = ()) -> None:
        lesson = self._learner.learn(topic, self.settings, recent)
        # With a threshold, a small past only makes the ceiling coarse: its best off-topic score is the bar.
        if not self.settings.threshold:
            check_past(topic.id, lesson.past_size, self.settings.false_alarm)
        self._tracked[topic.id] = _Tracked(topic, recent, lesson)

    def _learn_from_next(
        self,
        id: str,
        documents: Sequence[Document],
        probabilities: Floats,
        accepted: Bools,
        start: int,
        judge: Judge | None,
    ) -> int | None:
        """Learns from the first instructive document from `start` on, if any, and returns the next row."""
        tracked = self._tracked[id]
        for row in (np.flatnonzero(accepted[start:]) + start).tolist():
            relevant = judge(id, documents[row]) if judge else None
            if relevant is not None:
                self.feedback(id, documents[row], relevant)
                return int(row + 1)
            if self.settings.adapt and probabilities[row] > 0.5:
                self._learn(tracked.topic, (*tracked.recent, documents[row].text)[-_ADAPTATION_MEMORY:])
                return int(row + 1)
        return None
