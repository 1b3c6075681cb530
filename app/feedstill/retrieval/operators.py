"""A query's operators, applied to an index."""

from feedstill.analysis.phrases import TextBatch
from feedstill.index.reader import Index
from feedstill.model.operators import ParsedQuery
from feedstill.support.arrays import Bools, Ints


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
