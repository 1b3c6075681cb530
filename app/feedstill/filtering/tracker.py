"""Follows topics through a stream, deciding on each document before learning from it."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from feedstill.filtering.baselines import Cosine, Logistic
from feedstill.filtering.calibration import USUAL_PRIOR, Scale, check_past, posterior
from feedstill.filtering.crowds import Crowds
from feedstill.filtering.keywords import KeywordModel
from feedstill.filtering.language_model import LanguageModel
from feedstill.filtering.past import UNKNOWN, Bags, Past
from feedstill.filtering.settings import ModelName, TrackerSettings
from feedstill.filtering.topic import Decision, Document, TrackedTopic
from feedstill.filtering.training import Model, PseudoLabeller, TrainingSet, blend
from feedstill.support.arrays import Bools, Floats
from feedstill.support.errors import FeedstillError

_MODELS: Mapping[ModelName, Callable[[Past, TrackerSettings], Model]] = {
    "default": KeywordModel,
    "language-model": LanguageModel,
    "cosine": Cosine,
    "logistic": Logistic,
}
_DEFAULT_SETTINGS = TrackerSettings()
_ADAPTATION_SCORE = 12.0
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
    priors: Floats

    def decisions(self, every: bool = False, part: slice = slice(None)) -> list[Decision]:
        """The accepted pairs or `every` pair, of all rows or a `part` of them."""
        rows, columns = np.nonzero(self.accepted[part] | every)
        scores = self.scores[part][rows, columns]
        return list(
            map(
                Decision,
                np.array(self.topics, object)[columns].tolist(),
                np.array(self.ids[part], object)[rows].tolist(),
                scores.round(5).tolist(),
                posterior(scores, self.priors[part][rows, columns]).round(8).tolist(),
                self.accepted[part][rows, columns].tolist(),
                strict=True,
            )
        )


@dataclass(frozen=True)
class _Learnt:
    topic: TrackedTopic
    recent: tuple[str, ...]
    """The stream's latest clear matches."""
    weights: Floats
    novel_terms: Mapping[str, int]
    scale: Scale
    prior: float

    def weights_for(self, bags: Bags, unknown: Mapping[str, int]) -> Floats:
        weights = self.weights[bags.columns]
        for term in self.novel_terms.keys() & unknown.keys():
            weights[unknown[term]] = self.weights[self.novel_terms[term]]
        return weights


