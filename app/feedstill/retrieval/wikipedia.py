"""Query expansion with Wikipedia's anchor text (Elsas, Arguello, Callan and Carbonell, TREC 2007)."""

import math
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from feedstill.index.analysis import Analyzer
from feedstill.index.lucene import escape
from feedstill.model.query import Words, trim
from feedstill.model.system import Scoring, Wikipedia
from feedstill.support.arrays import Ints
from feedstill.wiki.index import WikiIndex

if TYPE_CHECKING:
    from feedstill import Index

_FULL_WIKIPEDIA = 2_000_000
_QUERY_LIKELIHOOD = Scoring("lucene-dirichlet")


@dataclass(frozen=True)
class Anchor:
    text: str
    """Its most common spelling, in lower case."""
    words: Words
    """By the feed index's analyzer."""
    weight: float


def expand_with_wikipedia(
    wiki: WikiIndex, text: str, settings: Wikipedia, index: "Index", top_feeds: Callable[[int], Ints]
) -> list[Anchor]:
    """The best anchors for a query, with weights that sum to 1; none if Wikipedia does not know the topic."""
    terms = [escape(word) for word in wiki.analyzer.analyze(text) if word]
    targets, working_set = set_sizes(settings, wiki.manifest.articles)
    required = "+" if settings.method == "guarded" else ""
    query = " ".join(f"{required}{term}" for term in terms)
    articles = wiki.search(query, _QUERY_LIKELIHOOD, max(targets, working_set))
    anchors = vote(wiki, articles, targets, working_set, settings.min_links, index.analyzer)[
        : settings.anchors
    ]
    total = sum(anchor.weight for anchor in anchors)
    return [Anchor(anchor.text, anchor.words, anchor.weight / total) for anchor in anchors]


def set_sizes(settings: Wikipedia, articles: int) -> tuple[int, int]:
    """T and W."""
    targets = min(max(round(100 * math.sqrt(articles / _FULL_WIKIPEDIA)), 5), 100)
    return settings.targets or targets, settings.working_set or 10 * targets


def vote(
    wiki: WikiIndex, articles: Ints, targets: int, working_set: int, min_links: int, analyzer: Analyzer
) -> list[Anchor]:
    """Each link from the working set to the target of rank r gives T - r to its anchor. Best first."""
    best = articles[:targets]
    votes = wiki.graph.votes(articles[:working_set], best, targets - np.arange(1, len(best) + 1))
    texts = wiki.graph.texts(votes.anchors)
    tokens = analyzer.tokenize(texts)
    scores: Counter[Words] = Counter()
    links: Counter[Words] = Counter()
    spellings: dict[Words, str] = {}
    for row in sorted(range(len(texts)), key=lambda row: (-votes.links[row], texts[row])):
        # "Camera" and "the cameras" are one phrase to the index, so they are one anchor.
        words = trim(tokens.words(row))
        scores[words] += int(votes.scores[row])
        links[words] += int(votes.links[row])
        spellings.setdefault(words, texts[row])
    anchors = [
        Anchor(spellings[words], words, score)
        for words, score in scores.items()
        if words and score and links[words] >= min_links
    ]
    return sorted(anchors, key=lambda anchor: (-anchor.weight, anchor.text))
