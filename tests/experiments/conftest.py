import pytest

import feedstill
from feedstill import sample
from feedstill.formats.experiments.topics import read_topics
from feedstill.model.analyzer import ANSERINI


@pytest.fixture(scope="package")
def index(tmp_path_factory):
    """Of the built-in sample, with the terms that Anserini would give it."""
    path = tmp_path_factory.mktemp("experiments") / "index"
    feedstill.build_index([sample.FEEDS], path, analyzer=ANSERINI, threads=1)
    return path


@pytest.fixture(scope="package")
def searcher(index):
    return feedstill.Searcher(index)


@pytest.fixture(scope="package")
def topics():
    return read_topics(sample.TOPICS)


@pytest.fixture
def bench(index):
    """The options that name the sample's index, topics and qrels."""
    return "--index", index, "--topics", sample.TOPICS, "--qrels", sample.QRELS
