"""The Python API for retrieval."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from datetime import date
from functools import cached_property, lru_cache, partial
from itertools import batched, chain
from pathlib import Path
from typing import Annotated

import numpy as np
from msgspec import Meta

from feedstill.formats.experiments.runs import RunArg, as_run
from feedstill.formats.experiments.topic_ids import match_topics
from feedstill.formats.experiments.topics import TopicsArg, as_topics
from feedstill.formats.rows import one_column
from feedstill.index.reader import Index
from feedstill.model.operators import parse_operators
from feedstill.model.query import Query
from feedstill.model.query_syntax import format_query, parse_query
from feedstill.model.results import EntryResults, Expansions, Hit, Results
from feedstill.model.run import Ranking, Run
from feedstill.model.settings import Count, SettingError, checked
from feedstill.model.system import System
from feedstill.retrieval.aggregation import OwnAggregation
from feedstill.retrieval.combination import FeatureScores
from feedstill.retrieval.entry_search import search_entries
from feedstill.retrieval.evidence import describe
from feedstill.retrieval.features import OwnFeature
from feedstill.retrieval.likeness import similar_feeds
from feedstill.retrieval.operators import NO_WORDS, operators_notice, passing_extents
from feedstill.retrieval.pipeline import Pipeline, leading
from feedstill.retrieval.plan import Plan, Ranked, Request, WeightedTerms
from feedstill.retrieval.suggestions import Speller, Spelling
from feedstill.retrieval.systems import SystemArg, load_system
from feedstill.semantic.store import vectors_version
from feedstill.support.arrays import Ints
from feedstill.support.errors import FeedstillError, PathArg
from feedstill.support.progress import show_progress
from feedstill.support.workers import core_count, start_threads, start_workers
from feedstill.wiki.index import WikiIndex

type _Own = tuple[tuple[str, Callable[..., object]], ...]

_Natural = Annotated[int, Meta(ge=0, le=1_000_000_000)]
_INDRI_OPERATOR = re.compile(r"\s*#\w+(?:\[[^]]*\])?\(")
_TOPICS_PER_TASK = 16
_TOPICS_PER_PROCESS = 200
# Lucene and the compiled loops release the GIL for about half of the time.
_THREADS_PER_PROCESS = 2


class Searcher:
    """Searches one snapshot of an index. Safe to share between threads.

    A `query` is text or a tree from `parse`. A `system` is a preset's name, a TOML file or a `System`.
    `features` and `aggregations` are your own functions, by the names that systems give them.
    """

    def __init__(
        self,
        index: Index | PathArg,
        wiki: WikiIndex | PathArg | None = None,
        *,
        features: Mapping[str, OwnFeature] | None = None,
        aggregations: Mapping[str, OwnAggregation] | None = None,
    ) -> None:
        self.index = index if isinstance(index, Index) else Index(index, lucene=True)
        self.wiki = wiki if isinstance(wiki, WikiIndex | None) else WikiIndex(wiki)
        self._features, self._aggregations = dict(features or {}), dict(aggregations or {})
        System(custom=dict.fromkeys(self._features, 0.0))  # refuses the name of a built-in feature
        self._pipeline = Pipeline(self.index, self.wiki, self._features, self._aggregations)
        self._speller = Speller(self.index)
        self._versions = (
            self.index.manifest.build,
            self.wiki and self.wiki.manifest.fingerprint,
            vectors_version(self.index.path),
        )

    def __reduce__(self) -> tuple[object, ...]:
        """A worker opens the same files."""
        paths = self.index.path.absolute(), self.wiki and self.wiki.path.absolute()
        own = tuple(self._features.items()), tuple(self._aggregations.items())
        return _reopen, (*paths, self._versions, *own)

    def parse(self, text: str) -> Query:
        """Reads a query in Indri's syntax."""
        return parse_query(text, self.index.analyzer.analyze)

    def topic_query(self, text: str, indri: bool = False) -> str | Query:
        """A topic's text as `run` reads it: plain, unless it starts with one of Indri's operators."""
        return self.parse(text) if (indri and text) or _INDRI_OPERATOR.match(text) else text

    @property
    def feature_names(self) -> tuple[str, ...]:
        """Those of your own features."""
        return tuple(self._features)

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
        for name in system.custom.keys() - self._features.keys():
            raise SettingError(
                name, f"there is no such feature; pass Searcher features={{{name!r}: function}}"
            )
        if (own := system.aggregation and system.aggregation.custom) and own not in self._aggregations:
            raise SettingError("aggregation.custom", f"pass Searcher aggregations={{{own!r}: function}}")
        if system.weights.semantic:
            _ = self._pipeline.shared.vectors
        return system

    def search(
        self,
        query: str | Query,
        system: SystemArg = "default",
        hits: int = 10,
        *,
        without: Collection[str] = (),
        entries: int = 3,
        feeds: Collection[str] | None = None,
        skip: int = 0,
    ) -> Results:
        """The best feeds after the first `skip`, each with its best `entries`.

        `without` strikes terms out of the expansions, and `feeds` limits the search to those ids.
        """
        system, text = self.check(system), query if isinstance(query, str) else format_query(query)
        ranked = self._pipeline.explain(self._request(query, without, feeds), system, *_page(hits, skip))
        found = describe(self.index, ranked, checked("entries", entries, _Natural))
        spelling = self._speller.check(query) if isinstance(query, str) else Spelling()
        notice = " ".join(filter(None, [_why_not(self.index, query, ranked), spelling.notice])) or None
        return Results(text, system.name, found, self._expansions(ranked.plan), notice, spelling.suggestion)

    def entries(
        self,
        query: str,
        hits: int = 10,
        *,
        offset: int = 0,
        since: str | date | None = None,
        until: str | date | None = None,
        feeds: Collection[str] | None = None,
        newest: bool = False,
    ) -> EntryResults:
        """The best or `newest` entries after the first `offset`, with the copies of an article as one."""
        return search_entries(
            self.index, query, hits, offset=offset, since=since, until=until, feeds=feeds, newest=newest
        )

    def describe(
        self,
        query: str | Query,
        feed_ids: Collection[str],
        system: SystemArg = "default",
        *,
        without: Collection[str] = (),
        entries: int = 3,
    ) -> list[Hit]:
        """These feeds as `search` would show them, whether it finds them or not, but scored on their own."""
        request = replace(self._request(query, without, feed_ids), keep_all=True)
        ranked = self._pipeline.explain(request, self.check(system), max(1, len(feed_ids)), 0)
        return describe(self.index, ranked, checked("entries", entries, _Natural))

    def similar(
        self,
        feed_id: str,
        hits: int = 10,
        *,
        entries: int = 3,
        feeds: Collection[str] | None = None,
        skip: int = 0,
    ) -> Results:
        """The feeds most like this one, by the terms that set each apart from the collection."""
        shared, feed = self._pipeline.shared, self.index.feed_number(feed_id)
        ranked = similar_feeds(shared, feed, self._numbers(feeds), *_page(hits, skip))
        found = describe(self.index, ranked, checked("entries", entries, _Natural))
        notice = None if ranked.plan.added["rm"] else "The feed has no text to compare."
        return Results(feed_id, "similar", found, self._expansions(ranked.plan), notice)

    def rank(
        self,
        query: str | Query,
        system: SystemArg = "default",
        hits: int = 1000,
        *,
        feeds: Collection[str] | None = None,
    ) -> Ranking:
        """Just the ids and scores of `search`."""
        request = self._request(query, (), feeds)
        return self._pipeline.rank(request, self.check(system), checked("hits", hits, Count))

    def rescore(self, query: str | Query, ids: Collection[str], system: SystemArg = "default") -> Ranking:
        """Ranks each of these feeds, and no others. The query is a topic's text, which has no operators."""
        known = (id if self.index.find_feed(id) is not None else self._as_in_runs.get(id, id) for id in ids)
        numbers = np.unique(np.array(list(map(self.index.feed_number, known)), np.int64))
        request = Request(query, feeds=numbers, keep_all=True)
        return self._pipeline.rank(request, self.check(system), max(1, len(numbers)))

    def run(
        self,
        topics: TopicsArg,
        system: SystemArg = "default",
        hits: int = 1000,
        fields: Sequence[str] = ("title",),
        threads: int | None = None,
        *,
        indri: bool = False,
        cluster: str | None = None,
        progress: bool = False,
    ) -> Run:
        """Ranks feeds for each topic. The run does not depend on `threads` or `cluster`."""
        system, queries = self.check(system), self._queries(topics, fields, indri)
        work = partial(_rank_all, self, system, checked("hits", hits, Count))
        rankings = _share_out(work, list(queries.values()), threads, cluster, progress)
        return Run(system.name, dict(zip(queries, rankings, strict=True)))

    def rerank(
        self,
        run: RunArg,
        topics: TopicsArg,
        system: SystemArg = "default",
        fields: Sequence[str] = ("title",),
        threads: int | None = None,
        *,
        indri: bool = False,
        progress: bool = False,
    ) -> Run:
        """Scores the run's documents for each of its topics, and no others."""
        run = as_run(run)
        system, queries = self.check(system), self._queries(topics, fields, indri)
        spellings = match_topics(run.rankings, queries)
        if unknown := [id for id in run.rankings if spellings.get(id, id) not in queries]:
            raise FeedstillError(f"{len(unknown)} of the run's topics, such as {unknown[0]!r}, have no query")
        tasks = [(queries[spellings.get(id, id)], ranking.ids) for id, ranking in run.rankings.items()]
        rankings = _share_out(partial(_rescore_all, self, system), tasks, threads, None, progress)
        return Run(system.name, dict(zip(run.rankings, rankings, strict=True)))

    def expand(self, query: str | Query, system: SystemArg = "cmu-feed") -> Expansions:
        """The feedback terms and, given a Wikipedia index, the anchors, by the system's settings."""
        both = leading(self.check(system)).with_weights({"rm": 1.0, "wiki": 1.0})
        return self._expansions(self._pipeline.expand(self._request(query), both))

    def explain(
        self, query: str | Query, system: SystemArg = "default", *, without: Collection[str] = ()
    ) -> str:
        """The expanded query in Indri's syntax; for a fusion, a line for each member."""
        system = self.check(system)
        if system.fusion is not None:
            return "\n".join(
                self.explain(query, each.system, without=without) for each in system.fusion.members
            )
        plan = self._pipeline.expand(self._request(query, without), system)
        return format_query(plan.query, self.index.analyzer.analyze)

    def features(self, query: str | Query, system: SystemArg) -> FeatureScores:
        """Scores each feature that the system weights, once, for ranking a topic under many weights."""
        system = self.check(system)
        return self._pipeline.score(self._pipeline.expand(Request(query), system), system.depth)

    def _request(
        self, query: str | Query, without: Collection[str] = (), feeds: Collection[str] | None = None
    ) -> Request:
        struck = {*without, *(term for word in without for term in self.index.analyzer.analyze(word) if term)}
        if not isinstance(query, str):
            return Request(query, struck, None, self._numbers(feeds))
        parsed = parse_operators(query)
        struck.update(
            term for text in parsed.excluded for term in filter(None, self.index.analyzer.analyze(text))
        )
        return Request(parsed.text, struck, passing_extents(self.index, parsed), self._numbers(feeds))

    def _expansions(self, plan: Plan) -> Expansions:
        def shares(terms: WeightedTerms, words: list[str]) -> WeightedTerms:
            total = sum(weight for _, weight in terms)
            return [(word, weight / total) for word, (_, weight) in zip(words, terms, strict=True)]

        rm, wiki = plan.added.get("rm", []), plan.added.get("wiki", [])
        spelt = self._speller.words([term for term, _ in rm])
        return Expansions(shares(rm, spelt), shares(wiki, [text for text, _ in wiki]))

    @cached_property
    def _as_in_runs(self) -> dict[str, str]:
        """Each id by its spelling in a run file, which has no spaces."""
        return {one_column(id): id for id in self.index.feed_ids}

    def _numbers(self, ids: Collection[str] | None) -> Ints | None:
        """Ids that the index lacks are left out."""
        if ids is None:
            return None
        return np.unique(np.array([n for n in map(self.index.find_feed, ids) if n is not None], np.int64))

    def _queries(self, topics: TopicsArg, fields: Sequence[str], indri: bool) -> dict[str, str | Query]:
        texts = {topic.id: topic.text(fields) for topic in as_topics(topics)}
        if texts and not any(texts.values()):
            raise FeedstillError(f"no topic has a {' or '.join(fields)}; choose another part with --fields")
        queries: dict[str, str | Query] = {}
        for id, text in texts.items():
            try:
                queries[id] = self.topic_query(text, indri)
            except FeedstillError as error:
                raise FeedstillError(f"topic {id}: {error}") from None
        return queries


