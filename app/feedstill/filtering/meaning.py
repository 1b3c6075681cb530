"""A second opinion on a document, from the embeddings of an index that was built with `--semantic`."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from feedstill.filtering.topic import TrackedTopic
from feedstill.semantic.embedder import load_embedder, unit
from feedstill.semantic.store import Passages
from feedstill.support.arrays import Floats

_CHARACTERS = 180
_SAMPLE = 2000
_EVEN_DEVIATIONS = 1.5
"""A cosine so far above the past's leaves the odds as they are."""


class Meanings:
    def __init__(self, passages: Passages) -> None:
        # Passages are in the order of their digests, so the first are a fair sample.
        self._sample = unit(passages.vectors[:_SAMPLE].astype(np.float32))
        self._embed = lru_cache(1 << 14)(load_embedder(passages.model).embed_one)

    def embed(self, texts: Sequence[str]) -> Floats:
        vectors = [self._embed(text[:_CHARACTERS]) for text in texts]
        return np.array(vectors).reshape(len(texts), self._sample.shape[1])

    def of(self, topic: TrackedTopic) -> Meaning:
        query = self.embed([text] if (text := " ".join([topic.query, *topic.added_terms]).strip()) else [])
        examples = self.embed([example.text for example in topic.examples])
        direction = unit(query.sum(axis=0) + unit(examples.sum(axis=0)))
        # Unrelated texts have cosines like these, which steady the figures of a tiny index.
        cosines = np.append(self._sample @ direction, [-0.05, 0.15] * 10)
        return Meaning(self, direction, float(cosines.mean()), float(cosines.std()))


@dataclass(frozen=True)
class Meaning:
    meanings: Meanings
    direction: Floats
    mean: float
    deviation: float

    def likelihood_ratios(self, texts: Sequence[str]) -> Floats:
        deviations = ((self.meanings.embed(texts) * self.direction).sum(axis=1) - self.mean) / self.deviation
        return np.asarray(np.exp((deviations - _EVEN_DEVIATIONS) / 2))
