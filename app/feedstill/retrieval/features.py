"""The features. To add one, give it a weight in `Weights` and a function in `FEATURES`."""

from collections.abc import Callable, Mapping

import numpy as np
from numpy.typing import ArrayLike

from feedstill.index.catalog import ENTRY, TITLE
from feedstill.index.counting import Scope
from feedstill.index.reader import Index
from feedstill.model.query import Leaf, Term, Window, trim
from feedstill.retrieval.candidates import Candidates
from feedstill.retrieval.mentions import place_mentions
from feedstill.retrieval.plan import Plan
from feedstill.retrieval.scoring import Scores, flatten
from feedstill.retrieval.selection import median
from feedstill.support.arrays import Bools, starts_of
from feedstill.support.errors import FeedstillError

type Feature = Callable[[Candidates], Scores]
type OwnFeature = Callable[[Candidates], ArrayLike]

_PRIOR_SHARE = 0.2
"""Of the mean number of entries. Each feed is taken to have so many more, so one entry says little."""
_LEADER_SHARPNESS = 4.0
# From here on a feed is retrieved by its meaning, even if it has none of the words.
_RELATED_COSINE = 0.3


def recurrence(candidates: Candidates) -> Scores:
    """How much commoner entries with the query's words are in the feed than in the collection."""
    index, entries, passing = candidates.index, candidates.shared.all_entries, candidates.plan.request.passing
    weights = {
        leaf: w for leaf, w in flatten(candidates.plan.plain).items() if isinstance(leaf, Term | Window)
    }
    leaves = sorted(weights, key=lambda leaf: isinstance(leaf, Window))
    counts = index.counter.count(leaves, entries)
    sizes = candidates.entry_counts + _PRIOR_SHARE * len(entries) / max(1, len(index))
    values, firsts = np.zeros(len(candidates)), index.catalog.feed_starts
    for leaf, places in zip(leaves, np.split(counts.places, counts.starts[1:-1]), strict=bool(leaves)):
        if len(found := entries.members[places]):
            found = found if passing is None else found[passing[found]]
            having = found.searchsorted(firsts[candidates.feeds + 1]) - found.searchsorted(
                firsts[candidates.feeds]
            )
            values += weights[leaf] * np.log1p(having * (len(entries) / len(places)) / sizes)
    return Scores(values, values > 0)


def leader(candidates: Candidates) -> Scores:
    """Near 1 for a feed that is clearly first by the query's own words, and near 0 for the rest."""
    leaders = candidates.plan.leaders
    assert leaders
    extents, cuts = leaders.mentions
    # A line under every entry is a sponsor's, unless the feed's title or description bears it out.
    is_header = candidates.index.catalog.extent_fields[extents] != ENTRY
    is_own = ~place_mentions(candidates.index, candidates.plan, extents)[1]
    in_header, own = (np.diff(starts_of(each)[cuts]) for each in (is_header, is_own))
    mentions = np.where(in_header > 0, np.diff(cuts), own)
    # One lucky entry makes no leader, where other feeds return to the topic.
    eligible = mentions > 1 if mentions.max(initial=0) > 1 else mentions > 0
    scores, values = leaders.scores[eligible], np.zeros(len(candidates.index))
    lead = np.exp(_LEADER_SHARPNESS * (scores - scores.max(initial=-np.inf)))
    values[leaders.feeds[eligible]] = lead * mentions[eligible] / np.diff(cuts)[eligible]
    return Scores(values[candidates.feeds], values[candidates.feeds] > 0)


def name(candidates: Candidates) -> Scores:
    named = is_named(candidates.index, candidates.plan, candidates.scope)
    return Scores(named * 1.0, named)


def is_named(index: Index, plan: Plan, feeds: Scope) -> Bools:
    """Whether each feed's title is the query, spaces aside."""
    named, words = np.zeros(len(feeds), bool), trim(plan.reading.words) if plan.reading else ()
    leaves: list[Leaf] = [Term(term, "title") for term in plan.run_together]
    sizes = [1] * len(leaves)
    if words:
        leaves.append(Window("od", 1, words, "title") if words[1:] else Term(words[0] or "", "title"))
        sizes.append(sum(map(bool, words)))
    counts = index.counter.count(leaves, feeds)
    lengths = np.repeat(sizes, np.diff(counts.starts))
    named[counts.places[index.catalog.feed_lengths[feeds.members[counts.places], TITLE] == lengths]] = True
    return named


def semantic(candidates: Candidates) -> Scores:
    cosines = candidates.shared.cosines(candidates.query)
    own = cosines[candidates.feeds]
    return Scores(own, own > _RELATED_COSINE, median(cosines))


FEATURES: Mapping[str, Feature] = {each.__name__: each for each in (recurrence, semantic, leader, name)}
"""Those that are no query. The others are a plan's trees, which are scored together."""


def own_feature(label: str, function: OwnFeature) -> Feature:
    """A user's function. It orders the feeds that the others retrieve, and NaN counts as its least value."""

    def feature(candidates: Candidates) -> Scores:
        values = np.asarray(function(candidates) if len(candidates) else [], np.float64)
        if values.shape != (len(candidates),):
            raise FeedstillError(
                f"the feature {label} gave values of shape {values.shape}; "
                f"it must give one number for each of the {len(candidates)} candidates"
            )
        known = values[np.isfinite(values)]
        low, high = (float(known.min()), float(known.max())) if len(known) else (0.0, 0.0)
        return Scores(
            np.nan_to_num(values, nan=low, neginf=low, posinf=high), np.zeros(len(values), bool), low
        )

    return feature
