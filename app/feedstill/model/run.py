"""Topics, judgments, and the rankings made for them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from feedstill.support.arrays import Floats

if TYPE_CHECKING:
    import pandas as pd

type Qrels = Mapping[str, Mapping[str, int]]
"""Topic id to document id to grade."""

TOPIC_FIELDS = ("title", "description", "narrative")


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
    """Ids with their scores, best first. The order, not the scores, settles ties."""

    ids: Sequence[str]
    scores: Floats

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

    def top(self, count: int) -> Ranking:
        return Ranking(self.ids[:count], self.scores[:count])

    def to_frame(self) -> pd.DataFrame:
        import pandas as pd

        return pd.DataFrame({"doc_id": self.ids, "rank": np.arange(1, len(self) + 1), "score": self.scores})


@dataclass(frozen=True)
class Run:
    """One system's ranking for each topic id."""

    name: str
    rankings: Mapping[str, Ranking]

    def to_frame(self) -> pd.DataFrame:
        """Columns `query_id`, `doc_id`, `rank` and `score`, as ir_measures names them."""
        import pandas as pd

        rankings = self.rankings or {"": Ranking.from_scores({})}
        frames = {topic: ranking.to_frame() for topic, ranking in rankings.items()}
        return pd.concat(frames, names=["query_id"]).reset_index(level=0).reset_index(drop=True)
