"""Searches a Lucene index."""

import re
import sys
from collections.abc import Mapping
from functools import cache, lru_cache, partial
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np

from feedstill.java.jvm import JavaObject, bridge, java_class, java_path
from feedstill.model.system import Scoring
from feedstill.support.arrays import Ints
from feedstill.support.errors import DamagedIndexError

FIELD = "contents"
INVERSE_LENGTH = ("features", "inverse-length")
"""The field and the name of a feature that each feed has."""
_SATURATION, _PIVOT = 4.0, 5.5
"""Lucene has no feature that falls as a logarithm, but 4x / (x + 5.5) is close to ln(1 + x)."""
_SEARCH = "org.apache.lucene.search"
_QUERY_SYNTAX = re.compile(r"[^\w]|^(?=AND$|OR$|NOT$).")
_INVOKE = "([Ljava/lang/Object;)Ljava/lang/Object;"
_TOP_DOCS = "(Lorg/apache/lucene/search/Query;I)Lorg/apache/lucene/search/TopDocs;"
_COLLECT = "(Lorg/apache/lucene/search/Query;Lorg/apache/lucene/search/CollectorManager;)Ljava/lang/Object;"
_ADD = (
    "(Lorg/apache/lucene/search/Query;Lorg/apache/lucene/search/BooleanClause$Occur;)"
    "Lorg/apache/lucene/search/BooleanQuery$Builder;"
)
_HITS = "(Ljava/lang/Object;)[Lorg/apache/lucene/search/ScoreDoc;"
_PARTITION = "([Lorg/apache/lucene/search/ScoreDoc;Ljava/util/List;)[[I"


class Bag(NamedTuple):
    """A query of weighted terms."""

    weights: Mapping[str, float]
    scoring: Scoring
    length_charge: float = 0.0
    """If given, every document loses so many times ln(1 + length / mu), even one without any of the terms.

    A term then scores ln(1 + count / its mean count in a document), whatever the length.
    """


class LuceneIndex:
    """An open index. Safe to share between threads, whose calls of `best` run side by side.

    Ties go by the documents' order. If an update has `shuffled` them they go by id, at twice the cost.
    """

    def __init__(self, directory: Path, shuffled: bool = False) -> None:
        self._bridge = partial(bridge, f"cannot read {directory}", DamagedIndexError)
        self._searchers: dict[Scoring | None, JavaObject] = {}
        with self._bridge():
            self._reader = open_reader(directory)
            self._segments = self._reader.leaves()
            self._order = _by_score_and_id() if shuffled else None

    def __del__(self) -> None:
        # Java would keep the files mapped, and their disk space taken, after a newer index replaced them.
        if hasattr(self, "_reader") and not sys.is_finalizing():
            with self._bridge():
                self._reader.close()

    def best(self, bag: Bag, count: int) -> Ints:
        """The numbers, ascending, of the best documents."""
        if not bag.weights:
            return np.empty(0, np.int64)
        with self._bridge():
            search, searcher = (
                _search_for_numbers(),
                self._searcher(None if bag.length_charge else bag.scoring),
            )
            arguments = searcher, _query(bag), self._collectors(count)
        with self._bridge(exclusive=False):
            by_segment = search.invokeWithArguments(*arguments, self._segments, signature=_INVOKE)
        return np.fromiter(chain.from_iterable(by_segment), np.int64)

    def rank(self, query: str, scoring: Scoring, count: int) -> Ints:
        """Best first, which is slower. The query is in Lucene's classic syntax, and its words are terms."""
        if not query:
            return np.empty(0, np.int64)
        with self._bridge():
            top = self._searcher(scoring).search(_parser().parse(query), count, signature=_TOP_DOCS)
            return np.array([hit.doc for hit in top.scoreDocs], np.int64)

    def _searcher(self, scoring: Scoring | None) -> JavaObject:
        if scoring not in self._searchers:
            searcher = java_class(f"{_SEARCH}.IndexSearcher")(
                self._reader, signature="(Lorg/apache/lucene/index/IndexReader;)V"
            )
            searcher.setSimilarity(_similarity(scoring))
            self._searchers[scoring] = searcher
        return self._searchers[scoring]

    def _collectors(self, count: int) -> JavaObject:
        # Lucene sets aside room for all that are asked for, and need not count the hits beyond them.
        count = max(1, min(count, self._reader.maxDoc()))
        if self._order is None:
            return java_class(f"{_SEARCH}.TopScoreDocCollectorManager")(count, count, signature="(II)V")
        return java_class(f"{_SEARCH}.TopFieldCollectorManager")(
            self._order, count, count, signature="(Lorg/apache/lucene/search/Sort;II)V"
        )


