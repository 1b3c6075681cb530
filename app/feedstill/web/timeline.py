"""Small bar charts of when feeds wrote on a topic."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from feedstill.support.arrays import Ints
from feedstill.web.wording import counted, day, month

BARS = 24
HEIGHT = 20


@dataclass(frozen=True)
class Timeline:
    heights: list[int]
    start: str
    end: str
    summary: str

    view_box = f"0 0 {BARS} {HEIGHT}"

    @property
    def path(self) -> str:
        """The bars as an SVG path."""
        return "".join(f"M{x} {HEIGHT}v-{tall}h.75v{tall}z" for x, tall in enumerate(self.heights) if tall)


def timelines(feeds: Sequence[Sequence[str]]) -> list[Timeline | None]:
    """A chart for each feed that has days (YYYY-MM-DD, oldest first). They share both scales."""
    if not any(feeds):
        return [None] * len(feeds)
    first, last = min(days[0] for days in feeds if days), max(days[-1] for days in feeds if days)
    span = int(_days_since(first, [last])[0]) + 1
    counts = np.array(
        [np.bincount(_days_since(first, days) * BARS // span, minlength=BARS) for days in feeds]
    )
    # The root keeps a single entry visible beside a burst.
    heights = np.ceil(HEIGHT * np.sqrt(counts / max(counts.max(), 3))).astype(int).tolist()
    start, end = map(month if span > 90 else day, (first, last))
    return [
        Timeline(bars, start, end, _summary(days)) if days else None
        for days, bars in zip(feeds, heights, strict=True)
    ]


def _days_since(first: str, days: Sequence[str]) -> Ints:
    return np.array(np.array(days, "datetime64[D]") - np.datetime64(first), np.int64)


def _summary(days: Sequence[str]) -> str:
    period = " to ".join(dict.fromkeys([day(days[0]), day(days[-1])]))
    return f"{counted(len(days), 'entry', 'entries')} on the topic, {period}"
