"""Topics, judgments, and the rankings made for them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from feedstill.support import lazy_pandas as pd
from feedstill.support.arrays import Floats
from feedstill.support.errors import FeedstillError

type Qrels = Mapping[str, Mapping[str, int]]
"""Topic id to document id to grade."""

TOPIC_FIELDS = ("title", "description", "narrative")

_ROWS_IN_A_NOTEBOOK = 20


@dataclass(frozen=True)
class Topic:
    id: str
    title: str = ""
    description: str = ""
    narrative: str = ""

    def text(self, fields: Sequence[str] = ("title",)) -> str:
        return " ".join(getattr(self, field) for field in fields).strip()


@dataclass(frozen=True, eq=False)
class Ranking:
    """Ids with their scores, best first. It puts itself in that order; equal scores keep the order given."""

    ids: Sequence[str]
    scores: Floats

    def __post_init__(self) -> None:
        scores = np.asarray(self.scores, np.float64)
        if scores.shape != (len(self.ids),) or np.count_nonzero(scores != scores):
            raise FeedstillError("a ranking needs one score for each id, and none of them NaN")
        if np.count_nonzero(scores[1:] > scores[:-1]):
            order, ids = np.argsort(-scores, kind="stable"), list(self.ids)
            object.__setattr__(self, "ids", [ids[place] for place in order.tolist()])
            scores = scores[order]
        object.__setattr__(self, "scores", scores)

    @classmethod
    def from_scores(cls, scores: Mapping[str, float]) -> Ranking:
        """Ties go to the lower id, as they do everywhere in feedstill."""
        ids = sorted(scores, key=lambda id: (-scores[id], id))
        return cls(ids, np.array([scores[id] for id in ids], np.float64))

    def __len__(self) -> int:
        return len(self.ids)

    def __iter__(self) -> Iterator[tuple[str, float]]:
        return zip(self.ids, self.scores.tolist(), strict=True)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Ranking) and list(self) == list(other)

    @cached_property
    def has_repeats(self) -> bool:
        return len(set(self.ids)) < len(self.ids)

    def top(self, count: int) -> Ranking:
        return Ranking(self.ids[:count], self.scores[:count])

    def to_frame(self) -> pd.DataFrame:
        return pd.DataFrame({"doc_id": self.ids, "rank": np.arange(1, len(self) + 1), "score": self.scores})

    def _repr_html_(self) -> str:
        return self.to_frame().to_html(index=False, max_rows=_ROWS_IN_A_NOTEBOOK)


@dataclass(frozen=True)
class Run:
    """One system's ranking for each topic id."""

    name: str
    rankings: Mapping[str, Ranking]

    def to_frame(self) -> pd.DataFrame:
        """Columns `query_id`, `doc_id`, `rank` and `score`, as ir_measures names them."""
        rankings = self.rankings.values()
        return pd.DataFrame(
            {
                "query_id": [topic for topic, ranking in self.rankings.items() for _ in range(len(ranking))],
                "doc_id": [id for ranking in rankings for id in ranking.ids],
                "rank": np.concatenate([np.zeros(0, int), *(np.arange(len(each)) + 1 for each in rankings)]),
                "score": np.concatenate([np.zeros(0), *(ranking.scores for ranking in rankings)]),
            }
        )

    def _repr_html_(self) -> str:
        return self.to_frame().to_html(index=False, max_rows=_ROWS_IN_A_NOTEBOOK)
