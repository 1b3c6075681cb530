"""Shows why each feed was ranked: its entries on the topic, its description, or the feeds that it is like."""

from itertools import pairwise

import numpy as np

from feedstill.index.catalog import ENTRY, UNKNOWN_TIME
from feedstill.index.reader import Index
from feedstill.model.results import FeedRef, Hit
from feedstill.retrieval.entry_groups import EntryGroups
from feedstill.retrieval.features import is_named
from feedstill.retrieval.mentions import find_mentions
from feedstill.retrieval.on_topic import judge_entries
from feedstill.retrieval.plan import Plan, Ranked
from feedstill.retrieval.scoring import bag_of_words
from feedstill.retrieval.selection import best_first
from feedstill.retrieval.snippets import cut_snippets, show_entries
from feedstill.support.arrays import Bools, Ints

_HIGHLIGHTED_ADDED_TERMS = 8
_ADDED_WEIGHT = 0.4


def describe(index: Index, ranked: Ranked, entries_each: int) -> list[Hit]:
    if not len(ranked.feeds):
        return []
    plan, ascending = ranked.plan, np.sort(ranked.feeds)
    groups = EntryGroups.of(index, ascending, passing=plan.request.passing)
    worth, on_topic = judge_entries(index, plan, groups, _dedicated(index, plan, ascending))
    bounds = list(pairwise(groups.starts.tolist()))
    own = [slice(*bounds[place]) for place in np.searchsorted(ascending, ranked.feeds)]
    # Newest first, so that it wins a tie.
    best = [groups.scope.members[part][::-1][best_first(worth[part][::-1], entries_each)] for part in own]
    highlighted = _highlighted(plan)
    wanted = list(set(ranked.feeds.tolist()).union(*ranked.resembled.values()))
    named = dict(zip(wanted, index.headers(wanted), strict=True))
    headers = [named[feed] for feed in ranked.feeds.tolist()]
    about = [header.texts[1] for header in headers]
    described = cut_snippets(about, highlighted, index.analyzer)
    for place, part in enumerate(own):
        if not len(best[place]) and not described[place][1] and not ranked.resembled.get(place):
            # It was found by its title or its meaning. Its newest entries show what it is about.
            best[place] = groups.scope.members[part][::-1][:entries_each]
    shown = iter(show_entries(list(index.entries(np.concatenate(best))), highlighted, index.analyzer))

    hits, starts = [], index.catalog.feed_starts
    counts = (starts[ranked.feeds + 1] - starts[ranked.feeds] - ENTRY).tolist()
    for place, (count, header) in enumerate(zip(counts, headers, strict=True)):
        dates = index.catalog.extent_dates[groups.scope.members[own[place]][on_topic[own[place]]]]
        entries = [next(shown) for _ in best[place]]
        description, highlights = described[place] if described[place][1] or not len(dates) else ("", [])
        hits.append(
            Hit(
                rank=ranked.skip + place + 1,
                id=header.id,
                title=header.title or (count == len(entries) == 1 and entries[0].title) or header.id,
                score=float(ranked.scores[place]),
                link=header.link,
                url=header.url,
                entries=entries,
                entry_count=count,
                on_topic_count=len(dates),
                timeline=np.datetime_as_string(dates[dates != UNKNOWN_TIME].astype("M8[s]"), "D").tolist(),
                shares=ranked.shares[place],
                description=description,
                description_highlights=highlights,
                resembles=[
                    FeedRef(named[peer].id, named[peer].title or named[peer].id)
                    for peer in ranked.resembled.get(place, ())
                ],
            )
        )
    return hits


def _dedicated(index: Index, plan: Plan, feeds: Ints) -> Bools:
    """Whether each feed's title or description names the topic. Feeds that are like a given one all count."""
    if not plan.has_words:
        return np.ones(len(feeds), bool)
    scope = index.counter.scope("feed", feeds)
    return find_mentions(index, plan, scope, "header")[0] | is_named(index, plan, scope)


def _highlighted(plan: Plan) -> dict[str, float]:
    added = plan.added_terms
    first = sorted(added, key=lambda term: -added[term])[:_HIGHLIGHTED_ADDED_TERMS]
    return {term: _ADDED_WEIGHT * added[term] for term in first} | bag_of_words(plan.plain)
