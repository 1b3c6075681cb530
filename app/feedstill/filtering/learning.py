"""The one path that every topic takes: training set, model, calibration and decision."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress

from feedstill.analysis.analyzer import Analyzer, Tokens
from feedstill.analysis.unstemming import spellings
from feedstill.filtering.baselines import Cosine, Logistic
from feedstill.filtering.calibration import Calibration
from feedstill.filtering.counting import Vectors, Weights
from feedstill.filtering.language_model import LanguageModel
from feedstill.filtering.meaning import Meaning
from feedstill.filtering.models import DefaultModel, Model
from feedstill.filtering.past import Past
from feedstill.filtering.profiles import Profile, Weighting
from feedstill.filtering.settings import ModelName, TrackerSettings
from feedstill.filtering.topic import Document, TrackedTopic
from feedstill.filtering.training import TrainingSet
from feedstill.support.arrays import Bools, Floats, Ints

_MODELS: Mapping[ModelName, Callable[[Past, Weighting, TrackerSettings], Model]] = {
    "default": DefaultModel,
    "language-model": LanguageModel,
    "cosine": Cosine,
    "logistic": Logistic,
}
_DOUBT_IN_FEEDS = 0.37
"""Feeds teach their other interests too, and a query may be meant in the sense of any feed that uses it."""


@dataclass(frozen=True)
class Batch:
    """New documents, read once for all topics."""

    documents: Sequence[Document]
    vectors: Vectors
    feeds: Ints
    analyzer: Analyzer

    def spell(self, term: str) -> str:
        return " ".join(self._spellings.get(stem, stem) for stem in term.split(" "))

    @cached_property
    def _spellings(self) -> dict[str, str]:
        return spellings((document.text for document in self.documents), self.analyzer)


@dataclass(frozen=True)
class Lesson:
    """A learnt topic."""

    profile: Profile
    calibration: Calibration
    certainty: float
    threshold: float
    meaning: Meaning | None
    past_size: int
    """Without the examples."""

    def decide(self, batch: Batch) -> tuple[Floats, Floats, Bools]:
        """Each document's score and probability, and whether it is accepted."""
        scores = self.calibration.scores(self.profile.scores(batch.vectors), batch.feeds)
        allowed, chances = scores > self.calibration.bar, self.calibration.odds(scores)
        if self.meaning:
            # Embedding is slow, and nothing can make up for a score below the bar.
            texts = [document.text for document in compress(batch.documents, allowed.tolist())]
            chances[allowed] *= self.meaning.likelihood_ratios(texts)
        probabilities = self.certainty * chances / (1 + chances)
        return scores, probabilities, allowed & (probabilities >= self.threshold)

    def explain(self, batch: Batch, rows: Sequence[int], count: int) -> Iterator[list[tuple[str, float]]]:
        """For each of these documents, the words that add most to its score, with what each adds."""
        for row, parts in zip(rows, self.profile.parts(batch.vectors, rows), strict=True):
            scale = float(self.calibration.boosts[batch.feeds[row]]) / self.calibration.usual
            yield [(batch.spell(term), parts[term] * scale) for term in weightiest(parts, count)]


class Learner:
    """Learns topics against one past, with one model."""

    def __init__(self, past: Past, settings: TrackerSettings) -> None:
        self.past, self._weighting = past, Weighting(past)
        self._model = _MODELS[settings.model](past, self._weighting, settings)

    def learn(
        self,
        topic: TrackedTopic,
        settings: TrackerSettings,
        recent: Sequence[str] = (),
        among: Bools | None = None,
    ) -> Lesson:
        """`recent` are as in `TrainingSet`. `among` are the documents of the past that could be accepted."""
        past = self.past
        names = settings.model == "default" if settings.names is None else settings.names
        training = TrainingSet(topic, past, self._weighting, names=names, recent=recent, among=among)
        known = training.reference
        profile, scores = self._model.learn(training)
        if among is not None:
            scores = scores * among
        best = self._model.best_score(training, profile)
        calibration = Calibration.fit(
            scores[known], training.crowd[known], best, past.feeds[known], len(past.feed_ids), settings
        )
        from_feeds = float(training.feed_trust.max()) if topic.examples else past.has_feeds
        meaning = past.meanings.of(topic) if past.meanings else None
        return Lesson(
            profile,
            calibration,
            1 - _DOUBT_IN_FEEDS * from_feeds,
            settings.threshold,
            meaning,
            int(known.sum()),
        )

    def read(self, documents: Sequence[Document], tokens: Tokens | None = None) -> Batch:
        """`tokens` are those of their texts, if the caller has them."""
        bags = self.past.count(tokens or [document.text for document in documents])
        feeds = self.past.feed_numbers(document.feed for document in documents)
        return Batch(documents, self._model.vectors(bags), feeds, self.past.analyzer)


def weightiest(weights: Weights, count: int) -> list[str]:
    return sorted((term for term in weights if weights[term] > 0), key=lambda term: -weights[term])[:count]
