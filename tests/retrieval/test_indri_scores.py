"""Indri's own scores, through the index and pipeline that users get."""

import json
from pathlib import Path

import pytest
from tests.feeds import feed

from feedstill import Searcher, System, add_fetches
from feedstill.model.system import Feedback, Scoring, Weights

REFERENCE = json.loads((Path(__file__).parents[1] / "data/indri-scores.json").read_text())


@pytest.fixture(scope="module")
def searcher(tmp_path_factory):
    directory = tmp_path_factory.mktemp("indri")
    add_fetches([feed(d["id"], *d["entries"], title=d["title"]) for d in REFERENCE["documents"]], directory)
    return Searcher(directory)


@pytest.mark.parametrize("mu", [10, 2500])
@pytest.mark.parametrize("case", REFERENCE["queries"], ids=lambda case: case["note"])
def test_scores_are_indris(searcher, case, mu):
    expected, query = case[f"mu_{mu}"], searcher.parse(case["query"])
    system = System(scoring=Scoring(mu=mu))
    if given := case.get("feedback"):
        system = System(
            scoring=Scoring(mu=mu),
            weights=Weights(feed=given["fbOrigWeight"], rm=1 - given["fbOrigWeight"]),
            feedback=Feedback(documents=given["fbDocs"], terms=given["fbTerms"]),
        )
        total = sum(weight for _, weight in expected["expansion"])
        shares = {term: weight / total for term, weight in expected["expansion"]}
        assert dict(searcher.expand(query, system).rm) == pytest.approx(shares, abs=1e-9)
    assert dict(searcher.rank(query, system)) == pytest.approx(expected["scores"], abs=1e-9)
