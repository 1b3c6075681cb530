import ir_measures
import numpy as np
import pytest
from msgspec.structs import replace

from feedstill import Searcher, load_system, read_qrels, read_topics


@pytest.mark.parametrize(("collection", "least"), [("podcasts", 0.37), ("communities", 0.59)])
def test_the_large_document_model_reaches_its_map(data, real_index, collection, least):
    run = Searcher(real_index(collection)).run(read_topics(data / collection / "topics.txt"), "cmu-feed")
    qrels = read_qrels(data / collection / "qrels.txt")
    assert ir_measures.AP.calc_aggregate(qrels, run.to_frame()) >= least


@pytest.mark.parametrize("name", ["bm25", "qld-sdm", "qld-rm3", "cmu-feed"])
def test_lucenes_candidates_hold_the_top_100(data, real_index, name):
    searcher, system = Searcher(real_index("communities")), replace(load_system(name), depth=500)
    agreement = []
    for topic in read_topics(data / "communities/topics.txt"):
        exhaustive = set(searcher.rank(topic.title, replace(system, first_stage="all"), 100).ids)
        scored = searcher.features(topic.title, system)
        assert len(scored.ids) <= 500
        agreement.append(len(exhaustive.intersection(scored.rank(100).ids)) / len(exhaustive))
    assert np.mean(agreement) >= 0.99


def test_redde_reaches_its_map(data, real_index):
    run = Searcher(real_index("communities")).run(data / "communities/topics.txt", "cmu-entry")
    assert ir_measures.AP.calc_aggregate(read_qrels(data / "communities/qrels.txt"), run.to_frame()) >= 0.55


@pytest.mark.parametrize(
    ("query", "title"),
    [("dark souls", "darksouls"), ("the last of us", "thelastofus"), ("chickens", "BackYardChickens")],
)
def test_a_narrow_topics_own_feed_is_first(real_index, query, title):
    assert Searcher(real_index("communities")).search(query).hits[0].title == title
