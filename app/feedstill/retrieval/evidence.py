"""Describes ranked feeds for people: their best entries, with snippets, and when they were on topic."""

from collections.abc import Sequence

import numpy as np

from feedstill.corpus.records import StoredEntry
from feedstill.index.catalog import UNKNOWN_TIME
from feedstill.index.reader import Index
from feedstill.model.query import Query, Weighted, leaves, terms_of
from feedstill.model.results import EntryHit, Hit
from feedstill.model.system import Scoring
from feedstill.retrieval.aggregation import EntryGroups
from feedstill.retrieval.pipeline import Plan
from feedstill.retrieval.scoring import flatten, score
from feedstill.retrieval.selection import best_first
from feedstill.retrieval.snippets import cut_snippet, find_marks
from feedstill.support.arrays import Floats, Ints

# Entries are short, and 2500 would drown what they say in the collection's model.
_ENTRY_SCORING = Scoring(mu=200.0)
_EXPANSION_SHARE = 0.4
_HIGHLIGHTED_TERMS = 8


def describe(
    index: Index,
    plan: Plan,
    feeds: Ints,
    scores: Floats,
    shares: Sequence[dict[str, float]],
    entries_each: int,
) -> list[Hit]:
    query = _entry_query(plan)
    ascending = np.sort(feeds)
    groups = EntryGroups.of(index, ascending, sampled=False)
    (found,) = score(index, [query], groups.scope, _ENTRY_SCORING)
    values = np.where(found.matched, found.values, -np.inf)
    own = [slice(*groups.starts[place : place + 2]) for place in np.searchsorted(ascending, feeds)]
    # Newest first, so that it wins a tie.
    best = [groups.scope.members[part][::-1][best_first(values[part][::-1], entries_each)] for part in own]
    if plan.system.peers or plan.system.weights.semantic:
        # A feed can be found without any of the words. Its newest entries then show what it is about.
        newest = (groups.scope.members[part][::-1][:entries_each] for part in own)
        best = [chosen if len(chosen) else fallback for chosen, fallback in zip(best, newest, strict=True)]
    shown = iter(_entry_hits(index, list(index.entries(n for numbers in best for n in numbers)), plan, query))

    hits = []
    for place, header in enumerate(index.headers(feeds)):
        members = groups.scope.members[own[place]]
        # On topic: the entry makes the query likelier than the collection does.
        dates = index.catalog.extent_dates[members[values[own[place]] > found.background]]
        entries = [next(shown) for _ in best[place]]
        document_title = entries[0].title if len(members) == len(entries) == 1 else ""
        hits.append(
            Hit(
                rank=place + 1,
                id=header.id,
                title=header.title or document_title or header.id,
                score=float(scores[place]),
                link=header.link,
                url=header.url,
                entries=entries,
                entry_count=len(members),
                on_topic_count=len(dates),
                timeline=np.datetime_as_string(dates[dates != UNKNOWN_TIME].astype("M8[s]"), "D").tolist(),
                shares=shares[place],
            )
        )
    return hits


def _entry_query(plan: Plan) -> Query:
    expansions = [plan.features[name] for name in ("rm", "wiki") if name in plan.features]
    weights = [_EXPANSION_SHARE / len(expansions) for _ in expansions]
    return Weighted((1 - _EXPANSION_SHARE, *weights), (plan.plain, *expansions))


def _entry_hits(index: Index, entries: list[StoredEntry], plan: Plan, query: Query) -> list[EntryHit]:
    weights: dict[str, float] = {}
    for node, weight in flatten(query).items():
        for term in (term for leaf in leaves(node) for term in terms_of(leaf)):
            weights[term] = weights.get(term, 0.0) + weight
    strongest = sorted(weights, key=lambda term: -weights[term])[:_HIGHLIGHTED_TERMS]
    asked = [term for leaf in leaves(plan.plain) for term in terms_of(leaf)]
    highlighted = {term: weights[term] for term in (*strongest, *asked)}
    marks = find_marks([text for e in entries for text in (e.title, e.text)], highlighted, index.analyzer)
    return [
        EntryHit(
            entry.id,
            entry.title,
            entry.link,
            None if entry.date is None else f"{np.datetime64(entry.date, 's')}+00:00",
            *cut_snippet(entry.text, in_text),
            [(start, end) for start, end, _ in in_title],
        )
        for entry, in_title, in_text in zip(entries, marks[::2], marks[1::2], strict=True)
    ]
