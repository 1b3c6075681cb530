"""The link graph: eight bytes a link, and each distinct anchor text once."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from feedstill.index.array_files import load_array
from feedstill.support.arrays import Ints, ranges, starts_of
from feedstill.wiki.parts import Part
from feedstill.wiki.titles import NOWHERE, Titles

_LINK_STARTS, _ANCHOR_STARTS = "link-starts.npy", "anchor-starts.npy"
# These two grow part by part, so they have no header.
_LINKS, _ANCHORS = "links.bin", "anchors.txt"
_STORED_LINK = np.dtype([("target", "<i4"), ("anchor", "<i4")])


@dataclass(frozen=True)
class AnchorVotes:
    """What the links of some articles say: one row for each distinct anchor text."""

    anchors: Ints
    scores: Ints
    links: Ints


class LinkGraph:
    """Memory-mapped and read-only."""

    def __init__(self, folder: Path) -> None:
        self._link_starts: Ints = load_array(folder / _LINK_STARTS)
        self._anchor_starts: Ints = load_array(folder / _ANCHOR_STARTS)
        # An empty file cannot be mapped.
        has_links = self._link_starts[-1] > 0
        self._links = np.asarray(
            np.memmap(folder / _LINKS, _STORED_LINK, "r") if has_links else np.empty(0, _STORED_LINK)
        )
        self._anchors = np.memmap(folder / _ANCHORS, np.uint8, "r").data if has_links else memoryview(b"")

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


def write_graph(folder: Path, parts: Sequence[Part], titles: Titles) -> int:
    """Keeps the links between current articles, and returns their number. Holds one part at a time."""
    known = _distinct_anchor_hashes(parts)
    numbers = np.full(len(known), -1, np.int32)
    link_counts, anchor_sizes = [], []
    first_article = anchor_count = 0
    with (folder / _LINKS).open("wb") as link_file, (folder / _ANCHORS).open("wb") as anchor_file:
        for part in parts:
            articles = int(np.load(part.pages)["is_article"].sum())
            links = np.load(part.links)
            targets = titles.resolve(links["target"])
            sources = links["source"] + first_article
            # A link to its own article is shown as plain bold text, or jumps within the page.
            kept = (targets != NOWHERE) & (targets != sources) & titles.is_current[sources]
            links = links[kept]

            places = np.searchsorted(known, np.load(part.anchor_hashes))
            used = np.unique(links["anchor"])
            new = used[numbers[places[used]] < 0]
            numbers[places[new]] = np.arange(anchor_count, anchor_count + len(new))
            lines = part.anchors.read_bytes().splitlines(keepends=True)
            new_lines = [lines[line] for line in new.tolist()]
            anchor_file.writelines(new_lines)
            anchor_sizes.append(np.fromiter(map(len, new_lines), np.int32))

            stored = np.empty(len(links), _STORED_LINK)
            stored["target"], stored["anchor"] = targets[kept], numbers[places[links["anchor"]]]
            link_file.write(stored.tobytes())
            link_counts.append(np.bincount(links["source"], minlength=articles))
            first_article += articles
            anchor_count += len(new)
    link_starts = starts_of(np.concatenate(link_counts))
    np.save(folder / _LINK_STARTS, link_starts)
    np.save(folder / _ANCHOR_STARTS, starts_of(np.concatenate(anchor_sizes)))
    return int(link_starts[-1])


def _distinct_anchor_hashes(parts: Sequence[Part]) -> Ints:
    """Sorted. Most anchors recur in many parts, so repeats are dropped on the way."""
    known: Ints = np.empty(0, np.uint64)
    pending, waiting = [], 0
    for part in parts:
        pending.append(np.load(part.anchor_hashes))
        waiting += len(pending[-1])
        if waiting and (waiting > len(known) // 2 or part is parts[-1]):
            known = np.concatenate([known, *pending])
            known.sort()
            known = known[np.append(True, known[1:] != known[:-1])]
            pending, waiting = [], 0
    return known
