"""Decides which entries of an index match which interests."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from feedstill.analysis.phrases import TextBatch
from feedstill.filtering.indexed_past import IndexedPast, latest
from feedstill.filtering.learning import Learner, Lesson
from feedstill.filtering.reading import document_of
from feedstill.filtering.settings import TrackerSettings
from feedstill.filtering.training import WordlessError
from feedstill.index.reader import Index
from feedstill.live.database import reading
from feedstill.live.interests import Interest
from feedstill.live.subscribing.folders import members_of
from feedstill.retrieval.operators import passing_extents
from feedstill.support.arrays import Bools, Ints

PAST_WORDS = 3_000_000
"""A watch learns from the latest entries that have so many words: about 40,000 posts, or 4,000 articles."""
_BATCH_WORDS = 500_000


class Match(NamedTuple):
    entry: int
    score: float
    probability: float | None
    reason: str


def learn(interest: Interest, learner: Learner, among: Bools | None = None) -> Lesson | None:
    """None if there are no words to learn from, though there may be a phrase of stopwords to look for."""
    with suppress(WordlessError):
        return learner.learn(
            replace(interest.topic, query=interest.query.text), interest.settings, among=among
        )
    return None


def past_before(index: Index, entries: Ints) -> IndexedPast:
    earlier = np.setdiff1d(index.entry_numbers(), entries, assume_unique=True)
    return IndexedPast(index, latest(index, earlier, PAST_WORDS))


def within_folder(index: Index, folder: str) -> Bools:
    """By feed number. A folder that is gone has no feeds."""
    inside = np.full(len(index), not folder)
    if folder:
        with reading(index.path) as database:
            numbers = map(index.find_feed, members_of(database, folder))
        inside[[number for number in numbers if number is not None]] = True
    return inside


def find_matches(index: Index, interests: Sequence[Interest], entries: Ints) -> list[list[Match]]:
    """For each interest, among these entries, whose numbers ascend. All other entries are the past."""
    past = past_before(index, entries)
    learner, lessons = Learner(past, TrackerSettings()), []
    for interest in interests:
        passing = passing_extents(index, interest.query)
        lessons.append(learn(interest, learner, None if passing is None else passing[past.entries]))
    folders = {folder: within_folder(index, folder) for folder in {each.folder for each in interests}}

    found: list[list[Match]] = [[] for _ in interests]
    for numbers in _batches(index, entries):
        stored = list(index.entries(numbers))
        documents = [document_of(entry, entry.feed_id) for entry in stored]
        tokens = index.analyzer.tokenize([document.text for document in documents])
        batch = learner.read(documents, tokens)
        texts = TextBatch.of(tokens, index.analyzer, index.catalog.extent_title_spans[numbers])
        titles = TextBatch.of(index.analyzer.tokenize([entry.title for entry in stored]), index.analyzer)
        for interest, lesson, matches in zip(interests, lessons, found, strict=True):
            query = interest.query
            passing = texts.passing(query) & folders[interest.folder][index.catalog.extent_feeds[numbers]]
            if lesson is None:
                chosen = numbers[passing & bool(query.required)].tolist()
                matches += (Match(number, 0, None, "It has the phrase.") for number in chosen)
                continue
            scores, probabilities, accepted = lesson.decide(batch)
            in_title = titles.having_every_word(query.text)
            rows = np.flatnonzero(passing & (accepted | in_title)).tolist()
            for row, words in zip(rows, lesson.explain(batch, rows, 3), strict=True):
                reason = "Its title has the query." if in_title[row] else _reason([word for word, _ in words])
                score, probability = round(float(scores[row]), 3), round(float(probabilities[row]), 3)
                matches.append(Match(int(numbers[row]), score, probability, reason))
    return found


def _batches(index: Index, entries: Ints) -> Iterator[Ints]:
    # An entry takes room even if it has few words.
    sizes = np.cumsum(index.catalog.extent_lengths[entries] + 50, dtype=np.int64) // _BATCH_WORDS
    return iter(np.split(entries, np.flatnonzero(np.diff(sizes)) + 1))


def _reason(words: Sequence[str]) -> str:
    if not words:
        return "Its feed often writes on the topic."
    *others, last = (f"“{word}”" for word in words)
    return f"It has the words {', '.join(others)} and {last}." if others else f"It has the word {last}."