def _why_not(index: Index, query: str | Query, ranked: Ranked) -> str | None:
    """Why there are no hits, or why they lack the query's words."""
    request = ranked.plan.request
    if isinstance(query, str) and not len(ranked.feeds) and (notice := operators_notice(index, query)):
        return notice
    if not ranked.plan.has_words:
        return NO_WORDS
    if len(ranked.feeds) or ranked.skip:
        return (
            None
            if ranked.any_word_matches
            else "No feed has any of these words; these are the nearest in meaning."
        )
    return f"No feed {'' if request.feeds is None else 'of these '}has any of these words."


def _page(hits: int, skip: int) -> tuple[int, int]:
    return checked("hits", hits, Count), checked("skip", skip, _Natural)


def _share_out[T](
    work: Callable[[Sequence[T]], list[Ranking]],
    tasks: Sequence[T],
    threads: int | None,
    cluster: str | None,
    progress: bool,
) -> list[Ranking]:
    count = core_count() if threads is None else checked("threads", threads, Count)
    if cluster is not None or count == 1 or len(tasks) <= _TOPICS_PER_TASK:
        starting = start_workers(1, cluster)
    else:
        processes = min(count - _THREADS_PER_PROCESS, len(tasks) // _TOPICS_PER_PROCESS)
        starting = start_threads(count, processes, partial(work, tasks[:4]))
    with starting as workers:
        batches = workers.map(work, batched(tasks, _TOPICS_PER_TASK, strict=False))
        return list(
            show_progress(chain.from_iterable(batches), "Ranking", total=len(tasks), enabled=progress)
        )


def _rank_all(searcher: Searcher, system: System, hits: int, queries: Sequence[str | Query]) -> list[Ranking]:
    return searcher._pipeline.rank_all(queries, system, hits)


def _rescore_all(
    searcher: Searcher, system: System, tasks: Sequence[tuple[str | Query, Sequence[str]]]
) -> list[Ranking]:
    return [searcher.rescore(query, ids, system) for query, ids in tasks]


@lru_cache(maxsize=2)
def _reopen(
    path: Path, wiki: Path | None, versions: tuple[str | None, ...], features: _Own, aggregations: _Own
) -> Searcher:
    searcher = Searcher(path, wiki, features=dict(features), aggregations=dict(aggregations))  # type: ignore[arg-type]
    if searcher._versions != versions:
        raise FeedstillError(f"the index {path}, or its wiki, was updated during the run; run again")
    return searcher
