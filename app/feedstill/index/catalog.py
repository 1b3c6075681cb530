"""What is known of each feed and each of its texts without reading them.

Feeds are numbered in order of id. An *extent* is one text of a feed: its title, its description, and then
each of its entries, oldest first. Extents, and their words' *positions*, are numbered through all feeds.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import xxhash

from feedstill.index.array_files import Arrays
from feedstill.support.arrays import Bools, Ints

TITLE, DESCRIPTION, ENTRY = range(3)
"""The fields, which are also the places of a feed's first extents."""
UNKNOWN_TIME = -(2**63)


@dataclass(frozen=True)
class Catalog(Arrays):
    """Each array of `starts` ends with the total."""

    feed_ids: Ints
    """UTF-8, cut by `feed_id_starts`."""
    feed_id_starts: Ints
    feed_starts: Ints
    """Each feed's first extent."""
    feed_record_starts: Ints
    feed_sample_starts: Ints
    """Where the feed's bytes start in the two JSONL files."""
    extent_starts: Ints
    """Each extent's first position."""
    extent_title_spans: Ints
    """How many of an entry's positions its title takes."""
    extent_lengths: Ints
    """Without stopwords."""
    extent_keys: Ints
    """An entry's id, as a number."""
    extent_title_digests: Ints
    extent_text_digests: Ints
    """Of all that is searched besides the title."""
    extent_copy_keys: Ints
    """A row for each: see `copy_keys`."""
    extent_dates: Ints
    extent_first_seen: Ints
    extent_revisions: Ints
    extent_backlog: Bools
    extent_draws: Ints
    """How often the entry is in its feed's sample."""
    extent_places: Ints
    """A row for each, which says where it lies in the record: see `record.Place`."""

    @cached_property
    def extent_feeds(self) -> Ints:
        return np.repeat(np.arange(len(self.feed_starts) - 1, dtype=np.int32), np.diff(self.feed_starts))

    @cached_property
    def extent_fields(self) -> Ints:
        fields = np.full(len(self.extent_keys), ENTRY, np.uint8)
        fields[self.feed_starts[:-1] + TITLE], fields[self.feed_starts[:-1] + DESCRIPTION] = (
            TITLE,
            DESCRIPTION,
        )
        return fields

    @cached_property
    def field_extents(self) -> Ints:
        """A row for each field and one for the end, with the extent at which it starts in each feed."""
        return np.vstack([self.feed_starts[:-1] + np.arange(ENTRY + 1)[:, None], self.feed_starts[1:]])

    @cached_property
    def feed_lengths(self) -> Ints:
        """A column for each field."""
        totals = np.zeros(len(self.extent_lengths) + 1, np.int64)
        np.cumsum(self.extent_lengths, out=totals[1:])
        return np.diff(totals[self.field_extents], axis=0).T

    @cached_property
    def feed_positions(self) -> Ints:
        """Each feed's first position, and then the total."""
        return self.extent_starts[self.feed_starts]

    @cached_property
    def feed_spans(self) -> Ints:
        """Lengths with stopwords."""
        return np.diff(self.feed_positions)

    def fingerprint(self) -> str:
        """Of the feeds' ids and texts."""
        fingerprint = xxhash.xxh3_128(self.feed_ids.data)
        fingerprint.update(self.feed_starts.data)
        # A sum, since the order of entries of one date depends on the fetches that brought them.
        named = self.extent_keys * np.uint64(3) + self.extent_title_digests
        totals = np.append(np.uint64(0), (named * np.uint64(5) ^ self.extent_text_digests).cumsum())
        fingerprint.update(np.diff(totals[self.feed_starts]).data)
        return fingerprint.hexdigest()
