"""Texts as vectors, and topics as profiles that score them."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from feedstill.filtering.counting import Bags, Matrix, Vectors, Weights, divide_rows, summed, with_values
from feedstill.filtering.crowds import Crowds
from feedstill.filtering.past import Past
from feedstill.filtering.queries import Query
from feedstill.support.arrays import Floats, ranges

_SATURATION = 3
_OPENING = 25
"""A text's first words, which include its title, count three times."""
_PIVOT = 0.16
"""Of the usual squared length. It keeps one word from making a very short text a match."""


@dataclass(frozen=True)
class Profile:
    """What scores a text: a weight for each term, and how well it matches a query."""

    weights: Weights
    query: Query | None = None

    def scores(self, vectors: Vectors) -> Floats:
        scores = vectors.scores(self.weights)
        return scores + self.query.match(vectors) if self.query else scores

    def terms(self) -> dict[str, float]:
        """The weights, with the query's words among them."""
        return summed(self.query.words if self.query else {}, self.weights)

    def parts(self, vectors: Vectors, rows: Iterable[int]) -> Iterator[dict[str, float]]:
        """For each of these texts, what each of its terms adds to its score."""
        asked: Weights = {}
        shares: Floats = np.zeros(len(vectors.bags))
        if self.query:
            asked = self.query.weights
            shares = self.query.match(vectors) / np.maximum(vectors.scores(asked), 1e-9)
        matrix, names = vectors.rows, vectors.bags.terms
        for row in rows:
            cells, share = slice(*matrix.indptr[row : row + 2]), float(shares[row])
            terms = map(names.__getitem__, matrix.indices[cells].tolist())
            yield {
                term: value * (self.weights.get(term, 0) + share * asked.get(term, 0))
                for term, value in zip(terms, matrix.data[cells].tolist(), strict=True)
                if term in self.weights or term in asked
            }


class Weighting:
    """Saturated counts times idf, at about unit length. A vector depends on its text and the past alone."""

    def __init__(self, past: Past) -> None:
        self._past = past
        rows, squares = self._weigh(past.bags, past.idfs)
        self._pivot = max(_PIVOT * float(np.median(squares)) if len(past) else 0, 1)
        self.of_past = Vectors(past.bags, divide_rows(rows, np.sqrt(squares + self._pivot)))
        self.crowds = Crowds(past)

    def vectors(self, bags: Bags) -> Vectors:
        rows, squares = self._weigh(bags, self._past.idf(bags.terms))
        return Vectors(bags, divide_rows(rows, np.sqrt(squares + self._pivot)))

    @staticmethod
    def _weigh(bags: Bags, idf: Floats) -> tuple[Matrix, Floats]:
        opening = ranges(bags.starts[:-1], np.minimum(np.diff(bags.starts), _OPENING))
        counts = bags.counts.data + 2 * bags.counts_at(opening)
        values = counts / (counts + _SATURATION) * idf[bags.counts.indices]
        squares = with_values(bags.counts, values**2) @ bags.is_word.astype(np.float32)
        return with_values(bags.counts, values), squares
