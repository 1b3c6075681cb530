import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from feedstill.index.windows import match_window
from feedstill.model.query import Window

texts = st.text("abc", max_size=30)
queries = st.text("abc", min_size=2, max_size=4)


def starts(kind, size, words, text):
    positions = {
        word: np.array([n for n, each in enumerate(text) if each == word], np.int64) for word in "abc"
    }
    return match_window(Window(kind, size, tuple(words)), positions)[0].tolist()


def without_overlaps(spans):
    kept, last = [], -1
    for first, end in spans:
        if first > last:
            kept, last = [*kept, first], end
    return kept


@given(texts, queries, st.integers(1, 4))
def test_ordered_windows_against_a_plain_scan(text, words, size):
    def end_from(at):
        for word in words[1:]:
            at = text.find(word, at + 1, at + 1 + size)
            if at < 0:
                return None
        return at

    spans = [(at, end_from(at)) for at, word in enumerate(text) if word == words[0]]
    assert starts("od", size, words, text) == without_overlaps(span for span in spans if span[1] is not None)


@given(texts, queries, st.integers(2, 8))
def test_unordered_windows_against_a_plain_scan(text, words, size):
    def end_from(at):
        ends = range(at, min(at + size, len(text)))
        return next(
            (e for e in ends if all(text[at : e + 1].count(w) >= words.count(w) for w in words)), None
        )

    spans = [(at, end_from(at)) for at, word in enumerate(text) if word in words]
    assert starts("uw", size, words, text) == without_overlaps(span for span in spans if span[1] is not None)
