"""A segment: exact counts and positions for a batch of feed lines, as immutable arrays.

A *row* is one text: a feed's title, its description or an entry. A *slot* is one field of one line of
the record. A line that replaces texts takes their terms back with negative counts in its slots.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass, fields
from itertools import pairwise
from pathlib import Path
from typing import Self

import numpy as np

from feedstill.corpus.identity import digest
from feedstill.index.analysis import GAP, Tokens
from feedstill.index.storage import load_array
from feedstill.support.arrays import Ints, Records, ranges, starts_of
from feedstill.support.compiling import compiled

TITLE, DESCRIPTION, ENTRY = range(3)
FIELD_BITS = 2
UNKNOWN_TIME = -(2**63)

ROW = np.dtype(
    [(name, "<u8") for name in ("key", "guid", "link", "title", "text")]
    + [(name, "<i8") for name in ("date", "as_of", "updated", "first_seen", "offset")]
    + [(name, "<i4") for name in ("size", "revision", "position", "span", "length", "slot")]
    + [("backlog", "?")]
)
"""`offset` and `size` place the text in feeds.jsonl; `span` counts its stopwords, and `length` does not."""

WORDLIKE, PLAIN = 1, 2
"""Kinds of term: one that has letters and is no single Latin one; one that Anserini's RM3 admits."""
_IS_WORDLIKE = re.compile(r"(?![a-z]$).*?[^\W\d_]").match
_IS_PLAIN = re.compile(r"[a-z0-9]{2,20}").fullmatch


@dataclass(frozen=True)
class Arrays:
    """Arrays that are kept as one .npy file each."""

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        for field in fields(self):
            np.save(folder / f"{field.name}.npy", getattr(self, field.name))

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(*(load_array(folder / f"{field.name}.npy") for field in fields(cls)))


@dataclass(frozen=True)
class Segment(Arrays):
    feed_ids: Ints
    """The lines' feed ids in UTF-8, cut by `feed_id_starts`."""
    feed_id_starts: Ints
    rows: Records
    retired: Ints
    """Rows of the index, numbered through all segments, that these lines replace."""
    tokens: Ints
    """The rows' terms, one row after another."""
    term_hashes: Ints
    """Ascending; a term's number is its place here."""
    term_letters: Ints
    term_starts: Ints
    term_kinds: Ints
    term_frequencies: Ints
    """A column per field."""
    posting_starts: Ints
    posting_slots: Ints
    posting_counts: Ints
    occurrence_starts: Ints
    occurrence_rows: Ints
    occurrence_offsets: Ints

    def find(self, hashes: Ints) -> Ints:
        """The terms' numbers; GAP, which has no postings, for those that are absent."""
        places = np.searchsorted(self.term_hashes, hashes) % len(self.term_hashes)
        return np.where(self.term_hashes[places] == hashes, places, GAP)

    def term(self, number: int) -> str:
        return self.term_letters[self.term_starts[number] : self.term_starts[number + 1]].tobytes().decode()


def hash_terms(terms: Iterable[str]) -> Ints:
    return np.fromiter(map(digest, terms), np.uint64)


def pack_strings(strings: Iterable[str]) -> tuple[Ints, Ints]:
    encoded = [string.encode() for string in strings]
    sizes = np.fromiter(map(len, encoded), np.int64, len(encoded))
    return np.frombuffer(b"".join(encoded), np.uint8), starts_of(sizes)


def unpack_strings(letters: Ints, starts: Ints) -> list[str]:
    data, cuts = letters.tobytes(), starts.tolist()
    return [data[start:end].decode() for start, end in pairwise(cuts)]


def make_segment(
    feed_ids: list[str], rows: Records, tokens: Tokens, retired: Ints, retired_slots: Ints
) -> Segment:
    """`tokens` holds the texts of `rows`, and then those of the retired rows."""
    hashes = hash_terms(tokens.terms)
    order = np.argsort(hashes)
    renumbered = np.argsort(order).astype(np.int32)[tokens.numbers]
    letters, starts = pack_strings(tokens.terms)
    sizes = np.diff(starts)[order]
    kinds = [WORDLIKE * bool(_IS_WORDLIKE(term)) + PLAIN * bool(_IS_PLAIN(term)) for term in tokens.terms]
    rows["span"] = np.diff(tokens.starts)[: len(rows)]
    rows["length"] = tokens.lengths()[: len(rows)]
    slots = np.concatenate([rows["slot"], retired_slots]).astype(np.int32)
    return Segment(
        *pack_strings(feed_ids),
        rows,
        retired,
        renumbered[: tokens.starts[len(rows)]],
        hashes[order],
        letters[ranges(starts[order], sizes)],
        starts_of(sizes),
        np.array(kinds, np.uint8)[order],
        *_invert(renumbered, tokens.starts, slots, len(rows), len(hashes)),
    )


@compiled
def _invert(
    tokens: Ints, starts: Ints, slots: Ints, row_count: int, term_count: int
) -> tuple[Ints, Ints, Ints, Ints, Ints, Ints, Ints]:
    """A counting sort by term. Texts from `row_count` on are retired: they count -1 and have no positions."""
    frequencies = np.zeros((term_count, 3), np.int64)
    # A term's last slot, next posting and next occurrence lie together, so a token costs one cache miss.
    state = np.zeros((term_count, 3), np.int32)
    state[:, 0] = -1
    for text in range(len(slots)):
        for term in tokens[starts[text] : starts[text + 1]]:
            if term != GAP:
                state[term, 1] += state[term, 0] != slots[text]
                state[term, 2] += text < row_count
                state[term, 0] = slots[text]
    posting_starts = np.zeros(term_count + 1, np.int64)
    occurrence_starts = np.zeros(term_count + 1, np.int64)
    for term in range(term_count):
        posting_starts[term + 1] = posting_starts[term] + state[term, 1]
        occurrence_starts[term + 1] = occurrence_starts[term] + state[term, 2]
        state[term, 0], state[term, 1], state[term, 2] = -1, posting_starts[term], occurrence_starts[term]
    posting_slots = np.empty(posting_starts[-1], np.int32)
    counts = np.zeros(posting_starts[-1], np.int32)
    rows = np.empty(occurrence_starts[-1], np.int32)
    offsets = np.empty(occurrence_starts[-1], np.int32)
    for text in range(len(slots)):
        for offset in range(starts[text + 1] - starts[text]):
            term = tokens[starts[text] + offset]
            if term == GAP:
                continue
            if state[term, 0] != slots[text]:
                state[term, 0] = posting_slots[state[term, 1]] = slots[text]
                state[term, 1] += 1
            counts[state[term, 1] - 1] += 1 if text < row_count else -1
            if text < row_count:
                rows[state[term, 2]], offsets[state[term, 2]] = text, offset
                state[term, 2] += 1
    for term in range(term_count):
        for at in range(posting_starts[term], posting_starts[term + 1]):
            frequencies[term, posting_slots[at] % (1 << FIELD_BITS)] += counts[at]
    return frequencies, posting_starts, posting_slots, counts, occurrence_starts, rows, offsets