def _query(bag: Bag) -> JavaObject:
    scale = 1 / (bag.length_charge or 1.0)
    terms = _parser().parse(
        " ".join(f"{escape(term)}^{scale * each:.9f}" for term, each in bag.weights.items())
    )
    if not bag.length_charge:
        return terms
    builder, optional = (java_class(f"{_SEARCH}.Boolean{name}") for name in ("Query$Builder", "Clause$Occur"))
    both = builder()
    for part in (terms, _shortness(bag.scoring.mu)):
        both.add(part, optional.SHOULD, signature=_ADD)
    return both.build()


@lru_cache
def _shortness(mu: float) -> JavaObject:
    feature = java_class("org.apache.lucene.document.FeatureField")
    return feature.newSaturationQuery(*INVERSE_LENGTH, _SATURATION, 1 / (_PIVOT * mu))


@cache
def _parser() -> JavaObject:
    java_class(f"{_SEARCH}.IndexSearcher").setMaxClauseCount(2**31 - 1)
    words = java_class("org.apache.lucene.analysis.core.WhitespaceAnalyzer")()
    return java_class("org.apache.lucene.queryparser.classic.QueryParser")(FIELD, words)


@cache
def _search_for_numbers() -> JavaObject:
    """`ReaderUtil.partitionByLeaf(searcher.search(query, collectors).scoreDocs, segments)`, as one call.

    So the hits cross the bridge as plain numbers, and not each as an object. Since it is the only handle
    that is ever invoked, threads can use it at once (see `bridge`).
    """
    from jnius import find_javaclass as named

    handles, types = (java_class(f"java.lang.invoke.{name}") for name in ("MethodHandles", "MethodType"))
    lookup, typed = handles.publicLookup(), types.fromMethodDescriptorString
    search = lookup.findVirtual(named(f"{_SEARCH}.IndexSearcher"), "search", typed(_COLLECT, None))
    hits = lookup.findGetter(named(f"{_SEARCH}.TopDocs"), "scoreDocs", named(f"[L{_SEARCH}.ScoreDoc;"))
    numbers = lookup.findStatic(
        named("org.apache.lucene.index.ReaderUtil"), "partitionByLeaf", typed(_PARTITION, None)
    )
    found = handles.filterReturnValue(search, hits.asType(typed(_HITS, None)))
    return handles.collectArguments(numbers, 0, found)


def _by_score_and_id() -> JavaObject:
    field, kinds = (java_class(f"{_SEARCH}.SortField{name}") for name in ("", "$Type"))
    return java_class(f"{_SEARCH}.Sort")(field.FIELD_SCORE, field("id", kinds.STRING_VAL))


def escape(term: str) -> str:
    """A term as Lucene's classic query syntax spells it."""
    return _QUERY_SYNTAX.sub(r"\\\g<0>", term)


def _similarity(scoring: Scoring | None) -> JavaObject:
    """Without `scoring`, the one that ignores lengths."""
    package = f"{_SEARCH}.similarities"
    if scoring is None:
        parts = ("DistributionLL", "LambdaTTF", "Normalization$NoNormalization")
        return java_class(f"{package}.IBSimilarity")(*(java_class(f"{package}.{part}")() for part in parts))
    if scoring.similarity.endswith("bm25"):
        return java_class(f"{package}.BM25Similarity")(scoring.k1, scoring.b, signature="(FF)V")
    return java_class(f"{package}.LMDirichletSimilarity")(scoring.mu, signature="(F)V")


def open_directory(path: Path) -> JavaObject:
    return java_class("org.apache.lucene.store.FSDirectory").open(java_path(path))


def open_reader(path: Path) -> JavaObject:
    return java_class("org.apache.lucene.index.DirectoryReader").open(open_directory(path))
