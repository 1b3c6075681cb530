import numpy as np
import pytest
from msgspec.structs import replace

from feedstill import FeedstillError, System, load_system
from feedstill.model.system import Aggregation, Scoring


@pytest.mark.parametrize(
    ("key", "value", "message"),
    [
        ("scoring.similarity", "pl2", "similarity: .*'pl2'; choose one of dirichlet, lucene-dirichlet"),
        ("aggregation.method", "max", "method: .*'max'; choose one of redde"),
        ("scoring.mu", -1, "mu: expected `float` > 0"),
        ("scoring.mu", float("nan"), "mu: expected `float`"),
        ("feedback.terms", 2.5, "terms: expected `int`"),
    ],
)
def test_a_wrong_value_is_named_however_it_is_given(tmp_path, key, value, message):
    system, (table, name) = load_system("redde"), key.split(".")
    (tmp_path / "bad.toml").write_text(f"{key} = {value!r}")
    for make in (
        lambda: type(getattr(system, table))(**{name: value}),
        lambda: replace(getattr(system, table), **{name: value}),
        lambda: system.with_settings({key: value}),
        lambda: load_system(tmp_path / "bad.toml"),
    ):
        with pytest.raises(FeedstillError, match=message):
            make()


def test_dotted_keys_change_a_copy():
    system = System()
    changes = {"scoring.mu": "100", "scoring.b": np.float64(0.5), "aggregation.best": np.int64(2)}
    changed = system.with_settings(changes)
    assert changed == System(scoring=Scoring(mu=100.0, b=0.5), aggregation=Aggregation(best=2))
    assert system == System()


@pytest.mark.parametrize("key", ["scoring.nu", "scorring.mu", "depth.mu"])
def test_a_key_that_does_not_exist(key):
    with pytest.raises(FeedstillError, match=r"unknown field|no such setting"):
        System().with_settings({key: 1})
