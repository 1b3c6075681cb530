"""What a user may choose about tracking."""

from typing import Annotated, Literal

from msgspec import Meta

from feedstill.model.settings import Settings, Share

ModelName = Literal["default", "language-model", "cosine", "logistic"]
Pairs = Literal["none", "collocations", "bigrams"]
Rate = Annotated[float, Meta(ge=1e-9, lt=1, description="for 1% give 0.01")]


class TrackerSettings(Settings, frozen=True):
    """How topics are learnt, and what they accept."""

    false_alarm: Rate = 0.01
    """The greatest share of off-topic documents that each topic accepts."""
    model: ModelName = "default"
    prior: Rate | None = None
    """The share of the past and of the stream that is on a topic. By default each topic finds its own."""
    adapt: bool = False
    """Learn from the stream's clearest matches."""
    mine: bool = True
    """Learn from the past's best documents and feeds. The two baselines never do, if they have examples."""
    topic_weight: Rate = 0.1
    """The language model's lambda: the share of an example's words that come from its topic."""
    em_steps: Annotated[int, Meta(ge=0, le=1000)] = 10
    """Of the language model."""
    threshold: Share = 0.0
    """The least probability to accept. At 0 the false-alarm rate alone decides."""
    names: bool | None = None
    """The examples' proper names are features beside their words. Unless told, only in the default model."""
    feed_prior: bool = True
    """A document's prior follows its feed's record on the topic."""
