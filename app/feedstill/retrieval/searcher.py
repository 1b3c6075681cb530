"""The Python API for retrieval."""

from bisect import bisect_left
from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache, partial
from itertools import batched, chain
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from msgspec.structs import replace

from feedstill.index.reader import Index
from feedstill.model.query import Query, Term
from feedstill.model.query_syntax import format_query, parse_query
from feedstill.model.results import Expansions, Results
from feedstill.model.run import Ranking, Run, Topic
from feedstill.model.settings import Count, checked
from feedstill.model.system import Feedback, Fusion, Scoring, System
from feedstill.retrieval.candidates import prunes
from feedstill.retrieval.evidence import describe
from feedstill.retrieval.features import FeatureScores
from feedstill.retrieval.fusion import collect_votes, fuse
from feedstill.retrieval.pipeline import Pipeline, Plan, compares_all_feeds, weighted_leaves
from feedstill.retrieval.systems import SystemArg, load_system
from feedstill.semantic.store import vectors_version
from feedstill.support.errors import FeedstillError, PathArg
from feedstill.support.progress import show_progress
from feedstill.support.workers import core_count, start_threads, start_workers

if TYPE_CHECKING:
    from feedstill.wiki.index import WikiIndex

_TOPICS_PER_TASK = 8
_TOPICS_PER_PROCESS = 200
_LIKENESS = System("similar", scoring=Scoring(mu=1000.0), feedback=Feedback(terms=40, selection="divergence"))


