import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tests.feeds import feed

from feedstill import index_info
from feedstill.index.lucene.searching import LuceneIndex
from feedstill.model.system import Scoring


def test_threads_never_search_each_others_index(searcher_of):
    texts = [["heron", "rye"], ["rye", "heron"]]
    searchers = [searcher_of(feed("a", first), feed("b", second)) for first, second in texts]
    folders = [Path(index_info(each.index.path)["lucene_feeds"]) for each in searchers]

    def search(number):
        index = LuceneIndex(folders[number % 2])
        return {int(index.best({"heron": 1}, Scoring("lucene-bm25"), 1)[0]) for _ in range(20)}

    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    try:
        with ThreadPoolExecutor(4) as pool:
            assert list(pool.map(search, range(40))) == [{0}, {1}] * 20
    finally:
        sys.setswitchinterval(interval)
