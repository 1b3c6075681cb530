"""Which entries are on a query's topic. One word in passing, or in a footer, is not enough."""

import numpy as np

from feedstill.index.reader import Index
from feedstill.index.term_vectors import BOILERPLATE_REPEATS
from feedstill.model.query import Term
from feedstill.retrieval.entry_groups import EntryGroups
from feedstill.retrieval.mentions import find_mentions, place_mentions
from feedstill.retrieval.plan import Plan
from feedstill.support.arrays import Bools, Floats

_ADDED_TERMS = 20
_MOST_SIGNS = 3
_LENGTH_PER_SIGN = 40
_LEAST_TEXT = 10


def judge_entries(index: Index, plan: Plan, groups: EntryGroups, dedicated: Bools) -> tuple[Floats, Bools]:
    """How well each entry shows the topic, or -inf if not at all; and whether it is on the topic.

    A *sign* is a mention of the query, or an added term. The longer an entry is, the more signs it needs, and
    one must be a mention. One in the title is enough. In a feed that is `dedicated` to the topic, twice as
    many added terms will do.
    """
    weights = plan.added_terms
    added = sorted(weights.keys() - plan.terms, key=lambda term: (-weights[term], term))[:_ADDED_TERMS]
    found = index.counter.count(list(map(Term, added)), groups.scope).places
    others = np.bincount(found, minlength=len(groups.scope))
    mentioned, times = find_mentions(index, plan, groups.scope)
    if mentioned.any():
        in_title, in_boilerplate = place_mentions(index, plan, groups.scope.members)
        mentioned &= ~in_boilerplate
        times = times + in_title * mentioned * (_MOST_SIGNS - 1)
    lengths, _ = index.counter.lengths(groups.scope)
    needed = np.minimum(np.ceil(lengths / _LENGTH_PER_SIGN), min(_MOST_SIGNS, 1 + len(added)))
    without_mention = dedicated[groups.owners] & (others >= 2 * needed)
    on_topic = np.where(mentioned, np.maximum(times, 1) + others >= needed, without_mention)
    rerun = _is_rerun(index, groups)
    on_topic &= ~rerun
    density = (3 * times + others) / np.sqrt(lengths + _LENGTH_PER_SIGN)
    # Entries on the topic come first, and of those the ones that mention it.
    worth = 2 * on_topic + mentioned + density / (1 + density)
    return np.where((on_topic | (times > 0)) & ~rerun, worth, -np.inf), on_topic


def _is_rerun(index: Index, groups: EntryGroups) -> Bools:
    """Whether its feed had the entry's text before. A very short or stock text needs the same title too."""
    catalog, entries = index.catalog, groups.scope.members
    keys = catalog.extent_text_digests[entries] + groups.owners.astype(np.uint64)
    _, kinds, repeats = np.unique(keys, return_inverse=True, return_counts=True)
    words = catalog.extent_starts[entries + 1] - catalog.extent_starts[entries]
    is_short = words < catalog.extent_title_spans[entries] + _LEAST_TEXT
    keys += catalog.extent_title_digests[entries] * (is_short | (repeats[kinds] > BOILERPLATE_REPEATS))
    rerun = np.ones(len(entries), bool)
    rerun[np.unique(keys, return_index=True)[1]] = False
    return rerun
