"""The scoring formulas. Each gives what a leaf's matches add to the score of a document that lacks it."""

import numpy as np

from feedstill.model.system import Scoring
from feedstill.support.arrays import Floats, Ints

# Lucene keeps a length in one byte: exactly up to 23, and beyond that to four significant bits.
_LUCENE_LENGTHS = np.array(
    [*range(24), *(24 + (code if code < 8 else (code & 7 | 8) << ((code >> 3) - 1)) for code in range(232))]
)


def is_additive(scoring: Scoring) -> bool:
    """Indri averages log probabilities. Every other model adds scores up, and normalises no weights."""
    return scoring.similarity != "dirichlet"


def lucene_lengths(lengths: Ints) -> Ints:
    return _LUCENE_LENGTHS[np.searchsorted(_LUCENE_LENGTHS, lengths, side="right") - 1]


def dirichlet(counts: Floats, prior_counts: Floats) -> Floats:
    """Zhai and Lafferty (2001): ln(tf + mu*p) - ln(mu*p), where `prior_counts` is mu*p."""
    return np.log1p(counts / prior_counts)


def lucene_dirichlet(counts: Floats, probabilities: Floats, lengths: Ints, mu: float) -> Floats:
    """LMDirichletSimilarity, which charges for length once per matching term and floors each at zero."""
    return np.maximum(dirichlet(counts, mu * probabilities) + np.log(mu / (lengths + mu)), 0.0)


def bm25_saturation(counts: Floats, relative_lengths: Floats, scoring: Scoring) -> Floats:
    """Robertson and Walker (1994), without the factor k1 + 1."""
    return counts / (counts + scoring.k1 * (1 - scoring.b + scoring.b * relative_lengths))


def lucene_idf(having: Ints, documents: int) -> Floats:
    return np.log1p((documents - having + 0.5) / (having + 0.5))


def robertson_idf(having: Ints, documents: int) -> Floats:
    """Negative for a term that most documents have."""
    return np.log2((documents - having + 0.5) / (having + 0.5))


def robertson_query_weight(query_counts: Floats, k2: float) -> Floats:
    return (k2 + 1) * query_counts / np.maximum(k2 + query_counts, 1e-300)
