"""The targets on real stories."""

import pytest

from feedstill import read_qrels
from feedstill.filtering import (
    Past,
    Tracker,
    TrackerSettings,
    evaluate_tracking,
    read_documents,
    read_examples,
)


@pytest.fixture(scope="module")
def measure(data):
    news = data / "news"
    earlier, stream = (
        list(read_documents([news / f"{name}.jsonl.xz"], print)) for name in ("past", "stream")
    )
    past = Past(earlier)
    topics, qrels = read_examples(news / "examples.txt", past), read_qrels(news / "qrels.txt")
    return lambda **settings: evaluate_tracking(
        [Tracker(past, topics, TrackerSettings(**settings)).assess(stream)], qrels
    )


def test_the_default_beats_logistic_regression_and_a_constant_probability(measure):
    result = measure()
    # scikit-learn's logistic regression on tf-idf has 0.279.
    assert result.mean.min_cdet <= 0.7 * 0.279
    assert result.brier < 0.75 * result.constant_brier
    assert all(abs(bin.predicted - bin.observed) <= 0.15 for bin in result.reliability if bin.pairs >= 50)


@pytest.mark.parametrize("rate", [0.01, 0.002])
def test_the_false_alarm_rate_is_honoured(measure, rate):
    assert 0.4 * rate <= measure(false_alarm=rate).mean.false_alarm <= 1.25 * rate
