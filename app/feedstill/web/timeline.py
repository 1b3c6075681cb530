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
    """A chart for each feed that has days (YYYY-MM-DD, oldest first). They share both scales.

    A day outside the scale counts in the nearest bar.
    """
    if not any(feeds):
        return [None] * len(feeds)
    numbers = np.array([each for days in feeds for each in days], "datetime64[D]").astype(np.int64)
    low, high = _without_strays(np.unique(numbers))
    bars = (numbers.clip(low, high) - low) * BARS // (high - low + 1)
    rows = np.repeat(np.arange(len(feeds)), list(map(len, feeds)))
    counts = np.bincount(rows * BARS + bars, minlength=len(feeds) * BARS).reshape(-1, BARS)
    # The root keeps a single entry visible beside a burst.
    heights = np.ceil(HEIGHT * np.sqrt(counts / counts.max(initial=3))).astype(int).tolist()
    first, last = (str(np.datetime64(number, "D")) for number in (low, high))
    start, end = map(month if high - low >= 90 else day, (first, last))
    return [
        Timeline(own, "≤ " * (days[0] < first) + start, "≥ " * (days[-1] > last) + end, _summary(days))
        if days
        else None
        for days, own in zip(feeds, heights, strict=True)
    ]


def _without_strays(days: Ints) -> tuple[int, int]:
    """The first and last of these sorted days, less the few that years of silence cut off, such as 1971."""
    while len(days) > 2:
        gaps = np.diff(days)
        cut = int(gaps.argmax()) + 1
        strays, rest = sorted((days[:cut], days[cut:]), key=len)
        if gaps[cut - 1] < max(2 * 365, (days[-1] - days[0]) / 3) or 2 * len(strays) > len(rest):
            break
        days = rest
    return int(days[0]), int(days[-1])


def _summary(days: Sequence[str]) -> str:
    period = " to ".join(dict.fromkeys([day(days[0]), day(days[-1])]))
    return f"{counted(len(days), 'entry', 'entries')} on the topic, {period}"
