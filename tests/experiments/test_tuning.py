import json
from itertools import product

import numpy as np
import pytest
from msgspec.structs import replace

from feedstill import FeedstillError, Searcher, load_system, sample
from feedstill.experiments import ablate, evaluate, tune
from feedstill.experiments.grid import shares_around
from feedstill.experiments.search import best_row, split_folds
from feedstill.model.system import Fusion, Member, System, Weights


def measured(searcher, topics, system, measure="MAP"):
    """By the plain path: run every topic, then evaluate."""
    return evaluate(sample.QRELS, searcher.run(topics, system), measure).values[0, 0]


def test_a_fold_never_chooses_its_own_weights():
    values = np.array([[1.0, 0.0, 0.0], [0.0, 0.3, 0.3]])
    assert [best_row(values, [topic]) for topic in range(3)] == [1, 0, 0]


def test_folds_hold_out_every_topic_once():
    assert sorted(np.concatenate(split_folds(7, 3, seed=0))) == list(range(7))
    assert len(split_folds(3, 5, seed=0)) == 3


def test_the_grid_starts_at_the_systems_weights_and_keeps_those_not_searched():
    assert shares_around(np.array([0.5, 0.0, 0.5]), [0, 1], 0.5).tolist() == [
        [0.5, 0, 0.5],
        [0.25, 0.25, 0.5],
        [0, 0.5, 0.5],
    ]


@pytest.mark.parametrize(
    ("name", "measure"),
    [("default", "MAP"), ("cmu-feed", "MAP"), ("cmu-entry", "nDCG@5"), ("qld-rm3", "Bpref")],
)
def test_the_tuned_system_scores_what_tuning_reported(searcher, topics, name, measure):
    tuning = tune(searcher, topics, sample.QRELS, name, measure=measure)
    assert tuning.untuned == pytest.approx(measured(searcher, topics, name, measure).mean())
    assert tuning.training == pytest.approx(measured(searcher, topics, tuning.system, measure).mean())
    assert evaluate(sample.QRELS, tuning.run, measure).values[0] == pytest.approx(tuning.evaluation.values[1])


def test_the_search_equals_running_every_point(searcher, topics):
    system = load_system("cmu-feed")
    points = [point for point in product((0, 0.5, 1), repeat=3) if sum(point) == 1]
    systems = [
        replace(system, weights=Weights(title=title, entry=entry, rm=rm)) for title, entry, rm in points
    ]
    best = max(measured(searcher, topics, each).mean() for each in systems)
    assert tune(searcher, topics, sample.QRELS, system, step=0.5).training == pytest.approx(best)


def test_fusion_weights_are_tuned_and_ablated(searcher, topics):
    fused = System(fusion=Fusion((Member(load_system("bm25")), Member(load_system("cmu-entry")))))
    tuning = tune(searcher, topics, sample.QRELS, fused)
    assert list(tuning.weights) == ["bm25", "cmu-entry"]
    assert tuning.untuned == pytest.approx(measured(searcher, topics, fused).mean())
    assert tuning.training == pytest.approx(measured(searcher, topics, tuning.system).mean())
    frame = ablate(searcher, topics, sample.QRELS, fused).to_frame()
    assert frame.loc["without cmu-entry", "untrained"] == pytest.approx(
        measured(searcher, topics, "bm25").mean()
    )


def test_each_row_of_an_ablation_is_the_system_without_that_part(searcher, topics):
    system = load_system("cmu-feed")
    no_rm = replace(system, weights=replace(system.weights, rm=0.0))
    neither = replace(no_rm, dependence=replace(system.dependence, model="none"))
    frame = ablate(searcher, topics, sample.QRELS, system).to_frame()
    for row, variant in {
        "all": system,
        "without RM": no_rm,
        "without RM and the dependence model": neither,
    }.items():
        assert frame.loc[row, "untrained"] == pytest.approx(measured(searcher, topics, variant).mean())
        assert frame.loc[row, "trained"] == pytest.approx(
            tune(searcher, topics, sample.QRELS, variant).cross_validated
        )


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"system": "bm25"}, "two weights or more"),
        ({"features": ["title", "titel"]}, "no weight called 'titel'"),
        ({"grid": {"scoring.mew": [1]}}, "unknown field `mew`"),
        ({"grid": {"scoring.mu": [100, -1]}}, "scoring.mu"),
        ({"grid": {"scoring.mu": []}}, "0 combinations"),
        ({"measure": "P.5,10"}, "several measures"),
        ({"folds": 1}, "at least 2 folds"),
    ],
)
def test_what_cannot_be_tuned_is_explained(searcher, topics, settings, message):
    with pytest.raises(FeedstillError, match=message):
        tune(searcher, topics, sample.QRELS, **settings)


