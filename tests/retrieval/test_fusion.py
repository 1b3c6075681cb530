from typing import get_args

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from feedstill import FeedstillError
from feedstill.model.run import Ranking
from feedstill.model.system import FusionMethod, Normalisation
from feedstill.retrieval.fusion import fuse, fuse_runs

A = Ranking.from_scores({"a": 4.0, "b": 2.0, "c": 0.0})
B = Ranking.from_scores({"b": -1.0, "d": -5.0})
Z = 1.5**0.5
"""The z-score of A's best."""


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({}, {"b": 1.5, "a": 1, "c": 0, "d": 0}),
        ({"weights": [3, 1]}, {"a": 3, "b": 2.5, "c": 0, "d": 0}),
        ({"weights": [0, 2]}, {"b": 2, "d": 0}),
        ({"method": "combmnz"}, {"b": 3, "a": 1, "c": 0, "d": 0}),
        ({"normalisation": "sum"}, {"b": 4 / 3, "a": 2 / 3, "c": 0, "d": 0}),
        ({"normalisation": "rank"}, {"b": 5 / 3, "a": 1, "d": 1 / 2, "c": 1 / 3}),
        ({"normalisation": "zscore"}, {"b": 1, "a": Z - 1, "c": -Z - 1, "d": -Z - 1}),
        ({"normalisation": "none"}, {"b": 1, "a": -1, "c": -5, "d": -5}),
        ({"normalisation": "none", "method": "combmnz"}, {"b": 12, "a": 4, "c": 0, "d": 0}),
        ({"method": "rrf"}, {"b": 1 / 62 + 1 / 61, "a": 1 / 61, "d": 1 / 62, "c": 1 / 63}),
        ({"method": "rrf", "rrf_k": 0, "weights": [4, 1]}, {"a": 4, "b": 3, "c": 4 / 3, "d": 1 / 2}),
    ],
)
def test_fusion_equals_the_sums_worked_out_on_paper(settings, expected):
    fused = fuse([A, B], **settings)
    assert fused.ids == list(expected)
    assert fused.scores.tolist() == pytest.approx(list(expected.values()))


def test_a_lone_hit_and_constant_scores_count_in_full():
    rankings = [Ranking.from_scores(scores) for scores in ({"a": -9.0}, {"a": 3.0, "b": 3.0}, {})]
    assert list(fuse(rankings)) == [("a", 2.0), ("b", 1.0)]


@given(
    st.dictionaries(st.sampled_from("abcde"), st.floats(allow_nan=False), min_size=1),
    st.sampled_from(get_args(FusionMethod)),
    st.sampled_from(get_args(Normalisation)),
)
def test_absence_is_never_rewarded(scores, method, normalisation):
    if normalisation == "rank" or method == "rrf":
        both = [
            Ranking.from_scores(scores),
            Ranking.from_scores({"absent": 1.0}),
            Ranking.from_scores({min(scores): 1.0}),
        ]
    else:
        both = [Ranking.from_scores(scores), Ranking.from_scores({"absent": 1.0, min(scores): 1.0})]
    fused = dict(fuse(both, method=method, normalisation=normalisation))
    assert np.isfinite(list(fused.values())).all()
    assert fused[min(scores)] >= fused["absent"]


@pytest.mark.parametrize("weights", [[1], [1, -1], [0, 0], [1, float("nan")]])
def test_bad_weights_are_refused(weights):
    with pytest.raises(FeedstillError, match="weight"):
        fuse([A, B], weights)


def test_the_command_matches_topics_and_writes_a_run(cli, tmp_path):
    (tmp_path / "a").write_text("051 Q0 x 1 3 a\n051 Q0 y 2 1 a\n")
    (tmp_path / "b").write_text("51 Q0 y 1 -1 b\n51 Q0 z 2 -2 b\n52 Q0 z 1 -2 b\n")
    done = cli(
        "fuse", tmp_path / "a", tmp_path / "b", "--weights", 1, 2, "--hits", 2, "--output", tmp_path / "c"
    )
    assert "no hits for 1 of the 2 topics" in done.err
    assert (tmp_path / "c").read_text() == "051 Q0 y 1 2.0 fused\n051 Q0 x 2 1.0 fused\n52 Q0 z 1 2.0 fused\n"
    assert cli("fuse", tmp_path / "a", tmp_path / "b", "--output", tmp_path / "a").status == 1


def test_runs_may_be_dicts():
    fused = fuse_runs([{"1": {"a": 2, "b": 1}}, {"01": {"b": 1}}], method="rrf", hits=1)
    assert list(fused.rankings["1"]) == [("b", pytest.approx(1 / 62 + 1 / 61))]
