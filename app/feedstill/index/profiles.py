"""A feed's profile: the terms that set it apart from the collection. Feeds with like profiles are peers."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from feedstill.analysis.analyzer import Analyzer, get_analyzer
from feedstill.analysis.function_words import function_words
from feedstill.index.array_files import Arrays, blocks
from feedstill.index.catalog import Catalog
from feedstill.index.postings import BLOCK, Postings, Stream
from feedstill.index.term_vectors import find_neighbours, make_profiles
from feedstill.index.vocabulary import WORDLIKE, Vocabulary
from feedstill.model.analyzer import AnalyzerSettings
from feedstill.support.arrays import Bools, Floats, Ints, starts_of

_NEIGHBOURS = 32
_FEEDS_PER_TERM = 50
"""A feed's neighbours are sought among the feeds in which its terms weigh most, so the work is linear."""


@dataclass(frozen=True)
class StoredProfiles(Arrays):
    profile_starts: Ints
    profile_terms: Ints
    profile_weights: Ints
    neighbours: Ints
    """A row for each feed, nearest first."""
    neighbour_products: Ints
    """Of the two profiles. 0 where the feed has no more neighbours."""


def content_words(vocabulary: Vocabulary, analyzer: Analyzer) -> Bools:
    """By term number: whether it can say what a text is about."""
    eligible = vocabulary.term_kinds & WORDLIKE > 0
    eligible[vocabulary.numbers(function_words(analyzer))] = False
    return eligible


def term_rates(content: Bools, postings: Postings, catalog: Catalog) -> tuple[Bools, Floats]:
    """By term number: whether profiles may have it, and its probability in the collection."""
    tokens = max(1, int(catalog.extent_lengths.sum()))
    rates = np.divide(np.diff(postings.position_starts), tokens, dtype=np.float32)
    return content & (postings.term_feeds > 1), rates


def write_profiles(folder: Path, analyzer: AnalyzerSettings) -> None:
    """Adds them to a build's folder. They depend on the whole collection, so each build makes them all."""
    catalog, content = Catalog.load(folder), content_words(Vocabulary.load(folder), get_analyzer(analyzer))
    rates, made = term_rates(content, Postings.load(folder), catalog), []
    for first, end in list(blocks(catalog.feed_positions, BLOCK)) or [(0, 0)]:
        cuts, texts = (
            catalog.feed_starts[first : end + 1],
            (Stream.load(folder).tokens, catalog.extent_starts),
        )
        made.append(make_profiles(texts, np.arange(cuts[0], cuts[-1]), cuts - cuts[0], *rates))
    sizes, terms, weights = map(np.concatenate, zip(*made, strict=True))
    rows = starts_of(sizes), terms, weights
    StoredProfiles(*rows, *find_neighbours(rows, len(content), _FEEDS_PER_TERM, _NEIGHBOURS)).save(folder)
