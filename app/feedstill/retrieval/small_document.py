"""The small-document model (Elsas et al., 2008): P(feed) * sum of P(query | entry) * P(entry | feed)."""

from dataclasses import replace

import numpy as np

from feedstill.model.query import Query, Term, Window, leaves
from feedstill.retrieval.candidates import Candidates
from feedstill.retrieval.entry_groups import EntryGroups
from feedstill.retrieval.scoring import Scores, flatten
from feedstill.support.arrays import Floats, Ints
from feedstill.support.errors import FeedstillError


def score_small_documents(candidates: Candidates, groups: EntryGroups) -> tuple[list[Scores], EntryGroups]:
    """Scores entries by a mixture of their own, their feed's and the collection's language models."""
    plan, counter, owners = candidates.plan, candidates.index.counter, groups.owners
    settings = plan.system.aggregation
    assert settings
    distinct = dict.fromkeys(leaf for query in (*plan.trees.values(), plan.plain) for leaf in leaves(query))
    ordered = sorted(distinct, key=lambda leaf: isinstance(leaf, Window))
    numbers: dict[Query, int] = {leaf: number for number, leaf in enumerate(ordered)}
    counts = counter.count(ordered, groups.scope)
    lengths, total = counter.lengths(groups.scope)
    feed_lengths = np.maximum(groups.sums(lengths.astype(np.float64)), 1.0)

    def probabilities(leaf: Query) -> tuple[Ints, Floats, Floats]:
        """The entries that have the leaf, its probability in each, and its probability in every feed."""
        own = slice(counts.starts[numbers[leaf]], counts.starts[numbers[leaf] + 1])
        places, times = counts.places[own], counts.counts[own]
        in_feeds = np.bincount(owners[places], times, len(candidates))
        return places, times / lengths[places], in_feeds / feed_lengths

    def score(query: Query) -> Scores:
        of_entries, of_feeds = np.zeros(len(owners)), np.zeros(len(candidates))
        matched, background = np.zeros(len(candidates), bool), 0.0
        for leaf, weight in flatten(query).items():
            if leaf not in numbers:
                raise FeedstillError("the small-document model takes neither #wsum nor #combine[entry]")
            if frequency := counts.frequencies[numbers[leaf]]:
                places, in_entry, in_feed = probabilities(leaf)
                rest = settings.feed_share * in_feed + (1 - settings.feed_share) * frequency / total
                rest *= 1 - settings.entry_share
                of_feeds += weight * np.log(rest)
                of_entries[places] += weight * np.log1p(
                    settings.entry_share * in_entry / rest[owners[places]]
                )
                matched |= in_feed > 0
                background += weight * float(np.log(frequency / total))
        return Scores(of_entries + of_feeds[owners], matched[owners], background)

    # An entry counts by its centrality, taken over the query's terms, times its feed's prior for size.
    logarithms = np.zeros(len(owners))
    for term in dict.fromkeys(leaf for leaf in leaves(plan.plain) if isinstance(leaf, Term)):
        places, in_entry, in_feed = probabilities(term)
        logarithms[places] += in_entry * np.log(in_feed[owners[places]])
    centrality = np.exp(logarithms)
    draws = centrality * np.log1p(np.diff(groups.starts))[owners] / groups.sums(centrality)[owners]
    return list(map(score, plan.trees.values())), replace(groups, draws=draws)
