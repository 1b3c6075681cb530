import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from tests.feeds import feed

from feedstill.index import matching
from feedstill.model.query import Window
from feedstill.support.arrays import starts_of

texts = st.lists(st.text("abc", max_size=30), max_size=3)
queries = st.text("abc", min_size=2, max_size=4)


def frozen(values, dtype):
    """As an index's arrays are, so that nothing more is compiled."""
    array = np.array(values, dtype)
    array.flags.writeable = False
    return array


def counts(kind, size, words, texts):
    """How many matches each text has."""
    lists = [[n for n, each in enumerate("".join(texts)) if each == word] for word in "abc"]
    sizes, bounds = (starts_of(np.array(list(map(len, each)), int)) for each in (lists, texts))
    positions = frozen(sizes, np.int64), frozen([n for each in lists for n in each], np.uint32)
    terms, bounds = np.array(["abc".index(word) for word in words]), frozen(bounds, np.int64)
    if kind == "od":
        steps, spread = np.minimum(np.arange(len(words)), 1), frozen([[], [], []], np.uint32)
        found = matching.match_ordered(positions, spread, terms, steps, size, bounds)
    else:
        found = matching.match_unordered(positions, *np.unique_counts(terms), size, bounds)
    return np.bincount(found, minlength=len(texts)).tolist()


def without_overlaps(spans):
    kept, last = [], -1
    for first, end in spans:
        if first > last:
            kept, last = [*kept, first], end
    return kept


@given(texts, queries, st.integers(1, 4))
def test_ordered_windows_against_a_plain_scan(texts, words, size):
    def end_from(text, at):
        for word in words[1:]:
            at = text.find(word, at + 1, at + 1 + size)
            if at < 0:
                return None
        return at

    def count(text):
        spans = [(at, end_from(text, at)) for at, word in enumerate(text) if word == words[0]]
        return len(without_overlaps(span for span in spans if span[1] is not None))

    assert counts("od", size, words, texts) == list(map(count, texts))


@given(texts, queries, st.integers(2, 8))
def test_unordered_windows_against_a_plain_scan(texts, words, size):
    def end_from(text, at):
        ends = range(at, min(at + size, len(text)))
        return next(
            (e for e in ends if all(text[at : e + 1].count(w) >= words.count(w) for w in words)), None
        )

    def count(text):
        spans = [(at, end_from(text, at)) for at, word in enumerate(text) if word in words]
        return len(without_overlaps(span for span in spans if span[1] is not None))

    assert counts("uw", size, words, texts) == list(map(count, texts))


def test_a_window_goes_on_from_the_end_of_a_joined_word(searcher_of):
    texts = ["a Wi-Fi signal", "a wifi signal", "Wi-Fi and a signal", "wifi cheap signal"]
    counter = searcher_of(*(feed(str(n), text) for n, text in enumerate(texts))).index.counter
    assert counter.count([Window("od", 1, ("wifi", "signal"))], counter.all_feeds).places.tolist() == [0, 1]
