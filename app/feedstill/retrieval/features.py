"""The features. To add one, give it a weight in `Weights` and a function in `FEATURES`."""

from collections.abc import Callable, Mapping
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from feedstill.index.catalog import TITLE
from feedstill.model.query import Term, Window, Words, phrase, trim
from feedstill.retrieval.candidates import Candidates
from feedstill.retrieval.entry_groups import EntryGroups
from feedstill.retrieval.selection import best_first
from feedstill.retrieval.scoring import Scores, flatten, score
from feedstill.support.errors import FeedstillError

type Feature = Callable[[Candidates], Scores]
type OwnFeature = Callable[[Candidates], ArrayLike]

_PRIOR_SHARE = 0.2
"""Of the mean number of entries. A feed is taken to have so many more, so that one lucky entry says little."""
_MOST_LEADERS, _LEADER_SHARPNESS = 10, 4.0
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
    index, plan = candidates.index, candidates.plan
    (words,) = score(index, [plan.plain], candidates.scope, plan.system.scoring, plan.request.passing)
    best = np.sort(best_first(np.where(words.matched, words.values, -np.inf), _MOST_LEADERS))
    groups = EntryGroups.of(index, candidates.feeds[best], passing=plan.request.passing)
    found = index.counter.count([Term(term) for term in plan.terms()], groups.scope).places
    having = np.bincount(groups.owners[np.unique(found)], minlength=len(best))
    # One lucky entry makes no leader, where other feeds return to the topic.
    best = best[having != 1] if having.max(initial=0) > 1 else best
    values = np.zeros(len(candidates))
    values[best] = np.exp(_LEADER_SHARPNESS * (words.values[best] - words.values[best].max(initial=-np.inf)))
    return Scores(values, words.matched)


def name(candidates: Candidates) -> Scores:
    """1 where the feed's title is the query, spaces aside."""
    index, named = candidates.index, np.zeros(len(candidates), bool)
    for words in _spellings(candidates):
        if (leaf := phrase(words)) is not None:
            found = index.counter.count([replace(leaf, field="title")], candidates.scope).places
            named[found] |= index.catalog.feed_lengths[candidates.feeds[found], TITLE] == sum(
                map(bool, words)
            )
    return Scores(named * 1.0, named)


def _spellings(candidates: Candidates) -> list[Words]:
    """The query's terms, and if there are several, the one that they make without their spaces."""
    words = trim(candidates.plan.words)
    if len(pieces := candidates.query.split()) < 2 or not words:
        return [words]
    return [words, trim(candidates.index.analyzer.analyze("".join(pieces)))]


def semantic(candidates: Candidates) -> Scores:
    cosines = candidates.shared.cosines(candidates.query)
    own = cosines[candidates.feeds]
    return Scores(own, own > _RELATED_COSINE, float(np.median(cosines)) if len(cosines) else 0.0)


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
