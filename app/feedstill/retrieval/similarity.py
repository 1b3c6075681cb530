"""The scoring formulas. Each gives what a leaf's matches add to the score of a document that lacks it."""

import numpy as np

from feedstill.model.system import Scoring
from feedstill.support.arrays import Floats, Ints
from feedstill.support.compiling import compiled

# Lucene keeps a length in one byte: exactly up to 23, and beyond that to four significant bits.
_LUCENE_LENGTHS = np.array(
    [*range(24), *(24 + (code if code < 8 else (code & 7 | 8) << ((code >> 3) - 1)) for code in range(232))]
)


def is_additive(scoring: Scoring) -> bool:
    """Indri averages log probabilities. Every other model adds scores up, and normalises no weights."""
    return scoring.similarity != "dirichlet"


def lucene_lengths(lengths: Ints) -> Ints:
    return _LUCENE_LENGTHS[np.searchsorted(_LUCENE_LENGTHS, lengths, side="right") - 1]


def dirichlet(starts: Ints, counts: Floats, prior_counts: Floats) -> Floats:
    """Zhai and Lafferty (2001): ln(tf + mu*p) - ln(mu*p). `starts` cuts out the counts of each mu*p."""
    return _fill_dirichlet(starts, counts, prior_counts, np.empty(len(counts)))


@compiled
def _fill_dirichlet(starts: Ints, counts: Floats, prior_counts: Floats, gains: Floats) -> Floats:
    # Most counts are small and recur, and a logarithm costs ten times a look-up.
    known_counts, known_gains = np.empty(256), np.empty(256)
    for leaf, prior in enumerate(prior_counts):
        known_counts[:] = -1.0
        own = gains[starts[leaf] : starts[leaf + 1]]
        for at, count in enumerate(counts[starts[leaf] : starts[leaf + 1]]):
            slot = np.uint8(int(count))
            if known_counts[slot] != count:
                known_counts[slot], known_gains[slot] = count, np.log1p(count / prior)
            own[np.uint64(at)] = known_gains[slot]
    return gains


def length_cost(lengths: Ints, mu: float) -> Floats:
    """The other half of Dirichlet smoothing: ln(length + mu) - ln(mu)."""
    return np.log1p(lengths / mu)


def lucene_dirichlet(gains: Floats, length_costs: Floats) -> Floats:
    """LMDirichletSimilarity, which charges for length once per matching term and floors each at zero."""
    return np.maximum(gains - length_costs, 0.0)


def bm25_saturation(counts: Floats, relative_lengths: Floats, scoring: Scoring) -> Floats:
    """Robertson and Walker (1994), without the factor k1 + 1."""
    return counts / (counts + scoring.k1 * (1 - scoring.b + scoring.b * relative_lengths))


def lucene_idf(having: Ints, documents: int) -> Floats:
    return np.log1p((documents - having + 0.5) / (having + 0.5))


def robertson_idf(having: Ints, documents: int) -> Floats:
    """Negative for a term that most documents have."""
    return np.log2((documents - having + 0.5) / (having + 0.5))


def robertson_query_weight(query_count: float, k2: float) -> float:
    return (k2 + 1) * query_count / (k2 + query_count) if query_count else 0.0
