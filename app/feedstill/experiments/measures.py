"""Measures by the names that ir_measures, trec_eval and the papers give them."""

import re
from collections.abc import Sequence
from typing import Any

import ir_measures

from feedstill.support.errors import FeedstillError

type Measure = Any
"""One of ir_measures' measures."""

_NAMES = {name.lower(): name for name in ir_measures.measures.registry} | {"r-prec": "Rprec", "recall": "R"}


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
    spelt = re.sub(r"^[A-Za-z_-]+", lambda word: _NAMES.get(word[0].lower(), word[0]), name)
    for parse in (lambda: [ir_measures.parse_measure(spelt)], lambda: ir_measures.parse_trec_measure(name)):
        # ir_measures reports a bad name or parameter in any of these ways.
        try:
            (measure,) = parse()
            measure.validate_params()
            supported = ir_measures.DefaultPipeline.supports(measure)
        except ValueError, NameError, KeyError, TypeError, AssertionError, RecursionError:
            continue
        if supported and all(0 < measure.params.get(key, 1) < 2**31 for key in ("cutoff", "rel")):
            return measure
    raise FeedstillError(
        f"cannot compute the measure {name[:60]!r}; try MAP, R-prec, P@10, nDCG@10, RR, R@100, Bpref, "
        "Judged@10 or 'AP(rel=2)'"
    )


def _label(measure: Measure) -> str:
    return re.sub(r"^AP", "MAP", str(measure)).replace("Rprec", "R-prec")
