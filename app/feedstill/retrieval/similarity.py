"""The scoring formulas. Each gives what a leaf's matches add to the score of a text that lacks it."""

import math

import numpy as np

from feedstill.index.counting import Scope
from feedstill.index.reader import Index
from feedstill.model.query import Field, Leaf, Term, terms_of
from feedstill.model.system import Scoring
from feedstill.support.arrays import Bools, Floats, Ints
from feedstill.support.compiling import compiled

DIRICHLET, LUCENE_DIRICHLET, BM25, PIVOTED = range(4)
FORMULAS = {
    "dirichlet": DIRICHLET,
    "lucene-dirichlet": LUCENE_DIRICHLET,
    "lucene-bm25": BM25,
    "robertson-bm25": BM25,
    "pivoted": PIVOTED,
}
# Lucene keeps a length in one byte: exactly up to 23, and beyond that to four significant bits.
_LUCENE_LENGTHS = np.array(
    [*range(24), *(24 + (code if code < 8 else (code & 7 | 8) << ((code >> 3) - 1)) for code in range(232))]
)


def is_additive(scoring: Scoring) -> bool:
    """Indri's formula and ours average their leaves. The others add them up, and normalise no weights."""
    return scoring.similarity not in ("dirichlet", "pivoted")


class FieldModel:
    """One field of a scope's members, under one formula."""

    def __init__(self, index: Index, scope: Scope, field: Field | None, scoring: Scoring) -> None:
        self._index, self._scoring = index, scoring
        lengths, self.total = index.counter.lengths(scope, field)
        texts = index.manifest.entries if scope.unit == "entry" else index.counter.feeds_with_text
        mean = max(1, self.total) / max(1, texts)
        if scoring.similarity.startswith("lucene"):
            lengths = _LUCENE_LENGTHS[np.searchsorted(_LUCENE_LENGTHS, lengths, side="right") - 1]
        if scoring.similarity == "robertson-bm25":
            lengths = index.catalog.feed_spans[scope.members]
            mean = max(1, int(index.catalog.feed_spans.sum())) / len(index)
        pivoted = scoring.b * lengths + (1 - scoring.b) * mean
        if scoring.similarity.endswith("dirichlet"):
            self.length_effects: Floats = np.log1p(lengths / scoring.mu)
        else:
            self.length_effects = (
                pivoted if scoring.similarity == "pivoted" else pivoted * (scoring.k1 / mean)
            )

    def constants(self, leaf: Leaf, frequency: float, having: int) -> list[float]:
        """mu * p, p or idf, for a leaf with this count in the collection. `having` feeds have it, if a term.

        Lucene scores a span as each of its terms would score with the span's count.
        """
        similarity, counter = self._scoring.similarity, self._index.counter
        if similarity == "dirichlet":
            return [self._scoring.mu * frequency / self.total]
        if similarity == "pivoted":
            # A term counts once in each feed, so that a few feeds' own words do not look common.
            return [having / len(self._index.postings.postings) if having else frequency / self.total]
        if isinstance(leaf, Term):
            return [self._of_term(frequency, having)]
        terms = counter.numbers(list(dict.fromkeys(terms_of(leaf))))
        pairs = zip(
            counter.frequencies[terms].tolist(), counter.feed_frequencies[terms].tolist(), strict=True
        )
        return [self._of_term(*pair) for pair in pairs]

    def _of_term(self, frequency: float, having: int) -> float:
        if self._scoring.similarity == "lucene-dirichlet":
            return self._scoring.mu * (frequency + 1) / (self.total + 1)
        if self._scoring.similarity == "lucene-bm25":
            return math.log1p((self._index.counter.feeds_with_text - having + 0.5) / (having + 0.5))
        # Robertson and Walker (1994). It is negative for a term that most feeds have.
        return (self._scoring.k1 + 1) * math.log2((len(self._index) - having + 0.5) / (having + 0.5))


def robertson_query_weight(query_count: float, k2: float) -> float:
    return (k2 + 1) * query_count / (k2 + query_count) if query_count else 0.0


@compiled
def add_gains(
    formula: int,
    rows: Floats,
    matches: tuple[Ints, Ints, Floats],
    length_effects: Floats,
    values: Floats,
    matched: Bools,
) -> None:
    """Each row is a query's number, a leaf's, a field's, the leaf's weight and its constant."""
    starts, places, counts = matches
    for row in rows:
        query, leaf, field, weight, constant = int(row[0]), int(row[1]), int(row[2]), row[3], row[4]
        for at in range(starts[leaf], starts[leaf + 1]):
            place, count = np.uint32(places[np.uint64(at)]), counts[np.uint64(at)]
            if formula == DIRICHLET:
                # Zhai and Lafferty (2001): ln(tf + mu*p) - ln(mu*p).
                gain = np.log(1 + count / constant)
            elif formula == LUCENE_DIRICHLET:
                # Lucene charges for length once per matching term, and floors each at zero.
                gain = max(np.log(1 + count / constant) - length_effects[field, place], 0.0)
            elif formula == PIVOTED:
                # How many times the expected count, with lengths pivoted on their mean as in BM25.
                gain = np.log(1 + count / (constant * length_effects[field, place]))
            else:
                gain = constant * count / (count + length_effects[field, place])
            values[query, place] += weight * gain
            matched[query, place] |= count > 0
