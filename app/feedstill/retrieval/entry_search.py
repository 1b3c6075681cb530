"""Searches single entries: all of them, and not the sample that some feed models use."""

from collections import defaultdict
from collections.abc import Collection
from datetime import date
from typing import Annotated

import numpy as np
from msgspec import Meta
from msgspec.structs import asdict

from feedstill.index.catalog import ENTRY
from feedstill.index.reader import Index
from feedstill.model.copies import first_copies
from feedstill.model.operators import ParsedQuery, parse_operators
from feedstill.model.results import EntryResults, FeedRef, FoundEntry
from feedstill.model.settings import Count, checked
from feedstill.model.system import Dependence, Scoring
from feedstill.retrieval.dependence import dependence_model
from feedstill.retrieval.operators import NO_WORDS, indexed_texts, operators_notice, read_queries
from feedstill.retrieval.periods import in_period
from feedstill.retrieval.scoring import score
from feedstill.retrieval.snippets import show_entries
from feedstill.retrieval.suggestions import Speller
from feedstill.support.arrays import Bools, Floats, Ints

_SCORING = Scoring(mu=100.0)
_DEPENDENCE = Dependence(model="sequential")
_TABLE_SIZE = 1 << 20


def search_entries(
    index: Index,
    query: str,
    hits: int = 10,
    *,
    offset: int = 0,
    since: str | date | None = None,
    until: str | date | None = None,
    feeds: Collection[str] | None = None,
    newest: bool = False,
) -> EntryResults:
    """The best entries after the first `offset`, with the copies of an article as one.

    `since` and `until` are both included. An order by date cannot put partial matches last, so `newest`
    lists only the entries that have every word.
    """
    hits, offset = checked("hits", hits, Count), checked("offset", offset, Annotated[int, Meta(ge=0)])
    parsed = parse_operators(query)
    within = _in_feeds(index, feeds) & in_period(index.catalog.extent_dates, since, until)
    reading = read_queries(index, [parsed.text])[0]
    joined = [term for _, _, term in reading.compounds]
    terms = [*filter(None, reading.words), *joined]
    if not terms and not (parsed.required and reading.words):
        return EntryResults(query, [], 0, operators_notice(index, query) or NO_WORDS)

    matching = _matching(index, parsed, terms, every_word=newest)
    members = np.flatnonzero(matching & within)
    tree = dependence_model(reading.words, _DEPENDENCE, joined=joined)
    scores = score(index, [tree], index.counter.scope("entry", members), _SCORING)[0].values
    dates = index.catalog.extent_dates[members].astype(float)
    order = (scores, dates) if newest else (dates, scores)
    copies = _other_copies(index, members, order)
    articles = np.delete(np.arange(len(members)), [place for others in copies.values() for place in others])
    page = _highest(articles, order, offset + hits)[offset:].tolist()

    shown = show_entries(list(index.entries(members[page])), _by_rarity(index, terms), index.analyzer)
    found = []
    for rank, (place, entry) in enumerate(zip(page, shown, strict=True), offset + 1):
        headers = index.headers(index.catalog.extent_feeds[members[[place, *copies.get(place, ())]]])
        feed, *also_in = (FeedRef(header.id, header.title or header.id) for header in headers)
        found.append(
            FoundEntry(
                **asdict(entry),
                rank=rank,
                feed_id=feed.id,
                feed_title=feed.title,
                score=float(scores[place]),
                also_in=also_in,
            )
        )

    notice, suggestion = Speller(index).check(query)
    if not len(members) and not notice:
        notice = "No entry has all of these words." if newest else "No entry matches the query."
        notice = operators_notice(index, query) or notice
        if matching.any():
            notice = "Entries match the query, but none within these dates and feeds."
    return EntryResults(query, found, len(articles), notice, suggestion)


def _matching(index: Index, query: ParsedQuery, terms: list[str], every_word: bool) -> Bools:
    texts = indexed_texts(index)
    passing: Bools = texts.passing(query) & (index.catalog.extent_fields == ENTRY)
    if not terms:  # "to be or not to be"
        return passing
    return passing & (
        texts.having_every_word(query.text) if every_word else texts.having_any_word(query.text)
    )


def _by_rarity(index: Index, terms: list[str]) -> dict[str, float]:
    """Weights for cutting snippets, where a rare word tells most."""
    frequencies = index.counter.frequencies[index.counter.numbers(terms)]
    return {terms[place]: 1 / rank for rank, place in enumerate(frequencies.argsort(kind="stable"), 1)}


def _in_feeds(index: Index, ids: Collection[str] | None) -> Bools:
    """By extent. Ids that the index lacks are left out."""
    chosen = np.full(len(index), ids is None)
    asked = [ids] if isinstance(ids, str) else ids or ()
    chosen[[number for number in map(index.find_feed, asked) if number is not None]] = True
    return np.repeat(chosen, np.diff(index.catalog.feed_starts))


def _other_copies(index: Index, members: Ints, order: tuple[Floats, Floats]) -> dict[int, list[int]]:
    """For the highest copy of each article that has several, the others. All are places in `members`."""
    keys = index.catalog.extent_copy_keys.take(members, axis=0)
    ascending = np.sort(keys, axis=None)
    # A table by the keys' last bits is several times quicker than `isin`, and a few wrong guesses do no harm.
    recurs = np.zeros(_TABLE_SIZE, np.bool_)
    recurs[ascending[1:][ascending[1:] == ascending[:-1]] & (_TABLE_SIZE - 1)] = True
    guesses = recurs[keys & (_TABLE_SIZE - 1)] & (keys != 0)
    places = np.flatnonzero(guesses[:, 0] | guesses[:, 1])
    places = places[index.catalog.extent_dates[members[places]].argsort(kind="stable")]
    firsts = np.array(
        first_copies(keys[places].tolist(), index.catalog.extent_feeds[members[places]].tolist())
    )
    ranked = np.lexsort((places, -order[0][places], -order[1][places]))
    copies = defaultdict(list)
    for first, place in zip(firsts[ranked].tolist(), places[ranked].tolist(), strict=True):
        copies[first].append(place)
    return {highest: others for highest, *others in copies.values() if others}


def _highest(places: Ints, order: tuple[Floats, Floats], count: int) -> Ints:
    """By the second of `order`, and where that ties by the first."""
    minor, major = order
    if len(places) > count:
        places = places[major[places] >= np.partition(major[places], -count)[-count]]
    return places[np.lexsort((-minor[places], -major[places]))[:count]]
