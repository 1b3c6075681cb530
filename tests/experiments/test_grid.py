import ir_measures
import numpy as np
import pytest

from feedstill import FeedstillError
from feedstill.experiments.grid import simplex
from feedstill.experiments.measures import parse_one_measure
from feedstill.experiments.measuring import measure_scores

MEASURES = """AP AP@5 AP(rel=2) P@5 P@50 R@7 RR RR@2 Rprec nDCG nDCG@4 Success@2 Bpref Judged@5 NumRel
AP(judged_only=True) nDCG(judged_only=True)@5 nDCG(gains={0:1,2:9,3:5})@6 P(rel=2,judged_only=True)@4"""


def test_the_grid_holds_every_split_once():
    assert simplex(2, 0.5).tolist() == [[0, 1], [0.5, 0.5], [1, 0]]
    assert simplex(1, 0.1).tolist() == [[1]]
    grid = simplex(4, 0.1)
    assert len(grid) == len(np.unique(grid, axis=0)) == 286
    assert grid.sum(axis=1) == pytest.approx(1)


@pytest.mark.parametrize("step", [0, -1, 0.3, 2, float("nan"), 0.001])
def test_a_bad_or_endless_grid_is_refused(step):
    with pytest.raises(FeedstillError, match="step"):
        simplex(4, step)


@pytest.mark.parametrize("name", MEASURES.split())
@pytest.mark.parametrize("top_grade", [0, 3])
def test_grid_measures_equal_ir_measures(name, top_grade):
    random = np.random.default_rng(0)
    ids = [f"d{number:02}" for number in range(30)]
    judged = {id: int(random.integers(-1, top_grade + 1)) for id in [*ids[:20], "unfound"]}
    scores = random.integers(0, 9, (25, 30)).astype(float)
    scores[random.random(scores.shape) < np.linspace(0, 0.8, 25)[:, None]] = -np.inf
    measure, expected = parse_one_measure(name)[1], []
    for row in scores:
        best = sorted((-score, id) for score, id in zip(row, ids, strict=True) if score > -np.inf)[:18]
        run = {"1": {id: -float(rank) for rank, (_, id) in enumerate(best)}}
        expected.append(ir_measures.calc_aggregate([measure], {"1": judged}, run)[measure])
    assert measure_scores(scores, ids, judged, measure, 18) == pytest.approx(expected)
