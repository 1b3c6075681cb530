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


@pytest.mark.parametrize("depth", [150, 220])
@pytest.mark.parametrize("name", ["cmu-feed", "cmu-entry", "qld-rm3", "default"])
@pytest.mark.parametrize("collection", ["podcasts", "communities"])
def test_pruning_keeps_the_top_100(data, real_index, collection, name, depth):
    searcher, system = Searcher(real_index(collection)), load_system(name)
    agreement = []
    for topic in read_topics(data / collection / "topics.txt"):
        exhaustive = set(searcher.rank(topic.title, replace(system, depth=10**6), 100).ids)
        pruned = searcher.rank(topic.title, replace(system, depth=depth), 100).ids
        agreement.append(len(exhaustive.intersection(pruned)) / len(exhaustive))
    assert np.mean(agreement) >= 0.99


@pytest.mark.parametrize("name", ["bm25", "qld-rm3"])
def test_lucenes_candidates_suffice_without_scoring_all_feeds(data, real_index, name):
    searcher, system = Searcher(real_index("communities")), replace(load_system(name), depth=300)
    for topic in read_topics(data / "communities/topics.txt"):
        scored = searcher.features(topic.title, system)
        assert len(scored.feeds) <= 300
        assert scored.rank(system.weights, 100).ids == searcher.rank(topic.title, name, 100).ids