def test_the_commands(cli, bench, searcher, topics, tmp_path):
    report = json.loads(
        cli("tune", *bench, "--system", "cmu-feed", "--output", tmp_path / "t.toml", "--json").out
    )
    assert measured(searcher, topics, tmp_path / "t.toml").mean() == pytest.approx(report["training"])
    assert f"{report['cross_validated']:.4f}" in cli("tune", *bench, "--system", "cmu-feed").out
    rows = json.loads(cli("ablate", *bench, "--json").out)["rows"]
    assert (rows[0]["trained"], rows[0]["untrained"]) == pytest.approx(
        (report["cross_validated"], report["untuned"])
    )
    for format in ("text", "csv", "markdown", "latex"):
        assert "without the dependence model" in cli("ablate", *bench, "--format", format).out


@pytest.mark.parametrize(
    ("name", "grid"),
    [
        ("bm25", {"scoring.k1": [0.1, 3], "scoring.b": np.array([0, 1.0])}),
        ("cmu-entry", {"scoring.mu": [5, 2000]}),
        ("default", {"feedback.documents": [1, 8], "peers.resemblance": [0, 3]}),
    ],
)
def test_a_grid_of_settings_equals_running_every_point(searcher, topics, name, grid):
    points = [dict(zip(grid, values, strict=True)) for values in product(*grid.values())]
    values = np.array(
        [measured(searcher, topics, load_system(name).with_settings(each), "nDCG") for each in points]
    )
    tuning = tune(searcher, topics, sample.QRELS, name, grid=grid, measure="nDCG", folds=len(topics))
    assert tuning.settings == points[values.mean(axis=1).argmax()]
    assert tuning.training == pytest.approx(measured(searcher, topics, tuning.system, "nDCG").mean())
    others = (values.sum(axis=1, keepdims=True) - values).round(9)
    assert tuning.cross_validated == pytest.approx(values[others.argmax(axis=0), range(len(topics))].mean())
    assert tuning.untuned == pytest.approx(measured(searcher, topics, name, "nDCG").mean())


def test_a_setting_that_changes_nothing_is_left_as_it_is(searcher, topics, cli, bench):
    grid = {"scoring.k1": [2, 3], "scoring.mu": [1, 1e6]}
    tuning = tune(searcher, topics, sample.QRELS, "qld", grid=grid)
    assert (tuning.no_effect, list(tuning.settings)) == (("scoring.k1",), ["scoring.mu"])
    assert tuning.system.scoring.k1 == load_system("qld").scoring.k1
    printed = cli("tune", *bench, "--system=qld", "--grid", "scoring.k1=2,3").out
    assert "scoring.k1 has no effect" in printed and "Best" not in printed


def test_a_fusion_hands_a_setting_to_its_members(searcher, topics):
    fused = System(fusion=Fusion((Member(load_system("qld")), Member(load_system("cmu-entry")))))
    tuned = tune(searcher, topics, sample.QRELS, fused, grid={"scoring.mu": [7], "fusion.rrf_k": [9]}).system
    assert [member.system.scoring.mu for member in tuned.fusion.members] == [7, 7]
    assert tuned.fusion.rrf_k == 9


def test_peers_are_tuned_and_ablated(searcher, topics):
    system = load_system("default")
    tuning = tune(searcher, topics, sample.QRELS, system, step=0.5)
    assert {"resemblance", "neighbours"} < tuning.weights.keys()
    frame = ablate(searcher, topics, sample.QRELS, system, step=0.5).to_frame()
    assert frame.loc["all", "trained"] == pytest.approx(tuning.cross_validated)
    alone = measured(searcher, topics, replace(system, peers=None))
    assert frame.loc["without resemblance and neighbours", "untrained"] == pytest.approx(alone.mean())


def test_a_feature_of_ones_own_is_tuned_and_ablated(index, topics):
    qrels = {topic.id: {} for topic in topics}
    searcher = Searcher(index, features={"last": lambda found: [-1e6 * id.count("e") for id in found.ids]})
    for topic in topics:
        qrels[topic.id] = {min(searcher.rank(topic.title, "qld").ids, key=lambda id: id.count("e")): 1}
    tuning = tune(searcher, topics, qrels, "qld", features=["feed", "last"])
    assert tuning.weights["last"] > 0
    assert tuning.cross_validated == 1 > tuning.untuned
    frame = ablate(searcher, topics, qrels, tuning.system).to_frame()
    assert frame.loc["without last", "untrained"] == pytest.approx(tuning.untuned)


def test_the_command_takes_a_grid(cli, bench, tmp_path):
    grid = ("--grid", "scoring.k1=2", "--grid", "scoring.b=0.25")
    assert (
        "scoring.k1 2, scoring.b 0.25"
        in cli("tune", *bench, "--system=bm25", *grid, "--output", tmp_path / "t.toml").out
    )
    assert load_system(tmp_path / "t.toml").scoring.b == 0.25
    assert "is not a key and its numbers" in cli("tune", *bench, "--grid", "scoring.b").err
