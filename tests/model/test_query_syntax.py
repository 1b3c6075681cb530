from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from feedstill import FeedstillError
from feedstill.model.query import FIELDS, Combine, Term, Weighted, Window
from feedstill.model.query_syntax import format_query, parse_query

words = st.text(min_size=1, max_size=6)
places = st.sampled_from([(None, False), *((field, own) for field in FIELDS for own in (True, False))])
terms = st.builds(lambda text, place: Term(text, *place), words, places)
windows = st.builds(
    lambda kind, size, first, middle, last, place: Window(kind, size, (first, *middle, last), *place),
    *(
        st.sampled_from(["od", "uw"]),
        st.integers(1, 50),
        words,
        st.lists(words | st.none(), max_size=2),
        words,
        places,
    ),
)
trees = st.recursive(
    terms | windows,
    lambda inner: (
        st.builds(Combine, st.lists(inner, min_size=1, max_size=3).map(tuple), st.booleans())
        | st.builds(
            lambda pairs, kind: Weighted(*zip(*pairs, strict=True), kind),
            st.lists(st.tuples(st.floats(1e-60, 1e9), inner), min_size=1, max_size=3),
            st.sampled_from(["weight", "wsum"]),
        )
    ),
    max_leaves=8,
)


@given(trees)
def test_what_is_printed_parses_back(tree):
    assert parse_query(format_query(tree)) == tree


@given(
    st.lists(
        st.sampled_from([*'()#". \\', "#1(", "#weight(", "#combine[entry](", "a", "0.5", ".(title)", "#any"])
    )
)
def test_any_text_parses_or_is_refused_clearly(pieces):
    with suppress(FeedstillError):
        tree = parse_query("".join(pieces))
        assert parse_query(format_query(tree)) == tree


def test_a_dot_inside_a_word_is_no_field():
    assert parse_query("example.com x.title") == Combine((Term("example.com"), Term("x", "title")))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("#combine(a", "a `\\)` is missing"),
        ("a)", "closes nothing"),
        ("#weight(a b)", "expected a weight"),
        ("#weight(0 a)", "all zero"),
        ("#band(a b)", "unknown operator"),
        ("a.(body)", "unknown field"),
        ("#1(a #1(b c))", "plain words"),
        ("#combine(" * 5000, "nested more than 100"),
    ],
)
def test_mistakes_are_named(text, message):
    with pytest.raises(FeedstillError, match=message):
        parse_query(text)
