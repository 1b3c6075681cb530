import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tests.feeds import feed

from feedstill import index_info
from feedstill.index.lucene.searching import Bag, LuceneIndex
from feedstill.model.system import Scoring


def test_threads_never_search_each_others_index(searcher_of):
    texts = [["heron", "rye"], ["rye", "heron"]]
    searchers = [searcher_of(feed("a", first), feed("b", second)) for first, second in texts]
    folders = [Path(index_info(each.index.path)["lucene_feeds"]) for each in searchers]

    def search(number):
        index = LuceneIndex(folders[number % 2])
        return {int(index.best(Bag({"heron": 1}, Scoring("lucene-bm25")), 1)[0]) for _ in range(20)}

    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    try:
        with ThreadPoolExecutor(4) as pool:
            assert list(pool.map(search, range(40))) == [{0}, {1}] * 20
    finally:
        sys.setswitchinterval(interval)


def test_a_length_charge_puts_a_short_feed_without_the_term_before_a_long_one_with_it(searcher_of):
    index = searcher_of(feed("long", "heron " + "rye " * 20_000), feed("short", "oats")).index
    # One heron, in two feeds, adds ln(1 + 1 / (2 / 3)) = 0.9, and 20,000 words cost about ln(9) = 2.2.
    assert index.best_feeds(Bag({"heron": 1}, Scoring(), 1.0), 1).tolist() == [1]
    assert index.best_feeds(Bag({"heron": 1}, Scoring(), 0.2), 1).tolist() == [0]
    assert index.best_feeds(Bag({"heron": 1}, Scoring()), 2).tolist() == [0]
