"""The one retrieval pipeline: expand, first stage, features, aggregate, peers, fuse."""

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from typing import TYPE_CHECKING

import numpy as np

from feedstill.analysis.analyzer import Reading
from feedstill.analysis.function_words import function_words
from feedstill.index.reader import Index
from feedstill.model.query import Field, Leaf, Query, Term, leaves, phrase
from feedstill.model.run import Ranking
from feedstill.model.system import Fusion, System
from feedstill.retrieval.aggregation import AGGREGATIONS, OwnAggregation, own_aggregator
from feedstill.retrieval.candidates import Shared
from feedstill.retrieval.combination import FeatureScores
from feedstill.retrieval.dependence import dependence_model
from feedstill.retrieval.features import FEATURES, OwnFeature, own_feature
from feedstill.retrieval.first_stage import find_candidates
from feedstill.retrieval.fusion import collect_votes, fuse
from feedstill.retrieval.leaders import Leaders
from feedstill.retrieval.operators import read_queries
from feedstill.retrieval.plan import Plan, Ranked, Request, WeightedTerms, weighted_leaves
from feedstill.retrieval.scoring import Scores, score
from feedstill.retrieval.selection import standardised
from feedstill.retrieval.similarity import is_additive

if TYPE_CHECKING:
    from feedstill.wiki.index import WikiIndex

_FIELDS: dict[str, Field | None] = {"feed": None, "title": "header", "entry": "entry"}