class Searcher:
    """Searches one snapshot of an index. Safe to share between threads.

    A `query` is plain text or a tree from `parse`. A `system` is a preset's name, a TOML file or a `System`.
    """

    def __init__(self, index: Index | PathArg, wiki: WikiIndex | PathArg | None = None) -> None:
        self.index = index if isinstance(index, Index) else Index(index, lucene=True)
        self.wiki = None if wiki is None else _open_wiki(wiki)
        self._pipeline = Pipeline(self.index, self.wiki)
        self._versions = (
            self.index.manifest.build,
            self.wiki and self.wiki.manifest.fingerprint,
            vectors_version(self.index.path),
        )

    def __reduce__(self) -> tuple[object, ...]:
        """A worker opens the same files."""
        return _reopen, (self.index.path.absolute(), self.wiki and self.wiki.path.absolute(), self._versions)

    def parse(self, text: str) -> Query:
        """Reads a query in Indri's syntax."""
        return parse_query(text, self.index.analyzer.analyze)

    def check(self, system: SystemArg) -> System:
        """Loads the system, and raises if it needs something that this searcher lacks."""
        system = load_system(system)
        for member in system.fusion.members if system.fusion else ():
            self.check(member.system)
        if system.weights.wiki and self.wiki is None:
            raise FeedstillError(
                f"the system {system.name} needs a Wikipedia index: build one with "
                "`feedstill index-wiki DUMP --index indexes/wiki`, then add `--wiki indexes/wiki`"
            )
        if system.aggregation and compares_all_feeds(system):
            raise FeedstillError(
                f"the system {system.name} scores entries, by [aggregation], while recurrence, semantic, "
                "standardise and [peers] score whole feeds; make each a member of a [fusion]"
            )
        if system.weights.semantic:
            _ = self._pipeline.vectors
        return system

    def search(
        self,
        query: str | Query,
        system: SystemArg = "default",
        hits: int = 10,
        *,
        without: Collection[str] = (),
        entries: int = 3,
    ) -> Results:
        """The best feeds, each with its best `entries`. `without` strikes terms out of the expansions."""
        system, text = self.check(system), query if isinstance(query, str) else format_query(query)
        plan = self._pipeline.plan(query, _leading(system), without)
        if not plan.has_words:
            return Results(
                text, system.name, [], notice="The query has no searchable words, only stopwords or signs."
            )
        if system.fusion is None:
            return self._results(text, plan, hits, entries)
        rankings = self._rank_members(query, system, system.fusion, hits, without)
        ranking = _fuse(rankings, system.fusion).top(hits)
        feeds = np.array([self.index.feed_number(id) for id in ranking.ids], np.int64)
        shares = _member_shares(rankings, system.fusion, ranking.ids)
        found = describe(self.index, plan, feeds, ranking.scores, shares, entries)
        return Results(text, system.name, found, _expansions(plan), None if found else _NO_MATCH)

    def similar(self, feed_id: str, hits: int = 10, *, entries: int = 3) -> Results:
        """The feeds most like this one, by the terms that set it apart from the collection."""
        feed = self.index.feed_number(feed_id)
        terms = self._pipeline.feedback.from_feeds(np.array([feed]), np.zeros(1), _LIKENESS.feedback)
        if not terms:
            return Results(feed_id, _LIKENESS.name, [], notice="The feed has no text to compare.")
        query = weighted_leaves([(Term(term), weight) for term, weight in terms])
        return self._results(feed_id, Plan(_LIKENESS, query, {"feed": query}, terms), hits, entries, feed)

    def rank(self, query: str | Query, system: SystemArg = "default", hits: int = 1000) -> Ranking:
        """Just the ids and scores."""
        return self._rank(query, self.check(system), hits)

    def run(
        self,
        topics: Iterable[Topic],
        system: SystemArg = "default",
        hits: int = 1000,
        fields: Sequence[str] = ("title",),
        threads: int | None = None,
        *,
        cluster: str | None = None,
        progress: bool = False,
    ) -> Run:
        """Ranks feeds for each topic. The run does not depend on `threads` or `cluster`."""
        system, topics = self.check(system), list(topics)
        texts = [topic.text(fields) for topic in topics]
        if topics and not any(texts):
            raise FeedstillError(f"no topic has a {' or '.join(fields)}; choose another part with --fields")
        rank_all = partial(_rank_all, self, system, hits)
        count = 1 if len(topics) <= _TOPICS_PER_TASK else threads or core_count()
        if cluster is not None or count == 1:
            starting = start_workers(1, cluster)
        else:
            # In a large index most of the work is Lucene's and Numba's, which release the GIL.
            own_threads = 2 if prunes(system.depth, self.index) else 1
            processes = min(count - own_threads, len(topics) // _TOPICS_PER_PROCESS)
            starting = start_threads(count, processes, partial(rank_all, texts[:4]))
        with starting as workers:
            batches = workers.map(rank_all, batched(texts, _TOPICS_PER_TASK, strict=False))
            ranked = show_progress(
                chain.from_iterable(batches), "Ranking", total=len(texts), enabled=progress
            )
            return Run(system.name, dict(zip((topic.id for topic in topics), ranked, strict=True)))

    def expand(self, query: str | Query, system: SystemArg = "cmu-feed") -> Expansions:
        """The feedback terms and, given a Wikipedia index, the anchors, by the system's settings."""
        system = _leading(self.check(system))
        both = replace(system, weights=replace(system.weights, rm=1.0, wiki=1.0))
        return _expansions(self._pipeline.plan(query, both))

    def explain(
        self, query: str | Query, system: SystemArg = "default", *, without: Collection[str] = ()
    ) -> str:
        """The expanded query in Indri's syntax; for a fusion, a line for each member."""
        system = self.check(system)
        if system.fusion is not None:
            return "\n".join(
                self.explain(query, member.system, without=without) for member in system.fusion.members
            )
        return format_query(self._pipeline.plan(query, system, without).query, self.index.analyzer.analyze)

    def features(self, query: str | Query, system: SystemArg) -> FeatureScores:
        """Scores each feature that the system weights, once, for ranking under many weights."""
        return self._pipeline.score(self._pipeline.plan(query, self.check(system)), 1)

    def _rank(self, query: str | Query, system: System, hits: int, without: Collection[str] = ()) -> Ranking:
        hits = checked("hits", hits, Count)
        if (fusion := system.fusion) is None:
            return self._pipeline.score(self._pipeline.plan(query, system, without), hits).rank(
                system.weights, hits
            )
        return _fuse(self._rank_members(query, system, fusion, hits, without), fusion).top(hits)

    def _rank_members(
        self, query: str | Query, system: System, fusion: Fusion, hits: int, without: Collection[str]
    ) -> list[Ranking]:
        """To a fixed depth, so that asking for fewer hits does not change how scores are normalised."""
        return [self._rank(query, each.system, max(hits, system.depth), without) for each in fusion.members]

    def _results(self, text: str, plan: Plan, hits: int, entries: int, leave_out: int = -1) -> Results:
        features = self._pipeline.score(plan, hits)
        feeds, scores = features.top(plan.system.weights, hits + 1)
        feeds, scores = feeds[feeds != leave_out][:hits], scores[feeds != leave_out][:hits]
        shares = list(map(features.shares, feeds.tolist(), scores.tolist(), strict=True))
        found = describe(self.index, plan, feeds, scores, shares, entries)
        notice = _NO_MATCH if not found else None if features.any_word_matches else _BY_MEANING
        return Results(text, plan.system.name, found, _expansions(plan), notice)


_NO_MATCH = "No feed has any of these words."
_BY_MEANING = "No feed has any of these words; these are the nearest in meaning."


def _fuse(rankings: Sequence[Ranking], fusion: Fusion) -> Ranking:
    weights = [member.weight for member in fusion.members]
    return fuse(
        rankings, weights, method=fusion.method, normalisation=fusion.normalisation, rrf_k=fusion.rrf_k
    )


def _member_shares(rankings: Sequence[Ranking], fusion: Fusion, ids: Sequence[str]) -> list[dict[str, float]]:
    votes = collect_votes(rankings, fusion.method, fusion.normalisation, fusion.rrf_k)
    weights = np.array([member.weight for member in fusion.members])
    parts = weights[:, None] * votes.values
    if fusion.method == "combmnz":
        parts *= votes.listed[weights > 0].sum(axis=0)
    return [dict(zip(fusion.names, parts[:, bisect_left(votes.ids, id)].tolist(), strict=True)) for id in ids]


def _leading(system: System) -> System:
    """The member of a fusion whose expansions and evidence are shown."""
    return system if system.fusion is None else _leading(system.fusion.members[0].system)


def _expansions(plan: Plan) -> Expansions:
    def shares(terms: list[tuple[str, float]]) -> list[tuple[str, float]]:
        total = sum(weight for _, weight in terms)
        return [(term, weight / total) for term, weight in terms]

    return Expansions(shares(plan.rm), shares(plan.wiki))


def _rank_all(searcher: Searcher, system: System, hits: int, texts: Sequence[str]) -> list[Ranking]:
    return [searcher.rank(text, system, hits) for text in texts]


def _open_wiki(wiki: WikiIndex | PathArg) -> WikiIndex:
    from feedstill.wiki.index import WikiIndex

    return wiki if isinstance(wiki, WikiIndex) else WikiIndex(wiki)


@lru_cache(maxsize=2)
def _reopen(path: Path, wiki: Path | None, versions: tuple[str | None, ...]) -> Searcher:
    searcher = Searcher(path, wiki)
    if searcher._versions != versions:
        raise FeedstillError(f"the index {path}, or its wiki, was updated during the run; run again")
    return searcher
