"""Measures by the names that ir_measures, trec_eval and the papers give them."""

import ast
import re
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

import ir_measures

from feedstill.experiments.formulas import has_formula
from feedstill.experiments.trec_names import from_trec_name
from feedstill.support.errors import FeedstillError

type Measure = Any
"""One of ir_measures' measures."""
type MeasureArg = str | Measure

_FAMILIES = {name.lower(): measure for name, measure in ir_measures.measures.registry.items()}
_NOTATION = re.compile(r"([\w-]+)(?:\((.*)\))?(?:@(.+))?")
# A comma inside brackets, or before a number as in `P.5,10`, separates a measure's parameters.
_WORD = re.compile(r"(?:[^\s,(]|\([^()]*+\)|\(|,(?=[\d.]++(?!\w)))+")
# ir_measures reports a bad name or parameter in any of these ways.
_BAD_MEASURE = (ValueError, SyntaxError, KeyError, TypeError, AssertionError, RecursionError, MemoryError)


def parse_measures(given: MeasureArg | Iterable[MeasureArg], level: int = 1) -> dict[str, Measure]:
    """Each measure under the label that a table gives it. `level` is the lowest grade that is relevant."""
    listed = [given] if isinstance(given, str) or not isinstance(given, Iterable) else given
    words = [word for each in listed for word in (_WORD.findall(each) if isinstance(each, str) else [each])]
    if not words:
        raise FeedstillError("name at least one measure, such as MAP")
    measures = [_at_level(measure, level) for word in words for measure in _parse(word)]
    return {_label(measure): measure for measure in measures}


def parse_one_measure(given: MeasureArg) -> tuple[str, Measure]:
    first, *others = parse_measures(given).items()
    if others:
        raise FeedstillError(f"{given} stands for several measures; choose one, such as {first[0]}")
    return first


def _parse(word: MeasureArg) -> list[Measure]:
    for parse in (_from_notation, from_trec_name) if isinstance(word, str) else (lambda measure: [measure],):
        with suppress(*_BAD_MEASURE):
            if all(map(_is_computable, measures := parse(word))):
                return measures
    raise FeedstillError(
        f"cannot compute the measure {str(word)[:60]!r}; try MAP, R-prec, P@10, nDCG@10, RR, R@100, Bpref, "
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


def _is_computable(measure: object) -> bool:
    if not isinstance(measure, ir_measures.Measure):
        return False
    measure.validate_params()
    gains = measure.params.get("gains", {})
    return (
        all(0 < measure.params.get(key, 1) < 2**31 for key in ("cutoff", "rel"))
        and all(0 <= measure.params.get(key, 0) <= 1000 for key in ("recall", "beta"))
        and all(isinstance(grade, int) and abs(gain) < 1e100 for grade, gain in gains.items())
        and (
            has_formula(measure)
            or measure.NAME == "trec_eval"
            or ir_measures.DefaultPipeline.supports(measure)
        )
    )


def _at_level(measure: Measure, level: int) -> Measure:
    return (
        measure(rel=level)
        if level != 1 and "rel" in measure.SUPPORTED_PARAMS and measure["rel"] == 1
        else measure
    )


def _label(measure: Measure) -> str:
    return re.sub(r"^Rprec\b", "R-prec", re.sub(r"^AP", "MAP", str(measure)))