class Pipeline:
    def __init__(
        self,
        index: Index,
        wiki: WikiIndex | None,
        features: Mapping[str, OwnFeature],
        aggregations: Mapping[str, OwnAggregation],
    ) -> None:
        self.index, self.wiki, self.shared = index, wiki, Shared(index)
        self._features = {name: own_feature(name, each) for name, each in features.items()} | dict(FEATURES)
        self._own_aggregators = {name: own_aggregator(each) for name, each in aggregations.items()}

    def rank(self, request: Request, system: System, hits: int) -> Ranking:
        if system.fusion is None:
            return self.score(self.expand(request, system), max(system.depth, hits)).rank(hits)
        return self._fuse(request, system, system.fusion, hits)[0].top(hits)

    def rank_all(self, queries: Sequence[str | Query], system: System, hits: int) -> list[Ranking]:
        texts = [query for query in queries if isinstance(query, str)]
        readings: dict[object, Reading] = dict(zip(texts, read_queries(self.index, texts), strict=True))
        return [self.rank(Request(each, reading=readings.get(each)), system, hits) for each in queries]

    def explain(self, request: Request, system: System, hits: int, skip: int) -> Ranked:
        """The same ranking, after the first `skip`, with the reasons for each score."""
        plan = self.expand(request, leading(system))
        if system.fusion is None:
            return self.score(plan, max(system.depth, skip + hits)).explain(hits, skip)
        ranking, members = self._fuse(request, system, system.fusion, skip + hits)
        ids, scores = ranking.ids[skip : skip + hits], ranking.scores[skip : skip + hits]
        feeds = np.array([self.index.feed_number(id) for id in ids], np.int64)
        return Ranked(plan, feeds, scores, _member_shares(members, system.fusion, ids), skip)

    def expand(self, request: Request, system: System) -> Plan:
        query, weights = request.query, system.weights
        asked = [name for name in _FIELDS if getattr(weights, name)]
        if isinstance(query, str):
            reading = request.reading or read_queries(self.index, [query])[0]
            joined = [term for _, _, term in reading.compounds]
            minor = function_words(self.index.analyzer) if system.dependence.function_words < 1 else ()
            model = partial(dependence_model, reading.words, system.dependence, joined=joined, minor=minor)
            plain = model()
            trees = {name: model(_FIELDS[name]) if _FIELDS[name] else plain for name in asked}
        else:
            plain, trees, reading = query, dict.fromkeys(asked, query), None
        plan = Plan(request, system, plain, trees, reading=reading)
        if not plan.has_words:
            return replace(plan, trees={})

        found: dict[str, list[tuple[str, Leaf, float]]] = {}
        leaders = self._leaders(plan, system.feedback.documents) if weights.rm or weights.leader else None
        if leaders and weights.rm:
            terms = self.shared.feedback.from_feeds(leaders, system.feedback)
            found["rm"] = [(term, Term(term), weight) for term, weight in terms]
        if weights.wiki:
            found["wiki"] = self._anchors(plan)
        # Where scores add up, each query word weighs 1, so an expansion is given the same total.
        total = sum(isinstance(leaf, Term) for leaf in leaves(plain)) if is_additive(system.scoring) else 1
        added: dict[str, WeightedTerms] = {}
        for name, candidates in found.items():
            if kept := [each for each in candidates if each[0] not in request.without]:
                added[name] = [(text, weight) for text, _, weight in kept]
                trees[name] = weighted_leaves([(leaf, weight) for _, leaf, weight in kept], total)
        return Plan(request, system, plain, trees, added, reading, leaders)

    def score(self, plan: Plan, depth: int) -> FeatureScores:
        system, weights = plan.system, plan.system.named_weights
        candidates = find_candidates(self.shared, plan, depth)
        others = {
            name: feature(candidates)
            for name, feature in self._features.items()
            if weights.get(name) and plan.has_words
        }
        entries = None
        if system.aggregation is None or candidates.entries is None:
            trees = list(plan.trees.values())
            scores = score(self.index, trees, candidates.scope, system.scoring, plan.request.passing)
        else:
            custom, method = system.aggregation.custom, system.aggregation.method
            aggregator = AGGREGATIONS[method] if custom is None else self._own_aggregators[custom]
            scores, groups = aggregator.score(candidates, candidates.entries)
            entries, owners = (groups, aggregator), groups.owners
            # A feed's own features are shared by its entries.
            others = {
                name: Scores(s.values[owners], s.matched[owners], s.background) for name, s in others.items()
            }
        by_feature = dict(zip(plan.trees, scores, strict=True)) | others
        if system.standardise:
            by_feature = {
                name: Scores(standardised(s.values, s.background), s.matched)
                for name, s in by_feature.items()
            }
        return FeatureScores(candidates, by_feature, entries)

    def _fuse(
        self, request: Request, system: System, fusion: Fusion, hits: int
    ) -> tuple[Ranking, list[Ranking]]:
        # To a fixed depth, so that asking for fewer hits does not change how scores are normalised.
        members = [self.rank(request, each.system, max(hits, system.depth)) for each in fusion.members]
        weights = [each.weight for each in fusion.members]
        method, normalisation = fusion.method, fusion.normalisation
        return fuse(members, weights, method=method, normalisation=normalisation, rrf_k=fusion.rrf_k), members

    def _leaders(self, plan: Plan, count: int) -> Leaders:
        system, request = plan.system, Request(plan.request.query, passing=plan.request.passing)
        words_only = Plan(request, _words_only(system), plan.plain, {"feed": plan.plain})
        scored = self.score(words_only, max(system.feedback.depth, count))
        places, scores = scored.top(count)
        order = np.argsort(places)
        return Leaders(self.index, plan, scored.candidates.feeds[places[order]], scores[order])

    def _anchors(self, plan: Plan) -> list[tuple[str, Leaf, float]]:
        if self.wiki is None or not isinstance(text := plan.request.query, str):
            return []
        from feedstill.retrieval.wikipedia import expand_with_wikipedia

        anchors = expand_with_wikipedia(
            self.wiki, text, plan.system.wikipedia, self.index, lambda count: self._leaders(plan, count).feeds
        )
        return [(each.text, leaf, each.weight) for each in anchors if (leaf := phrase(each.words, "any"))]


def leading(system: System) -> System:
    """The member of a fusion whose expansions and evidence are shown."""
    return system if system.fusion is None else leading(system.fusion.members[0].system)


def _member_shares(rankings: Sequence[Ranking], fusion: Fusion, ids: Sequence[str]) -> list[dict[str, float]]:
    votes = collect_votes(rankings, fusion.method, fusion.normalisation, fusion.rrf_k)
    weights = np.array([member.weight for member in fusion.members])
    parts = weights[:, None] * votes.values
    if fusion.method == "combmnz":
        parts *= votes.listed[weights > 0].sum(axis=0)
    return [dict(zip(fusion.names, parts[:, bisect_left(votes.ids, id)].tolist(), strict=True)) for id in ids]


@lru_cache
def _words_only(system: System) -> System:
    return System(scoring=system.scoring, first_stage=system.first_stage)
