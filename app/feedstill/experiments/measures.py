"""Measures by the names that ir_measures, trec_eval and the papers give them."""

import ast
import re
from collections.abc import Sequence
from typing import Any

import ir_measures

from feedstill.support.errors import FeedstillError

type Measure = Any
"""One of ir_measures' measures."""

_FAMILIES = {name.lower(): measure for name, measure in ir_measures.measures.registry.items()}
_NOTATION = re.compile(r"([\w-]+)(?:\((.*)\))?(?:@(.+))?")


def parse_measures(names: Sequence[str]) -> dict[str, Measure]:
    """Each measure under the label that a table gives it."""
    # A comma inside brackets separates a measure's parameters.
    words = [word for name in names for word in re.findall(r"(?:[^\s,(]|\([^()]*+\)|\()+", name)]
    if not words:
        raise FeedstillError("name at least one measure, such as MAP")
    return {_label(measure): measure for measure in map(parse_measure, words)}


def parse_one_measure(name: str) -> tuple[str, Measure]:
    measure = parse_measure(name.strip())
    return _label(measure), measure


def parse_measure(name: str) -> Measure:
    for parse in (_from_notation, ir_measures.parse_trec_measure):
        # ir_measures reports a bad name or parameter in any of these ways.
        try:
            (measure,) = parse(name)
            measure.validate_params()
            supported = ir_measures.DefaultPipeline.supports(measure)
        except ValueError, SyntaxError, KeyError, TypeError, AssertionError, RecursionError:
            continue
        if supported and all(0 < measure.params.get(key, 1) < 2**31 for key in ("cutoff", "rel")):
            return measure
    raise FeedstillError(
        f"cannot compute the measure {name[:60]!r}; try MAP, R-prec, P@10, nDCG@10, RR, R@100, Bpref, "
        "Judged@10 or 'AP(rel=2)'"
    )


def _from_notation(name: str) -> list[Measure]:
    """`P(rel=2)@5`, built from its parts, since ir_measures' own parser fails on Python 3.14."""
    parts = _NOTATION.fullmatch(name)
    call = parts and ast.parse(f"measure({parts[2] or ''})", mode="eval").body
    if not parts or not isinstance(call, ast.Call) or call.args:
        raise ValueError(name)
    family = _FAMILIES[parts[1].lower().replace("-", "")]
    measure = family(**{str(each.arg): ast.literal_eval(each.value) for each in call.keywords})
    return [measure @ ast.literal_eval(parts[3]) if parts[3] else measure]


def _label(measure: Measure) -> str:
    return re.sub(r"^AP", "MAP", str(measure)).replace("Rprec", "R-prec")
