"""How often a feed comes back to the query's words, however much any one entry repeats them."""

from collections import Counter
from itertools import pairwise

import numpy as np

from feedstill.index.catalog import ENTRY
from feedstill.index.counting import Scope
from feedstill.index.reader import Index
from feedstill.model.query import Query, Term, leaves
from feedstill.retrieval.scoring import Scores

_PRIOR_ENTRIES = 50.0


def score_recurrence(index: Index, query: Query, all_entries: Scope) -> Scores:
    """A Dirichlet model of every feed, which counts the entries that have a word, after the first."""
    asked = Counter(Term(leaf.text) for leaf in leaves(query) if isinstance(leaf, Term))
    counts = index.counter.count(list(asked), all_entries)
    feeds = index.catalog.extent_feeds[all_entries.members[counts.places]]
    values, matched = np.zeros(len(index)), np.zeros(len(index), bool)
    matched[feeds] = True
    for times, (start, end) in zip(asked.values(), pairwise(counts.starts.tolist()), strict=True):
        having = np.bincount(feeds[start:end])
        returning = np.flatnonzero(having > 1)
        prior = _PRIOR_ENTRIES * (end - start) / max(1, len(all_entries))
        values[returning] += times / asked.total() * np.log1p((having[returning] - 1) / prior)
    if not values.any():
        return Scores(values, matched)
    further = np.maximum(np.diff(index.catalog.feed_starts) - ENTRY - 1, 0)
    return Scores(values - np.log1p(further / _PRIOR_ENTRIES), matched)