class Tracker:
    """Learns topics against a past, and then decides which documents are on them."""

    def __init__(
        self, past: Past, topics: Iterable[TrackedTopic], settings: TrackerSettings = _DEFAULT_SETTINGS
    ) -> None:
        self.past, self.settings = past, settings
        self._model = _MODELS[settings.model](past, settings)
        self._labeller = PseudoLabeller(past)
        self._crowds = Crowds(self._model)
        self._learnt: dict[str, _Learnt] = {}
        for topic in topics:
            if topic.id in self._learnt:
                raise FeedstillError(f"two topics have the id {topic.id}; rename one")
            self._learnt[topic.id] = self._learn(topic)

    @property
    def topics(self) -> dict[str, TrackedTopic]:
        """The topics by id, with the feedback given so far."""
        return {id: learnt.topic for id, learnt in self._learnt.items()}

    def decide(
        self, documents: Iterable[Document], every: bool = False, judge: Judge | None = None
    ) -> list[Decision]:
        """The accepted pairs of document and topic, or `every` pair. Batch boundaries change nothing.

        `judge` is asked about each accepted pair, and its answer is feedback for the documents after it.
        """
        return self.assess(list(documents), judge).decisions(every)

    def assess(self, documents: Sequence[Document], judge: Judge | None = None) -> Verdicts:
        """As `decide`, with the result in arrays."""
        bags = self.past.count([document.text for document in documents])
        vectors, unknown = self._model.vectors(bags), _unknown_terms(bags)
        weights = np.empty((len(self._learnt), len(bags.terms)), np.float32)
        for column, learnt in enumerate(self._learnt.values()):
            weights[column] = learnt.weights_for(bags, unknown)
        scales = [learnt.scale for learnt in self._learnt.values()]
        scores = ((vectors @ weights.T) - [scale.mean for scale in scales]) / [s.deviation for s in scales]
        accepted = scores > [scale.threshold for scale in scales]
        priors = np.broadcast_to([learnt.prior for learnt in self._learnt.values()], scores.shape)
        if judge or self.settings.adapt:
            priors = priors.copy()
            for column, id in enumerate(self._learnt):
                row = 0
                while row := self._next_lesson(
                    id, documents, scores[:, column], accepted[:, column], row, judge
                ):
                    learnt = self._learnt[id]
                    raw = vectors @ learnt.weights_for(bags, unknown)
                    scores[row:, column] = learnt.scale.standardise(raw[row:])
                    accepted[row:, column] = scores[row:, column] > learnt.scale.threshold
                    priors[row:, column] = learnt.prior
        ids = [document.id for document in documents]
        return Verdicts(list(self._learnt), ids, scores, accepted, priors)

    def feedback(self, topic_id: str, document: Document, relevant: bool) -> None:
        """Learn the topic again with this document as an example or as a negative."""
        learnt = self._find(topic_id)
        recent = tuple(text for text in learnt.recent if text != document.text)
        self._learnt[topic_id] = self._learn(learnt.topic.with_feedback(document, relevant), recent)

    def terms(self, topic_id: str, count: int = 20) -> list[tuple[str, float]]:
        """The topic's weightiest words; the first has weight 1."""
        learnt = self._find(topic_id)
        best = _strongest([*self.past.bags.terms, *learnt.novel_terms], learnt.weights, count)
        topic = learnt.topic
        texts = [
            topic.query,
            *topic.added_terms,
            *(example.text for example in topic.examples),
            *learnt.recent,
        ]
        words = self.past.spell([term for term, _ in best], texts)
        return [(word, weight / best[0][1]) for word, (_, weight) in zip(words, best, strict=True)]

    def explain(self, topic_id: str, document: Document, count: int = 5) -> list[tuple[str, float]]:
        """The document's words that add most to its score, with what each adds."""
        learnt = self._find(topic_id)
        bags = self.past.count([document.text])
        shares = self._model.vectors(bags).toarray()[0] * learnt.weights_for(bags, _unknown_terms(bags))
        best = _strongest(bags.terms, shares / learnt.scale.deviation, count)
        words = self.past.spell([term for term, _ in best], [document.text])
        return [(word, share) for word, (_, share) in zip(words, best, strict=True)]

    def threshold(self, topic_id: str) -> float:
        """The score above which the topic accepts a document."""
        return self._find(topic_id).scale.threshold

    def _find(self, topic_id: str) -> _Learnt:
        if topic_id not in self._learnt:
            raise FeedstillError(f"no topic {topic_id} is tracked; there are {', '.join(self._learnt)}")
        return self._learnt[topic_id]

    def _learn(self, topic: TrackedTopic, recent: tuple[str, ...] = ()) -> _Learnt:
        found = [] if topic.examples else self._labeller.examples(topic)
        training = TrainingSet(topic, self.past, [*found, *recent])
        check_past(topic.id, int(training.reference.sum()), self.settings.false_alarm)
        weights, past_scores = self._model.learn(training)
        stated, reference = self.settings.prior, training.reference
        prior = stated or USUAL_PRIOR
        if crowd := self._crowds.find(topic, training):
            others = reference & ~crowd.members
            if self.settings.mine:
                crowd_scores = self._model.score_past(crowd.weights)
                weights, past_scores = blend((weights, past_scores), (crowd.weights, crowd_scores), others, 1)
            if not stated:
                prior, reference = float(crowd.members.mean()), others
        best_example = float((self._model.vectors(training.bags) @ weights[training.places]).max())
        scale = Scale.fit(past_scores[reference], best_example, self.settings.false_alarm, stated)
        return _Learnt(topic, recent, weights, training.novel_terms, scale, prior)

    def _next_lesson(
        self,
        id: str,
        documents: Sequence[Document],
        scores: Floats,
        accepted: Bools,
        start: int,
        judge: Judge | None,
    ) -> int:
        """Learns from the first instructive document from `start` on. Returns the row after it, or 0."""
        learnt = self._learnt[id]
        for row in (np.flatnonzero(accepted[start:]) + start).tolist():
            relevant = judge(id, documents[row]) if judge else None
            if relevant is not None:
                self.feedback(id, documents[row], relevant)
                return row + 1
            if self.settings.adapt and scores[row] > _ADAPTATION_SCORE:
                recent = (*learnt.recent, documents[row].text)[-_ADAPTATION_MEMORY:]
                self._learnt[id] = self._learn(learnt.topic, recent)
                return row + 1
        return 0


def _unknown_terms(bags: Bags) -> dict[str, int]:
    return {bags.terms[place]: place for place in np.flatnonzero(bags.columns == UNKNOWN).tolist()}


def _strongest(terms: Sequence[str], weights: Floats, count: int) -> list[tuple[str, float]]:
    best = np.argsort(-weights, kind="stable")[:count].tolist()
    return [(terms[place], float(weights[place])) for place in best if weights[place] > 0]
