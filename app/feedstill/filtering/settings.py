"""What a user may choose about tracking."""

from dataclasses import dataclass
from typing import Literal, get_args

from feedstill.support.errors import FeedstillError

ModelName = Literal["default", "language-model", "cosine", "logistic"]
Pairs = Literal["none", "collocations", "bigrams"]


@dataclass(frozen=True)
class TrackerSettings:
    """How topics are learnt and where their thresholds lie."""

    false_alarm: float = 0.01
    """The share of off-topic documents that each topic accepts."""
    model: ModelName = "default"
    prior: float | None = None
    """The share of the past and of the stream that is on a topic. By default each topic finds its own."""
    adapt: bool = False
    """Learn from the stream's clearest matches."""
    mine: bool = True
    """Learn from the past's clearest matches. The two baselines never do."""
    topic_weight: float = 0.1
    """The language model's lambda: the share of an example's words that come from its topic."""
    em_steps: int = 10
    """Of the language model."""

    def __post_init__(self) -> None:
        shares = {
            "false-alarm rate": self.false_alarm,
            "prior": self.prior,
            "topic weight": self.topic_weight,
        }
        for name, share in shares.items():
            if share is not None and not 1e-9 <= share < 1:
                raise FeedstillError(
                    f"the {name} is {share:g} but must lie between 0 and 1; for 1% give 0.01"
                )
        if not 0 <= self.em_steps <= 1000:
            raise FeedstillError(f"the number of EM steps is {self.em_steps} but must be from 0 to 1000")
        if self.model not in get_args(ModelName):
            raise FeedstillError(f"no model {self.model!r}; choose one of {', '.join(get_args(ModelName))}")
