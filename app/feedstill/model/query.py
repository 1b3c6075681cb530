"""The query tree. Its words are index terms, which are never analysed again."""

from collections.abc import Iterator
from typing import Literal

from msgspec import Struct

type Field = Literal["title", "description", "header", "entry", "any"]
"""`header` is the feed's title and description. `any` is all fields: a window stays inside one text."""

FIELDS: tuple[Field, ...] = ("title", "description", "header", "entry", "any")

type Words = tuple[str | None, ...]
"""Terms in their order in a text, with None where a stopword stood."""


class Term(Struct, frozen=True):
    text: str
    field: Field | None = None
    """Only occurrences in this field count."""
    own_statistics: bool = False
    """Lengths come from the field too: Indri's `t.(f)` as against `t.f`."""


class Window(Struct, frozen=True):
    """`od` and `uw` are Indri's ordered and unordered windows; `near` and `around` are Lucene's spans."""

    kind: Literal["od", "uw", "near", "around"]
    size: int
    words: Words
    field: Field | None = None
    own_statistics: bool = False


class Combine(Struct, frozen=True):
    """The mean of the children's scores; with `per_entry`, for each entry on its own."""

    children: tuple[Query, ...]
    per_entry: bool = False


class Weighted(Struct, frozen=True):
    """`weight` is the weighted mean of the scores, and `wsum` that of the probabilities they stand for."""

    weights: tuple[float, ...]
    children: tuple[Query, ...]
    kind: Literal["weight", "wsum"] = "weight"


type Leaf = Term | Window
type Query = Leaf | Combine | Weighted

LEAVES = (Term, Window)


def leaves(query: Query) -> Iterator[Leaf]:
    if isinstance(query, LEAVES):
        yield query
    else:
        for child in query.children:
            yield from leaves(child)


def terms_of(leaf: Leaf) -> tuple[str, ...]:
    return (leaf.text,) if isinstance(leaf, Term) else tuple(word for word in leaf.words if word)


def trim(words: Words) -> Words:
    """Without the stopwords at either end."""
    kept = [place for place, word in enumerate(words) if word]
    return words[kept[0] : kept[-1] + 1] if kept else ()


def phrase(words: Words, field: Field | None = None) -> Leaf | None:
    """The leaf that matches these words side by side, if any of them is a term."""
    words = trim(words)
    if len(words) > 1:
        return Window("od", 1, words, field)
    return Term(words[0]) if words and words[0] else None
