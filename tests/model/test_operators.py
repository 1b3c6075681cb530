import pytest

from feedstill import FeedstillError
from feedstill.model.operators import ParsedQuery, parse_operators


@pytest.mark.parametrize(
    ("query", "text", "required", "excluded"),
    [
        ("linux -windows", "linux", (), ("windows",)),
        ('+tea "green leaf" cup', "tea green leaf cup", ("tea", "green leaf"), ()),
        ('tea -"earl grey" +"jasmine"', "tea jasmine", ("jasmine",), ("earl grey",)),
        ("+C++ -.NET -e-mail", "C++", ("C++",), (".NET", "e-mail")),
        ("“green tea” −milk", "green tea", ("green tea",), ("milk",)),
        ("„grüner Tee“ 好喝「咖啡豆」", "grüner Tee 好喝 咖啡豆", ("grüner Tee", "咖啡豆"), ()),
        ('"a -b" "c"', "a -b c", ("a -b", "c"), ()),
        ('"unclosed -word', '"unclosed', (), ("word",)),
        ('tea ""', "tea", (), ()),
    ],
)
def test_operators(query, text, required, excluded):
    assert parse_operators(query) == ParsedQuery(text, required, excluded)


@pytest.mark.parametrize(
    "query",
    ["C++", "e-mail", "a - b + c", "ls --all", '"green tea', '12" or 7" records', "x+y", '-"open', "-", ""],
)
def test_plain_text(query):
    assert parse_operators(query) == ParsedQuery(query)
    assert not parse_operators(query).selects


def test_an_endless_query_is_refused():
    with pytest.raises(FeedstillError, match="longer than 100,000"):
        parse_operators("a " * 60_000)
