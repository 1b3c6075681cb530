"""Which texts mention a query: they have all of its words, or three of a longer one's."""

import numpy as np

from feedstill.analysis.function_words import function_words
from feedstill.index.counting import Scope
from feedstill.index.reader import Index
from feedstill.index.term_vectors import BOILERPLATE_REPEATS
from feedstill.model.query import Field, Term
from feedstill.retrieval.plan import Plan
from feedstill.support.arrays import Bools, Floats, Ints, ranges

_MOST_WORDS_NEEDED = 3
_AROUND = np.array([-3, -2, -1, 1, 2, 3])
_MULTIPLIERS = np.full(len(_AROUND), 0x2545F4914F6CDD1D).cumprod()


def _topic_terms(index: Index, plan: Plan) -> list[str]:
    """The query's terms, less its function words if it has others."""
    return [term for term in plan.terms if term not in function_words(index.analyzer)] or plan.terms


def count_words(index: Index, plan: Plan, scope: Scope) -> tuple[Ints, Floats, Floats]:
    """For each word in each member that has it: the member's place, the count, and the word's share.

    Shares add up to 1 over the query, and a rare word's is greater.
    """
    terms = _topic_terms(index, plan)
    counts = index.counter.count(list(map(Term, terms)), scope)
    having = index.counter.feed_frequencies[index.counter.numbers(terms)]
    rarity = np.log((len(index) + 1) / (having + 0.5)) * (having > 0)
    return counts.places, counts.counts, np.repeat(rarity / (rarity.sum() or 1.0), np.diff(counts.starts))


def find_mentions(index: Index, plan: Plan, scope: Scope, field: Field | None = None) -> tuple[Bools, Floats]:
    """Whether each member mentions the query, and how often it has the query's words, on average."""
    # A joined term stands for all its words, as wifi does for Wi-Fi.
    joined = {term: last - first + 1 for first, last, term in plan.reading.compounds} if plan.reading else {}
    terms = _topic_terms(index, plan)
    counts = index.counter.count([Term(term, field) for term in terms], scope)
    worth = np.repeat([joined.get(term, 1) for term in terms], np.diff(counts.starts))
    words = max(1, sum(term not in joined for term in terms))
    mentioned = np.bincount(counts.places, worth, len(scope)) >= min(words, _MOST_WORDS_NEEDED)
    return mentioned, np.bincount(counts.places, worth * counts.counts, len(scope)) / words


def place_mentions(index: Index, plan: Plan, entries: Ints) -> tuple[Bools, Bools]:
    """Whether an entry has the query's rarest word in its title; only in a passage that its feed repeats."""
    positions = min(map(index.counter.positions, index.counter.numbers(plan.terms).tolist()), key=len)
    starts, owners = index.catalog.extent_starts, index.catalog.extent_feeds[entries]
    firsts, ends = (
        positions.searchsorted(starts[each].astype(positions.dtype)) for each in (entries, entries + 1)
    )
    places = np.repeat(np.arange(len(entries)), ends - firsts)
    around = positions[ranges(firsts, ends - firsts), None] + _AROUND
    inside = (around >= starts[entries[places], None]) & (around < starts[entries[places] + 1, None])
    # A hash of each occurrence's feed and surroundings.
    passages = (index.postings.tokens.take(around, mode="clip") * inside) @ _MULTIPLIERS + owners[places]
    _, kinds, repeats = np.unique(passages, return_inverse=True, return_counts=True)
    repeated = ends > firsts
    repeated[places[repeats[kinds] <= BOILERPLATE_REPEATS]] = False
    title_ends = starts[entries] + index.catalog.extent_title_spans[entries]
    return positions.searchsorted(title_ends.astype(positions.dtype)) > firsts, repeated
