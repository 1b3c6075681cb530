"""The link graph: eight bytes a link, and each distinct anchor text once."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from feedstill.index.array_files import load_array
from feedstill.support.arrays import Ints, ranges

LINK_STARTS, ANCHOR_STARTS = "link-starts.npy", "anchor-starts.npy"
# These two grow part by part, so they have no header.
LINKS, ANCHORS = "links.bin", "anchors.txt"
STORED_LINK = np.dtype([("target", "<i4"), ("anchor", "<i4")])


@dataclass(frozen=True)
class AnchorVotes:
    """What the links of some articles say: one row for each distinct anchor text."""

    anchors: Ints
    scores: Ints
    links: Ints


class LinkGraph:
    """Memory-mapped and read-only."""

    def __init__(self, folder: Path) -> None:
        self._link_starts: Ints = load_array(folder / LINK_STARTS)
        self._anchor_starts: Ints = load_array(folder / ANCHOR_STARTS)
        # An empty file cannot be mapped.
        has_links = self._link_starts[-1] > 0
        self._links = np.asarray(
            np.memmap(folder / LINKS, STORED_LINK, "r") if has_links else np.empty(0, STORED_LINK)
        )
        self._anchors = np.memmap(folder / ANCHORS, np.uint8, "r").data if has_links else memoryview(b"")

    def votes(self, sources: Ints, targets: Ints, points: Ints) -> AnchorVotes:
        """Each link from one of `sources` to `targets[i]` gives `points[i]` to its anchor text."""
        starts = self._link_starts[sources]
        links = self._links[ranges(starts, self._link_starts[sources + 1] - starts)]
        links = links[np.isin(links["target"], targets)]
        order = np.argsort(targets)
        earned = points[order[np.searchsorted(targets, links["target"], sorter=order)]]
        anchors, rows, counts = np.unique(links["anchor"], return_inverse=True, return_counts=True)
        return AnchorVotes(anchors, np.bincount(rows, earned).astype(np.int64), counts)

    def texts(self, anchors: Ints) -> list[str]:
        starts, ends = self._anchor_starts[anchors].tolist(), self._anchor_starts[anchors + 1].tolist()
        return [str(self._anchors[start : end - 1], "utf-8") for start, end in zip(starts, ends, strict=True)]
