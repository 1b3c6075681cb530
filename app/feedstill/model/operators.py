"""The operators that people type into a query: `"a phrase"`, `+word` and `-word`."""

import re
from dataclasses import dataclass

from feedstill.support.errors import FeedstillError

MAX_QUERY_CHARACTERS = 100_000

# Keyboards and word processors have their own signs and quotes.
_PLUS, _MINUS, _QUOTES = "+＋", "\\-−–－", '"＂“”„«»「」'
_CLAUSE = re.compile(
    rf"""
      (?: (?<!\S) (?: [{_PLUS}] | ([{_MINUS}]) ) )?
      (?: (?<![A-Za-z0-9]) [{_QUOTES}] ([^{_QUOTES}]*+) [{_QUOTES}]  # not the inches of 12" records
        | (?<=[{_PLUS}{_MINUS}]) (?<!\S.) (?![{_PLUS}{_MINUS}{_QUOTES}]) (\S+) )
    """,
    re.VERBOSE,
)


@dataclass(frozen=True)
class ParsedQuery:
    text: str
    """What to rank by: the query without its signs, quotes and excluded words."""
    required: tuple[str, ...] = ()
    """An entry must have each of these words or phrases."""
    excluded: tuple[str, ...] = ()

    @property
    def selects(self) -> bool:
        return bool(self.required or self.excluded)


def parse_operators(query: str) -> ParsedQuery:
    """Whatever is no operator is plain text: `C++`, `e-mail`, a dash between spaces, an unclosed quote."""
    if len(query) > MAX_QUERY_CHARACTERS:
        raise FeedstillError(f"the query is longer than {MAX_QUERY_CHARACTERS:,} characters")
    required: dict[str, None] = {}
    excluded: dict[str, None] = {}

    def take(clause: re.Match[str]) -> str:
        minus, phrase, word = clause.groups("")
        if text := (phrase or word).strip():
            (excluded if minus else required)[text] = None
        return " " if minus else f" {text} "

    text = " ".join(_CLAUSE.sub(take, query).split())
    return ParsedQuery(text, tuple(required), tuple(excluded))
