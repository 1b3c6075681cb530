"""Which documents and feeds of the past teach a topic."""

import numpy as np

from feedstill.filtering.counting import Vectors
from feedstill.filtering.past import NO_FEED, Past
from feedstill.filtering.queries import Query
from feedstill.support.arrays import Bools, Floats

_DEVIATIONS = 5
_MENTIONS_PER_WORD = 0.01
"""How often a text on a topic names it."""
_CLEAR_INTEREST = 0.25


def matching_documents(likeness: Floats, reference: Bools) -> Bools:
    """Those that score half as much as the user's own texts, which have the likeness 1, or that stand out."""
    usual = likeness[reference] if reference.any() else np.zeros(1)
    return np.asarray(likeness > np.clip(usual.mean() + _DEVIATIONS * usual.std(), 0, 0.5))


def teaching_feeds(past: Past, strengths: Floats, query: Query | None) -> Floats:
    """By feed number, from 0 to 1: how far a feed teaches with all its entries, given how well each matches.

    A short text seldom names its topic, so a feed's matches are set against those that it would have if it
    wrote of nothing else. One match shows no interest, and nor do as many as the whole past has.
    """
    size = len(past.feed_ids)
    chances = np.bincount(past.feeds, -np.expm1(-_MENTIONS_PER_WORD * np.diff(past.bags.starts)), size)
    matches = np.bincount(past.feeds, strengths, size)
    usual = chances * matches.sum() / (chances.sum() or 1)
    # Long texts name much in passing, so up to half of them may match in a feed about something else.
    in_passing = (chances / np.bincount(past.feeds, minlength=size).clip(1)) ** 2 / 2
    interest = (matches - usual - 1) / (chances + 1) - in_passing
    if query:
        interest += _CLEAR_INTEREST * query.coverage(Vectors(past.titles, past.titles.counts))
    interest[NO_FEED] = 0
    return np.asarray(np.maximum(interest, 0) / max(interest.max(), _CLEAR_INTEREST))
