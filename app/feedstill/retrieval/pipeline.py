"""The one retrieval pipeline: expand the query, find candidates, score them exactly."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import TYPE_CHECKING

from feedstill.index.reader import Index
from feedstill.model.query import Combine, Leaf, Query, Term, Weighted, Words, leaves, phrase, terms_of
from feedstill.model.system import System, Weights
from feedstill.retrieval.aggregation import EntryGroups
from feedstill.retrieval.candidates import CHECKED_HITS, FirstStage, prunes
from feedstill.retrieval.dependence import dependence_model
from feedstill.retrieval.features import FeatureScores
from feedstill.retrieval.feedback import FeedbackEstimator, WeightedTerms
from feedstill.retrieval.peers import PeerGraphs
from feedstill.retrieval.recurrence import score_recurrence
from feedstill.retrieval.scoring import Scores, score
from feedstill.retrieval.selection import z_scores
from feedstill.retrieval.similarity import is_additive
from feedstill.retrieval.small_document import SmallDocuments
from feedstill.support.arrays import Floats, Ints
from feedstill.support.errors import FeedstillError

if TYPE_CHECKING:
    from feedstill.semantic.vectors import FeedVectors
    from feedstill.wiki.index import WikiIndex

MAX_QUERY_CHARACTERS = 100_000
# Finding a few feedback feeds takes far fewer candidates than a full ranking does.
_CANDIDATES_PER_FEEDBACK_FEED = 20
# From here on a feed is retrieved by its meaning, even if it has none of the words.
_RELATED_COSINE = 0.3


@dataclass(frozen=True)
class Plan:
    """A query after expansion: one tree for each feature that has anything to say."""

    system: System
    plain: Query
    """Before expansion, over the whole feed or entry."""
    features: Mapping[str, Query]
    rm: WeightedTerms = field(default_factory=list)
    wiki: WeightedTerms = field(default_factory=list)
    text: str = ""
    """What the semantic feature reads."""

    @property
    def has_words(self) -> bool:
        return next(leaves(self.plain), None) is not None

    @property
    def weighted(self) -> Query:
        weights = tuple(float(getattr(self.system.weights, name)) for name in self.features)
        return Weighted(weights, tuple(self.features.values()))

    @property
    def query(self) -> Query:
        """As Indri would be given it."""
        if self.system.aggregation is None:
            return self.weighted
        return Weighted((1.0,), (Combine((self.weighted,), per_entry=True),), "wsum")


class Pipeline:
    def __init__(self, index: Index, wiki: WikiIndex | None) -> None:
        self.index, self.wiki = index, wiki
        self.feedback = FeedbackEstimator(index)
        self._first_stage = FirstStage(index)
        self._graphs = PeerGraphs(index, self.feedback.profiles)
        self._all_entries = cache(
            lambda sampled: EntryGroups.of(index, index.counter.all_feeds.members, sampled)
        )

    @cached_property
    def vectors(self) -> FeedVectors:
        from feedstill.semantic.vectors import FeedVectors

        return FeedVectors(self.index)

    def plan(self, query: str | Query, system: System, without: Collection[str] = ()) -> Plan:
        """A tree takes the place of the text's features. `without` names expansion terms to leave out."""
        weights = system.weights
        if isinstance(query, str):
            words = self._analyze(query)
            plain = dependence_model(words, system.dependence)
            features = {
                "feed": plain,
                "title": dependence_model(words, system.dependence, "header"),
                "entry": dependence_model(words, system.dependence, "entry"),
            }
        else:
            plain = query
            features = dict.fromkeys(("feed", "title", "entry"), query)
        size = sum(isinstance(leaf, Term) for leaf in leaves(plain))
        if next(leaves(plain), None) is None:
            return Plan(system, plain, {})
        features = {name: tree for name, tree in features.items() if getattr(weights, name)}

        rm = self._relevance_model(plain, system) if weights.rm else []
        rm = [(term, weight) for term, weight in rm if term not in without]
        anchors = self._anchors(query, plain, system) if weights.wiki and isinstance(query, str) else []
        anchors = [anchor for anchor in anchors if anchor[0] not in without]
        # Where scores add up, each query word weighs 1, so an expansion is given the same total.
        total = float(size) if is_additive(system.scoring) else 1.0
        if rm:
            features["rm"] = weighted_leaves([(Term(term), weight) for term, weight in rm], total)
        if anchors:
            features["wiki"] = weighted_leaves([(leaf, weight) for _, leaf, weight in anchors], total)
        asked = query if isinstance(query, str) else " ".join(_distinct_terms(plain))
        return Plan(system, plain, features, rm, [(text, weight) for text, _, weight in anchors], asked)

    def score(self, plan: Plan, hits: int, checked: int = CHECKED_HITS) -> FeatureScores:
        """Scores Lucene's candidates, or all feeds if the best `checked` of those leave room for doubt."""
        system = plan.system
        if compares_all_feeds(system):
            return self._score_feeds(plan, self.index.counter.all_feeds.members)
        candidates = self._first_stage.candidates(plan.weighted, system.scoring, max(system.depth, hits))
        scores = self._score_feeds(plan, candidates.feeds)
        if candidates.complete or candidates.suffice(*scores.top(system.weights, checked), scores.neutral):
            return scores
        return self._score_feeds(plan, self.index.counter.all_feeds.members)

    def _score_feeds(self, plan: Plan, feeds: Ints) -> FeatureScores:
        index, system = self.index, plan.system
        everything = len(feeds) == len(index)
        if system.aggregation is None:
            groups, scope = (
                None,
                index.counter.all_feeds if everything else index.counter.scope("feed", feeds),
            )
        else:
            sampled = system.aggregation.sampled
            groups = self._all_entries(sampled) if everything else EntryGroups.of(index, feeds, sampled)
            scope = groups.scope
        trees = list(plan.features.values())
        if groups is not None and system.aggregation and system.aggregation.method == "small-document":
            model = SmallDocuments(index, [*trees, plan.plain], groups, system.aggregation)
            scores, groups = list(map(model.score, trees)), model.weigh_entries(plan.plain)
        else:
            scores = score(index, trees, scope, system.scoring)
        by_feature = dict(zip(plan.features, scores, strict=True))
        if system.weights.recurrence:
            by_feature["recurrence"] = score_recurrence(index, plan.plain, self._all_entries(False).scope)
        if system.weights.semantic and plan.has_words:
            cosines = self.vectors.cosines(plan.text)
            by_feature["semantic"] = Scores(cosines, cosines > _RELATED_COSINE)
        if system.standardise:
            by_feature = {name: Scores(z_scores(s.values), s.matched) for name, s in by_feature.items()}
        return FeatureScores(system, feeds, index.feed_ids, by_feature, groups, self._graphs)

    def _analyze(self, text: str) -> Words:
        if len(text) > MAX_QUERY_CHARACTERS:
            raise FeedstillError(f"the query is longer than {MAX_QUERY_CHARACTERS:,} characters")
        return self.index.analyzer.analyze(text)

    def _top_feeds(self, plain: Query, system: System, count: int) -> tuple[Ints, Floats]:
        depth = system.depth
        if prunes(depth, self.index):
            depth = min(depth, _CANDIDATES_PER_FEEDBACK_FEED * count)
        whole_feeds = System(depth=depth, weights=Weights(feed=1.0), scoring=system.scoring)
        return self.score(Plan(whole_feeds, plain, {"feed": plain}), count, count).top(
            whole_feeds.weights, count
        )

    def _relevance_model(self, plain: Query, system: System) -> WeightedTerms:
        return self.feedback.from_feeds(
            *self._top_feeds(plain, system, system.feedback.documents), system.feedback
        )

    def _anchors(self, text: str, plain: Query, system: System) -> list[tuple[str, Leaf, float]]:
        if self.wiki is None:
            return []
        from feedstill.retrieval.wikipedia import expand_with_wikipedia

        anchors = expand_with_wikipedia(
            self.wiki,
            text,
            system.wikipedia,
            self.index,
            lambda count: self._top_feeds(plain, system, count)[0],
        )
        return [
            (anchor.text, leaf, anchor.weight) for anchor in anchors if (leaf := phrase(anchor.words, "any"))
        ]


def compares_all_feeds(system: System) -> bool:
    """Whether the system uses evidence that Lucene cannot see, and so takes no candidates from it."""
    return bool(system.standardise or system.peers or system.weights.recurrence or system.weights.semantic)


def _distinct_terms(query: Query) -> list[str]:
    return list(dict.fromkeys(term for leaf in leaves(query) for term in terms_of(leaf)))


def weighted_leaves(pairs: list[tuple[Leaf, float]], total: float = 1.0) -> Query:
    scale = total / sum(weight for _, weight in pairs)
    return Weighted(tuple(weight * scale for _, weight in pairs), tuple(leaf for leaf, _ in pairs))
