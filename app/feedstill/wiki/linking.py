"""Joins the parts' links into the files of the graph."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from feedstill.support.arrays import Ints, starts_of
from feedstill.wiki.graph import ANCHOR_STARTS, ANCHORS, LINK_STARTS, LINKS, STORED_LINK
from feedstill.wiki.parts import Part
from feedstill.wiki.titles import NOWHERE, Titles


def write_graph(folder: Path, parts: Sequence[Part], titles: Titles) -> int:
    """Keeps the links between current articles, and returns their number. Holds one part at a time."""
    known = _distinct_anchor_hashes(parts)
    numbers = np.full(len(known), -1, np.int32)
    link_counts, anchor_sizes = [], []
    first_article = anchor_count = 0
    with (folder / LINKS).open("wb") as link_file, (folder / ANCHORS).open("wb") as anchor_file:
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

            stored = np.empty(len(links), STORED_LINK)
            stored["target"], stored["anchor"] = targets[kept], numbers[places[links["anchor"]]]
            link_file.write(stored.tobytes())
            link_counts.append(np.bincount(links["source"], minlength=articles))
            first_article += articles
            anchor_count += len(new)
    link_starts = starts_of(np.concatenate(link_counts))
    np.save(folder / LINK_STARTS, link_starts)
    np.save(folder / ANCHOR_STARTS, starts_of(np.concatenate(anchor_sizes)))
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
