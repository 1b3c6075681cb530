"""A query's words and operators, applied to an index."""

from dataclasses import replace

from feedstill.analysis.analyzer import Reading
from feedstill.analysis.phrases import TextBatch
from feedstill.index.catalog import ENTRY
from feedstill.index.reader import Index
from feedstill.model.operators import ParsedQuery, parse_operators
from feedstill.model.query import Window
from feedstill.support.arrays import Bools, Ints

NO_WORDS = "The query has no searchable words, only stopwords or signs."

_SPACED_PER_CLOSED = 10


def read_query(index: Index, text: str) -> Reading:
    """For ranking. Two words count as one only where the index often writes them so, and not by a slip."""
    reading, counter = index.analyzer.read(text), index.counter
    counts = counter.frequencies[counter.numbers([term for _, _, term in reading.closed])].tolist()
    usual = []
    for (first, last, term), count in zip(reading.closed, counts, strict=True):
        pair = [Window("od", 1, reading.words[first : last + 1], "any")]
        if count and counter.count(pair, counter.all_feeds).frequencies[0] <= count * _SPACED_PER_CLOSED:
            usual.append((first, last, term))
    return replace(reading, closed=tuple(usual))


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
