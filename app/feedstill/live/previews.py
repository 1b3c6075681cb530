"""What a watch would do, before it is saved."""

from collections.abc import Sequence
from pathlib import Path
from typing import Unpack

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from feedstill.filtering.aspects import group_words
from feedstill.filtering.indexed_past import newest_first
from feedstill.filtering.past import Past
from feedstill.filtering.topic import Document
from feedstill.filtering.training import WordlessError
from feedstill.index.reader import Index
from feedstill.index.storage import has_index
from feedstill.live.alerts import Alert, alerts_numbered, scratch_alerts, store_alerts
from feedstill.live.database import reading
from feedstill.live.interests import Interest, WatchOptions
from feedstill.live.matching import find_matches, past_before, within_folder
from feedstill.live.watches import watch_rows
from feedstill.support.errors import PathArg

PREVIEWED = 2000
"""At most so many entries, and at most half of all: the others are the past."""


class Preview(Struct, frozen=True):
    entries: int
    """How many of the latest were looked at."""
    alerts: list[Alert]
    """Newest first. They are not stored, and have the id 0."""


class Aspect(Struct, frozen=True):
    """One subject of a watch's examples. If it is not meant, its terms are the watch's `dropped_terms`."""

    terms: tuple[str, ...]
    """The weightiest first."""


def preview_watch(index_dir: PathArg, name: str = "", **options: Unpack[WatchOptions]) -> Preview:
    """What a watch would have alerted on lately. With a name, it is that watch with these options changed."""
    interest = Interest().changed(options)
    if name:
        with reading(index_dir) as database:
            (row,) = watch_rows(database, [name])
            interest = Interest.stored(row).changed(options).taught(database, name)
    interest.check(index_dir, row["folder"] if name else "")
    if not has_index(Path(index_dir)):
        return Preview(0, [])
    index = Index(index_dir)
    entries = index.entry_numbers()
    watched = entries[within_folder(index, interest.folder)[index.catalog.extent_feeds[entries]]]
    recent = np.sort(newest_first(index, watched)[: min(PREVIEWED, (len(entries) + 1) // 2)])
    (matches,) = find_matches(index, [interest], recent)
    with scratch_alerts(index_dir) as database:
        alerts = alerts_numbered(database, store_alerts(database, index, name, matches))
    newest = sorted(alerts, key=lambda alert: (alert.date or 0, alert.id), reverse=True)
    return Preview(len(recent), [replace(alert, id=0) for alert in newest])


def find_aspects(examples: Sequence[str | Document], index_dir: PathArg) -> list[Aspect]:
    """The words of these examples in a few groups, each about one thing. The weightiest group comes first."""
    documents = Interest().changed({"examples": examples}).topic.examples
    past = past_before(Index(index_dir), np.empty(0, int)) if has_index(Path(index_dir)) else Past([])
    try:
        return [Aspect(tuple(words)) for words in group_words(documents, past)]
    except WordlessError:
        return []
