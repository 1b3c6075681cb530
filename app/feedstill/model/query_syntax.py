"""Prints and parses the query tree in Indri's syntax.

A bare word is analysed, and a quoted one is an index term as it stands. Inside a window `#any` holds
a stopword's place.
"""

import math
import re
from collections.abc import Callable
from typing import Literal, NoReturn, cast

from msgspec.structs import replace

from feedstill.model.query import (
    FIELDS,
    Combine,
    Field,
    Leaf,
    Query,
    Term,
    Weighted,
    Window,
    Words,
    phrase,
    trim,
)
from feedstill.support.errors import FeedstillError

MAX_NESTING = 100

_TOKEN = re.compile(
    r"""\s*(?:
        (?P<gap>\#any\b)
      | \#(?P<operator>[a-z]*)(?P<size>[0-9]{0,9})(?:\[(?P<context>\w*)\])?\s*\(
      | (?P<close>\))
      | "(?P<quoted>(?:[^"\\]|\\.)+)"
      | (?P<word>(?:(?!\.\(|\.(?:FIELDS)(?![^\s)]))[^\s()"\#])+)
    )(?:\.\((?P<own>\w*)\)|\.(?P<field>\w+))?""".replace("FIELDS", "|".join(FIELDS)),
    re.VERBOSE | re.IGNORECASE | re.DOTALL,
)
_WINDOWS: dict[str, Literal["od", "uw", "near", "around"]] = {
    "": "od",
    "od": "od",
    "uw": "uw",
    "near": "near",
    "around": "around",
}


def format_query(query: Query, analyze: Callable[[str], Words] | None = None) -> str:
    """Given the index's `analyze`, quotes the terms that it would change."""

    def word(text: str | None) -> str:
        if text is None:
            return "#any"
        if re.fullmatch(r"\w+", text) and (analyze is None or analyze(text) == (text,)):
            return text
        return '"' + re.sub(r'["\\]', r"\\\g<0>", text) + '"'

    def suffix(leaf: Leaf) -> str:
        return "" if leaf.field is None else f".({leaf.field})" if leaf.own_statistics else f".{leaf.field}"

    match query:
        case Term():
            return word(query.text) + suffix(query)
        case Window():
            name = "1" if (query.kind, query.size) == ("od", 1) else f"{query.kind}{query.size}"
            return f"#{name}({' '.join(map(word, query.words))}){suffix(query)}"
        case Combine():
            children = " ".join(format_query(child, analyze) for child in query.children)
            return f"#combine{'[entry]' * query.per_entry}({children})"
        case Weighted():
            pairs = zip(query.weights, query.children, strict=True)
            return f"#{query.kind}({' '.join(f'{w!r} {format_query(child, analyze)}' for w, child in pairs)})"


def parse_query(text: str, analyze: Callable[[str], Words] | None = None) -> Query:
    """Without `analyze`, every word is taken as an index term."""
    parser = _Parser(text.rstrip(), analyze or (lambda word: (word,)))
    children = []
    while parser.at < len(parser.text):
        children.append(parser.node(parser.next(), 0))
    kept = tuple(filter(None, children))
    return kept[0] if len(kept) == 1 else Combine(kept)


class _Parser:
    def __init__(self, text: str, analyze: Callable[[str], Words]) -> None:
        self.text, self._analyze = text, analyze
        self.at = self._token_start = 0

    def next(self) -> re.Match[str]:
        self._token_start = self.at
        token = _TOKEN.match(self.text, self.at)
        if token is None:
            self._fail("a `)` is missing" if self.at == len(self.text) else "expected a word or an operator")
        self.at = token.end()
        return token

    def node(self, token: re.Match[str], depth: int) -> Query | None:
        """None for a stopword."""
        if depth > MAX_NESTING:
            self._fail(f"operators are nested more than {MAX_NESTING} deep")
        if token["word"] or token["quoted"]:
            return self._restricted(phrase(self._words(token)), token)
        if token["operator"] is None:
            self._fail("`)` closes nothing" if token["close"] else "#any belongs inside a window")
        self._refuse_field(token)
        name, context = token["operator"].lower(), token["context"]
        if context is not None and (name, context.lower()) != ("combine", "entry"):
            self._fail("only #combine[entry] is known")
        if name in _WINDOWS and int(token["size"] or 0) > 0:
            return self._window(_WINDOWS[name], int(token["size"]))
        if name not in ("combine", "weight", "wsum") or token["size"]:
            self._fail("unknown operator; use #combine, #weight, #wsum, #1, #odN or #uwN")
        weights, children = [], []
        while not (token := self.next())["close"]:
            weight = 1.0
            if name != "combine":
                weight, token = self._weight(token), self.next()
            if child := self.node(token, depth + 1):
                weights.append(weight)
                children.append(child)
        self._refuse_field(token)
        if not children:
            return None
        if name == "combine":
            return Combine(tuple(children), per_entry=context is not None)
        if not sum(weights):
            self._fail("the weights are all zero")
        return Weighted(tuple(weights), tuple(children), "weight" if name == "weight" else "wsum")

    def _window(self, kind: Literal["od", "uw", "near", "around"], size: int) -> Leaf | None:
        collected: list[str | None] = []
        while not (token := self.next())["close"]:
            if token["operator"] is not None or token["own"] or token["field"]:
                self._fail("a window holds plain words only")
            collected += [None] if token["gap"] else self._words(token)
        words = trim(tuple(collected))
        if kind in ("near", "around") and len(words) != 2:
            self._fail(f"#{kind} takes two terms")
        return self._restricted(Window(kind, size, words) if len(words) > 1 else phrase(words), token)

    def _words(self, token: re.Match[str]) -> Words:
        if token["quoted"]:
            return (re.sub(r"\\(.)", r"\1", token["quoted"], flags=re.DOTALL),)
        return self._analyze(token["word"])

    def _weight(self, token: re.Match[str]) -> float:
        try:
            weight = float(token[0])
        except ValueError:
            weight = math.nan
        if not 0 <= weight < 1e100:
            self._fail("expected a weight of 0 or more")
        return weight

    def _restricted(self, leaf: Leaf | None, token: re.Match[str]) -> Leaf | None:
        name = token["field"] if token["own"] is None else token["own"]
        if name is None or leaf is None:
            return leaf
        if name.lower() not in FIELDS:
            self._fail(f"unknown field; use {', '.join(FIELDS)}")
        return replace(leaf, field=cast(Field, name.lower()), own_statistics=token["own"] is not None)

    def _refuse_field(self, token: re.Match[str]) -> None:
        if token["own"] is not None or token["field"]:
            self._fail("only words and windows take a field")

    def _fail(self, problem: str) -> NoReturn:
        rest = self.text[self._token_start :].strip()
        place = f"at character {self._token_start + 1} ({rest[:20]!r})" if rest else "at its end"
        raise FeedstillError(f"cannot parse the query {place}: {problem}")
