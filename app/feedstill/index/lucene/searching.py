"""Searches a Lucene index."""

import re
import sys
from collections.abc import Mapping
from functools import cache, partial
from pathlib import Path

import msgspec
import numpy as np

from feedstill.java.jvm import JavaObject, bridge, java_class, java_path
from feedstill.model.system import Scoring
from feedstill.support.arrays import Ints
from feedstill.support.errors import DamagedIndexError

FIELD = "contents"
_QUERY_SYNTAX = re.compile(r"[^\w]|^(?=AND$|OR$|NOT$).")
_INVOKE = "(Ljava/lang/Object;Ljava/lang/String;[Ljava/lang/Object;)Ljava/lang/Object;"


class _Hit(msgspec.Struct, gc=False):
    doc: int


class _Hits(msgspec.Struct):
    scoreDocs: list[_Hit]


class LuceneIndex:
    """An open index. Safe to share between threads, whose searches run side by side.

    Ties go by the documents' order. If an update has `shuffled` them they go by id, at twice the cost.
    """

    def __init__(self, directory: Path, shuffled: bool = False) -> None:
        self._bridge = partial(bridge, f"cannot read {directory}", DamagedIndexError)
        self._searchers: dict[Scoring, JavaObject] = {}
        with self._bridge():
            self._reader = open_reader(directory)
            self._order = [_by_score_and_id()] if shuffled else []

    def __del__(self) -> None:
        # Java would keep the files mapped, and their disk space taken, after a newer index replaced them.
        if hasattr(self, "_reader") and not sys.is_finalizing():
            with self._bridge():
                self._reader.close()

    def search(self, weights: Mapping[str, float], scoring: Scoring, count: int) -> Ints:
        """The numbers of the best documents for a weighted bag of terms."""
        clauses = (f"{escape(term)}^{weight:.9f}" for term, weight in weights.items())
        return self.search_syntax(" ".join(clauses), scoring, count)

    def search_syntax(self, query: str, scoring: Scoring, count: int) -> Ints:
        """The same for a query in Lucene's classic syntax, whose words are index terms.

        A string in and JSON out cross the bridge once each, whatever the number of terms and hits.
        """
        hits: list[_Hit] = []
        if query:
            with self._bridge():
                parser, caller, json = _search_tools()
                searcher = self._searcher(scoring)
                arguments = parser.parse(query), java_class("java.lang.Integer")(count), *self._order
            with self._bridge(exclusive=False):
                top = caller.invokeMethod(searcher, "search", *arguments, signature=_INVOKE)
                hits = msgspec.json.decode(json.writeValueAsString(top), type=_Hits).scoreDocs
        return np.array([hit.doc for hit in hits], np.int64)

    def _searcher(self, scoring: Scoring) -> JavaObject:
        if scoring not in self._searchers:
            searcher = java_class("org.apache.lucene.search.IndexSearcher")(
                self._reader, signature="(Lorg/apache/lucene/index/IndexReader;)V"
            )
            searcher.setSimilarity(_similarity(scoring))
            self._searchers[scoring] = searcher
        return self._searchers[scoring]


@cache
def _search_tools() -> tuple[JavaObject, JavaObject, JavaObject]:
    """A query parser, and two things that threads can use at once (see `bridge`).

    Those are a class that calls methods from a static one, and the only JSON writer that is ever called.
    """
    java_class("org.apache.lucene.search.IndexSearcher").setMaxClauseCount(2**31 - 1)
    caller = java_class("org.apache.commons.lang3.reflect.MethodUtils")
    words = java_class("org.apache.lucene.analysis.core.WhitespaceAnalyzer")()
    parser = java_class("org.apache.lucene.queryparser.classic.QueryParser")(FIELD, words)
    json = java_class("com.fasterxml.jackson.databind.ObjectMapper")()
    # Printing the scores would take three times as long as the rest, and exact ones replace them.
    ignored = java_class("com.fasterxml.jackson.annotation.JsonIgnoreProperties$Value").forIgnoredProperties(
        java_class("java.util.Set").of("score", "shardIndex", "fields")
    )
    for name in ("ScoreDoc", "TopDocs", "FieldDoc", "TopFieldDocs"):
        json.configOverride(java_class(f"org.apache.lucene.search.{name}")._class).setIgnorals(ignored)
    return parser, caller, json


def _by_score_and_id() -> JavaObject:
    field, kinds = (java_class(f"org.apache.lucene.search.SortField{name}") for name in ("", "$Type"))
    return java_class("org.apache.lucene.search.Sort")(field.FIELD_SCORE, field("id", kinds.STRING_VAL))


def escape(term: str) -> str:
    """A term as Lucene's classic query syntax spells it."""
    return _QUERY_SYNTAX.sub(r"\\\g<0>", term)


def _similarity(scoring: Scoring) -> JavaObject:
    package = "org.apache.lucene.search.similarities"
    if scoring.similarity.endswith("bm25"):
        return java_class(f"{package}.BM25Similarity")(scoring.k1, scoring.b, signature="(FF)V")
    return java_class(f"{package}.LMDirichletSimilarity")(scoring.mu, signature="(F)V")


def open_directory(path: Path) -> JavaObject:
    return java_class("org.apache.lucene.store.FSDirectory").open(java_path(path))


def open_reader(path: Path) -> JavaObject:
    return java_class("org.apache.lucene.index.DirectoryReader").open(open_directory(path))
