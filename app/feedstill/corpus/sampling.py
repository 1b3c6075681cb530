"""Each feed's sample of entries, drawn with replacement."""

import numpy as np

from feedstill.support.arrays import Ints
from feedstill.support.compiling import compiled


@compiled
def draw_sample(keys: Ints, feed_starts: Ints, size: int, seed: int) -> Ints:
    """How often each entry is drawn. Feed `f` has the entries `keys[feed_starts[f]:feed_starts[f + 1]]`.

    Each draw goes to the entry with the lowest hash of key, seed and draw; keys derive from the feed's id.
    So the sample ignores the entries' order, and 1% new entries change 1% of it.
    """

    def mix(value: np.uint64) -> np.uint64:
        """The finaliser of SplitMix64."""
        value = (value ^ (value >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
        value = (value ^ (value >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
        return value ^ (value >> np.uint64(31))

    draws = np.zeros(len(keys), np.int32)
    salts = np.empty(size, np.uint64)
    for draw in range(size):
        salts[draw] = mix(mix(np.uint64(seed)) + np.uint64(draw))
    lowest = np.empty(size, np.uint64)
    winners = np.empty(size, np.int64)
    for feed in range(len(feed_starts) - 1):
        first, end = feed_starts[feed], feed_starts[feed + 1]
        if first == end:
            continue
        lowest[:] = np.uint64(0xFFFFFFFFFFFFFFFF)
        winners[:] = first
        for entry in range(first, end):
            key = keys[entry]
            for draw in range(size):
                ticket = mix(key ^ salts[draw])
                winners[draw] = entry if ticket < lowest[draw] else winners[draw]
                lowest[draw] = min(ticket, lowest[draw])
        for winner in winners:
            draws[winner] += 1
    return draws
