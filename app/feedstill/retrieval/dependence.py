"""The dependence model of Metzler and Croft (2005): a query's words, with phrases and windows of them."""

from collections.abc import Container, Sequence
from itertools import combinations, pairwise

from feedstill.model.query import Combine, Field, Query, Term, Weighted, Window, Words, trim
from feedstill.model.system import Dependence

_SPAN_PER_WORD = 4


def dependence_model(
    words: Words,
    settings: Dependence,
    field: Field | None = None,
    joined: Sequence[str] = (),
    minor: Container[str] = (),
) -> Query:
    """Over one field with its own statistics, or over the whole feed or entry.

    `joined` are terms that stand for several of the words, as wifi does for Wi-Fi.
    `minor` are the language's function words.
    """
    places = [place for place, word in enumerate(words) if word]
    terms = [word for word in words if word]
    own = field is not None
    singles = tuple(Term(term, field, own) for term in (*terms, *joined))
    # Headers are scored on a scale of their own, on which one with a minor word alone could come first.
    least = 0.0 if field == "header" and settings.function_words < 1 else settings.function_words
    shares = tuple(least if each.text in minor or _is_small_number(each.text) else 1.0 for each in singles)
    bag = Combine(singles) if len(set(shares)) < 2 else Weighted(shares, singles)
    if len(terms) < 2 or settings.model == "none":
        return bag

    ordered: list[Query]
    unordered: list[Query]
    if settings.model == "lucene-sequential":
        ordered = [Window("near", 1, pair, field, own) for pair in pairwise(terms)]
        unordered = [Window("around", 8, pair, field, own) for pair in pairwise(terms)]
    else:
        if settings.model == "full" and len(terms) <= settings.full_up_to:
            runs = list(combinations(places, 2))
            subsets = [subset for size in range(2, len(terms) + 1) for subset in combinations(terms, size)]
        else:
            runs, subsets = list(pairwise(places)), list(pairwise(terms))
        # The end of one entry and the start of the next are neighbours by accident, so windows stay in one.
        inside = field or "any"
        ordered = [Window("od", 1, words[first : last + 1], inside, own) for first, last in runs]
        unordered = [Window("uw", _SPAN_PER_WORD * len(subset), subset, inside, own) for subset in subsets]
    weights = [settings.terms, settings.ordered, settings.unordered]
    parts: list[Query] = [bag, Combine(tuple(ordered)), Combine(tuple(unordered))]
    if settings.whole and len(terms) <= settings.full_up_to:
        weights.append(settings.whole)
        parts.append(Window("od", 1, trim(words), field or "any", own))
    return Weighted(tuple(weights), tuple(parts))


def _is_small_number(term: str) -> bool:
    """Like a function word, it says little outside its phrase: "formula 1" is not about "1 Samuel"."""
    return len(term) <= 2 and term.isdecimal()
