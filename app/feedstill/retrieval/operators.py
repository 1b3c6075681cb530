"""A query's words and operators, applied to an index."""

from collections.abc import Sequence
from dataclasses import replace

from feedstill.analysis.analyzer import Reading
from feedstill.analysis.phrases import TextBatch
from feedstill.index.catalog import ENTRY
from feedstill.index.reader import Index
from feedstill.model.operators import MAX_QUERY_CHARACTERS, ParsedQuery, parse_operators
from feedstill.model.query import Window, Words
from feedstill.support.arrays import Bools, Ints
from feedstill.support.errors import FeedstillError

NO_WORDS = "The query has no searchable words, only stopwords or signs."

_SPACED_PER_CLOSED = 10


def read_queries(index: Index, texts: Sequence[str]) -> list[Reading]:
    """For ranking. Two words count as one only where the index often writes them so, and not by a slip."""
    if any(len(text) > MAX_QUERY_CHARACTERS for text in texts):
        raise FeedstillError(f"the query is longer than {MAX_QUERY_CHARACTERS:,} characters")
    readings, counter = index.analyzer.read_all(texts), index.counter
    terms = [term for reading in readings for _, _, term in reading.closed]
    counts = dict(zip(terms, counter.frequencies[counter.numbers(terms)].tolist(), strict=True))

    def is_usual(words: Words, term: str) -> bool:
        if not (most := counts[term] * _SPACED_PER_CLOSED):
            return False
        return bool(counter.count([Window("od", 1, words, "any")], counter.all_feeds).frequencies[0] <= most)

    return [
        replace(
            each,
            closed=tuple((a, b, term) for a, b, term in each.closed if is_usual(each.words[a : b + 1], term)),
        )
        for each in readings
    ]


def operators_notice(index: Index, query: str) -> str | None:
    """For a query that found nothing: why, if its operators are the reason."""
    parsed = parse_operators(query)
    if not parsed.selects:
        return None
    if not parsed.text:
        return "The query only says what to leave out; add a word to search for."
    texts, is_entry = indexed_texts(index), index.catalog.extent_fields == ENTRY
    having, passing = texts.having_any_word(parsed.text) & is_entry, texts.passing(parsed) & is_entry
    if not passing.any() or (having.any() and not (having & passing).any()):
        return "No entry fits the query's phrases, +words and -words."
    return None


def passing_extents(index: Index, query: ParsedQuery) -> Bools | None:
    """By extent number, or None without operators. A feed's title and description count as texts too."""
    return indexed_texts(index).passing(query) if query.selects else None


def indexed_texts(index: Index) -> TextBatch:
    def find(term: str) -> tuple[int, Ints]:
        number = int(index.counter.numbers([term])[0])
        return number, index.counter.positions(number)

    postings = index.postings
    return TextBatch(
        index.analyzer,
        postings.tokens,
        postings.joined,
        index.catalog.extent_starts,
        index.catalog.extent_title_spans,
        find,
    )
