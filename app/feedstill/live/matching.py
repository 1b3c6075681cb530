"""Decides which new entries match a watch, whatever the past is like."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property

import numpy as np

from feedstill.filtering import Document, Past, SmallPastError, TrackedTopic, Tracker, TrackerSettings
from feedstill.index.analysis import get_analyzer
from feedstill.live.likeness import Likeness, Wording
from feedstill.model.analyzer import AnalyzerSettings

SMALLEST_PAST = 150
"""Off-topic entries that the tracker needs in order to set a threshold."""
CROWDED_SHARE = 0.01


class Texts:
    """Entries' texts, analysed once for all watches."""

    def __init__(self, texts: Sequence[str], analyzer: AnalyzerSettings) -> None:
        self.analyzer = analyzer
        self.documents = [Document(str(row), text) for row, text in enumerate(texts)]
        self.wording = Wording(texts, get_analyzer(analyzer))

    @cached_property
    def as_past(self) -> Past:
        return Past(self.documents, self.analyzer)


class Matcher:
    """The tracker sets its threshold where only the past's best few pass, taking the past to be off topic.

    People subscribe to what they watch for, though. Where the past is crowded with evident matches, new ones
    pass whatever the tracker says; where little else is in it, they alone pass.
    """

    def __init__(self, topic: TrackedTopic, false_alarm: float, past: Texts) -> None:
        self._likeness = Likeness(topic, get_analyzer(past.analyzer))
        size = len(past.documents)
        evident = int((self._likeness.scores(past.wording) >= 1).sum())
        self._tracker: Tracker | None = None
        if size - evident >= max(SMALLEST_PAST, evident):
            settings = TrackerSettings(false_alarm=max(false_alarm, 1.25 / (size - evident)))
            with suppress(SmallPastError):
                self._tracker = Tracker(past.as_past, [topic], settings)
        self._passes_evident = self._tracker is None or evident > CROWDED_SHARE * size

    def matches(self, news: Texts) -> dict[int, float]:
        """The rows that match, each with a score."""
        scores = self._likeness.scores(news.wording, in_passing=self._tracker is None)
        accepted = (scores >= 1) & self._passes_evident
        if self._tracker is not None:
            verdicts = self._tracker.assess(news.documents)
            scores, accepted = verdicts.scores[:, 0], accepted | verdicts.accepted[:, 0]
        rows = np.flatnonzero(accepted).tolist()
        vetoes = self._likeness.like_a_wrong_one(news.wording, rows)
        return {row: float(scores[row]) for row, vetoed in zip(rows, vetoes, strict=True) if not vetoed}
