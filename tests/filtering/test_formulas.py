"""Against hand calculations."""

from dataclasses import astuple
from math import log

import numpy as np
import pytest

from feedstill import FeedstillError
from feedstill.filtering import Document, Past, TrackedTopic, TrackerSettings, Verdicts, evaluate_tracking
from feedstill.filtering.calibration import bar, odds
from feedstill.filtering.language_model import LanguageModel, fit_topic
from feedstill.filtering.profiles import Weighting
from feedstill.filtering.training import TrainingSet


def test_em_moves_common_words_to_the_general_model():
    counts, general = np.array([2.0, 2.0]), np.array([0.5, 0.1])
    # z = (1/2, 5/6) gives (3/8, 5/8); then z = (3/7, 25/29) gives (87/262, 175/262).
    assert fit_topic(counts, general, 0.5, 0) == pytest.approx([1 / 2, 1 / 2])
    assert fit_topic(counts, general, 0.5, 1) == pytest.approx([3 / 8, 5 / 8])
    assert fit_topic(counts, general, 0.5, 2) == pytest.approx([87 / 262, 175 / 262])


def test_the_score_is_the_log_likelihood_ratio_per_word():
    past = Past([Document("1", "cat dog"), Document("2", "dog dog")])
    topic = TrackedTopic("t", examples=(Document("p", "cat"),), negatives=(Document("n", "dog"),))
    model = LanguageModel(past, Weighting(past), TrackerSettings(topic_weight=0.5, mine=False))
    _, scores = model.learn(TrainingSet(topic, past, Weighting(past)))
    # Half a count is added for cat, dog and the unknown word.
    cat, dog = 1.5 / 5.5, 3.5 / 5.5
    for_cat, for_dog = log((0.5 + 0.5 * cat) / (0.5 * cat)), log((0.5 * dog) / (0.5 + 0.5 * dog))
    assert scores == pytest.approx([(for_cat + for_dog) / 2, for_dog], rel=1e-5)


def test_the_threshold_lets_the_rate_through_and_no_more():
    scores = np.arange(99.0, 0, -1)
    # Above 95, (1 + 4) / 100 is 5%. On-topic documents are not false alarms: (1 + 3) / 90 is under it.
    assert bar(scores, np.ones(99), 0.05) == 95
    assert bar(scores, np.ones(99), 0.01) == 99
    assert bar(scores, (scores < 90).astype(float), 0.05) == 86


def test_the_prior_multiplies_the_odds():
    even, rare = (odds(np.array([1.0, 3.0, 20.0]), prior) for prior in (0.5, 0.1))
    assert rare == pytest.approx(even / 9)
    assert (np.diff(even) > 0).all()


def verdicts():
    scores = np.array([[5, 4, 3, 2, 1], [3, 6, 0, 0, 0], [1, 1, 1, 1, 1]], float).T
    ids, probabilities = ["d1", "d2", "d 3", "d4", "d5"], np.full(scores.shape, 0.01)
    return Verdicts(["01", "b", "unjudged"], ids, scores, scores > 3.5, probabilities)


def test_measures():
    result = evaluate_tracking([verdicts()], {"1": {"d1": 1, "d%203": 2, "d2": 0}, "b": {"d2": 1, "gone": 1}})
    # The first topic has one hit of two and one false alarm of three. The second is perfect.
    first = (1 / 2, 1 / 3, 1 / 2 + 4.9 / 3, 1 / 2, (1 / 4 + 0.5) / 1.5, 1 / 2)
    assert astuple(result.topics["01"]) == pytest.approx(first)
    assert astuple(result.topics["b"]) == pytest.approx((0, 0, 0, 0, 1, 1))
    assert astuple(result.mean) == pytest.approx((1 / 4, 1 / 6, 1 / 4 + 4.9 / 6, 1 / 4, 3 / 4, 3 / 4))
    assert list(result.topics) == ["01", "b"]
    assert result.constant_brier == pytest.approx(0.3 * 0.7)
    assert sum(bin.pairs * bin.observed for bin in result.reliability) == pytest.approx(3)
    # The two documents that score 3 are accepted together.
    assert result.det[1] == pytest.approx([1, 1 / 2, 1 / 4, 1 / 4, 0, 0, 0, 0])
    assert result.det[0][:5] == pytest.approx([0, 0, 0, 1 / 6, 1 / 6 + 1 / 8])


def test_judgments_that_match_nothing_are_no_silent_zero():
    with pytest.raises(FeedstillError, match="check that their topic and document ids"):
        evaluate_tracking([verdicts()], {"b": {"elsewhere": 1}})
