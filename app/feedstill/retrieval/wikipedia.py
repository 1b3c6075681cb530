"""Query expansion with Wikipedia's anchor text (Elsas, Arguello, Callan and Carbonell, TREC 2007)."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from feedstill.analysis.analyzer import Analyzer
from feedstill.analysis.function_words import function_words
from feedstill.index.counting import Scope
from feedstill.index.lucene.searching import escape
from feedstill.index.reader import Index
from feedstill.model.query import Words, phrase, trim
from feedstill.model.system import Scoring, Wikipedia
from feedstill.support.arrays import Floats, Ints
from feedstill.wiki.index import WikiIndex

_QUERY_LIKELIHOOD = Scoring("lucene-dirichlet")
# The published T, and the size of English Wikipedia at the time.
_FULL_TARGETS, _FULL_ARTICLES = 100, 2_000_000
_FEWEST_TARGETS = 5
_WORKING_SET_PER_TARGET = 10

_WITNESS_FEEDS = 10
_CANDIDATES_PER_ANCHOR = 5
_NEARBY_WORDS = 8
_MOST_PAIRS = 32


@dataclass(frozen=True)
class Anchor:
    text: str
    """Its most common spelling, in lower case."""
    words: Words
    """By the feed index's analyzer."""
    weight: float


def expand_with_wikipedia(
    wiki: WikiIndex, text: str, settings: Wikipedia, index: Index, top_feeds: Callable[[int], Ints]
) -> list[Anchor]:
    """The best anchors for a query, with weights that sum to 1; none if Wikipedia does not know the topic.

    `top_feeds(n)` gives the numbers of the best feeds for the query before expansion.
    """
    terms = [escape(word) for word in wiki.analyzer.analyze(text) if word]
    targets, working_set = scaled_sizes(wiki.manifest.articles)
    if settings.method == "published":
        anchors = _vote(wiki, " ".join(terms), settings, (targets, working_set), index.analyzer)
    else:
        # The best feeds can stand out from the collection only if they are a small part of it.
        count = min(_WITNESS_FEEDS, len(index) // 4)
        witnesses = top_feeds(count) if count else np.empty(0, np.int64)
        if len(witnesses):
            # With feeds to weed them out, weak targets do no harm, and some bring good anchors.
            targets, working_set = _FULL_TARGETS, max(working_set, 3 * _FULL_TARGETS)
        anchors = _vote(wiki, _proximity_query(terms), settings, (targets, working_set), index.analyzer)
        common = {None, *function_words(index.analyzer)}
        anchors = [anchor for anchor in anchors if not common.issuperset(anchor.words)]
        if len(witnesses):
            anchors = _confirmed(anchors[: _CANDIDATES_PER_ANCHOR * settings.anchors], index, witnesses)
    best = anchors[: settings.anchors]
    total = sum(anchor.weight for anchor in best)
    return [replace(anchor, weight=anchor.weight / total) for anchor in best]


def scaled_sizes(articles: int) -> tuple[int, int]:
    """T and W for a wiki of this size. A small one has few articles on any topic."""
    scaled = round(_FULL_TARGETS * math.sqrt(articles / _FULL_ARTICLES))
    targets = min(max(scaled, _FEWEST_TARGETS), _FULL_TARGETS)
    return targets, _WORKING_SET_PER_TARGET * targets


def _proximity_query(terms: Sequence[str]) -> str:
    """Matches articles in which two neighbouring query words stand close together, at best side by side."""
    pairs = [f'"{left} {right}"' for left, right in dict.fromkeys(pairwise(terms)) if left != right]
    if not pairs:
        return " ".join(terms)
    nearby = " ".join(f"{pair}~{_NEARBY_WORDS}" for pair in pairs[:_MOST_PAIRS])
    return " ".join([f"+({nearby})", *pairs[:_MOST_PAIRS], *terms])


def _vote(
    wiki: WikiIndex, query: str, settings: Wikipedia, sizes: tuple[int, int], analyzer: Analyzer
) -> list[Anchor]:
    """Each link from the working set to the target of rank r gives T - r to its anchor."""
    targets, working_set = sizes
    if settings.targets:
        targets, working_set = settings.targets, _WORKING_SET_PER_TARGET * settings.targets
    working_set = settings.working_set or working_set
    articles = wiki.search(query, _QUERY_LIKELIHOOD, max(targets, working_set))
    best = articles[:targets]
    votes = wiki.graph.votes(articles[:working_set], best, targets - np.arange(1, len(best) + 1))
    texts, link_counts, points = wiki.graph.texts(votes.anchors), votes.links.tolist(), votes.scores.tolist()
    tokens = analyzer.tokenize(texts)
    scores: Counter[Words] = Counter()
    links: Counter[Words] = Counter()
    spellings: dict[Words, str] = {}
    for row in sorted(range(len(texts)), key=lambda row: (-link_counts[row], texts[row])):
        # "Camera" and "the cameras" are one phrase to the index, so they are one anchor.
        words = trim(tokens.words(row))
        scores[words] += points[row]
        links[words] += link_counts[row]
        spellings.setdefault(words, texts[row])
    kept = (words for words in scores if words and links[words] >= settings.min_links)
    return _best_first([Anchor(spellings[words], words, scores[words]) for words in kept])


def _confirmed(anchors: Sequence[Anchor], index: Index, witnesses: Ints) -> list[Anchor]:
    """The anchors that the query's best feeds use more than other feeds do, weighted by how much more."""
    scope = index.counter.scope("feed", witnesses)
    # Counting a phrase is dear, so each must first pass on the counts of its words.
    words = list({word for anchor in anchors for word in anchor.words if word})
    of_word = dict(zip(words, _support([(word,) for word in words], index, scope).tolist(), strict=True))
    anchors = [each for each in anchors if sum(of_word[word] for word in each.words if word) > 0]
    anchors.sort(key=lambda anchor: len(anchor.words))
    support = _support([anchor.words for anchor in anchors], index, scope).tolist()
    return _best_first(
        [
            replace(anchor, weight=math.sqrt(anchor.weight) * amount)
            for anchor, amount in zip(anchors, support, strict=True)
        ]
    )


def _support(phrases: Sequence[Words], index: Index, scope: Scope) -> Floats:
    """The mean of log(P(phrase | feed) / P(phrase | collection)), less half its standard error.

    A mean of logarithms cannot be carried by one feed, as a feed on another sense of the query would.
    Single words must come first.
    """
    found = index.counter.count([leaf for words in phrases if (leaf := phrase(words, "any"))], scope)
    lengths, total = index.counter.lengths(scope)
    counts = np.zeros((len(phrases), len(scope)))
    counts[np.repeat(np.arange(len(phrases)), np.diff(found.starts)), found.places] = found.counts
    mu = _QUERY_LIKELIHOOD.mu
    ratios = np.log((counts * total / np.maximum(found.frequencies, 1)[:, None] + mu) / (lengths + mu))
    support: Floats = ratios.mean(axis=1) - 0.5 * ratios.std(axis=1) / math.sqrt(len(scope))
    return support


def _best_first(anchors: Sequence[Anchor]) -> list[Anchor]:
    return sorted((each for each in anchors if each.weight > 0), key=lambda each: (-each.weight, each.text))
