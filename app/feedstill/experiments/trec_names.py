"""trec_eval's names for measures, both ways, and those of its measures that ir_measures lacks."""

import re
from typing import TYPE_CHECKING, ClassVar

import ir_measures

if TYPE_CHECKING:
    from feedstill.experiments.measures import Measure

ORDER = (
    *("num_q", "num_ret", "num_rel", "num_rel_ret", "map", "gm_map", "Rprec", "bpref", "recip_rank"),
    *(
        "iprec_at_recall",
        "P",
        "recall",
        "infAP",
        "gm_bpref",
        "Rprec_mult",
        "utility",
        "11pt_avg",
        "binG",
        "G",
    ),
    *("ndcg", "ndcg_rel", "Rndcg", "ndcg_cut", "map_cut", "relative_P", "success", "set_P", "set_relative_P"),
    *("set_recall", "set_map", "set_F", "num_nonrel_judged_ret"),
)
"""trec_eval's measures, as it lists them."""
SETS = ("official", "set", "all_trec")

_WITH_PARAMETERS = re.compile(r"(.+?)(?:[._](\d+(?:\.\d+)?(?:,\d+(?:\.\d+)?)*))?")
_DEFAULTS = {
    "Rprec_mult": "0.2,0.4,0.6,0.8,1,1.2,1.4,1.6,1.8,2",
    "relative_P": "5,10,15,20,30,100,200,500,1000",
}
_GRADED = ("G", "ndcg_rel", "Rndcg")
_ONLY_TREC = (
    *_DEFAULTS,
    *_GRADED,
    "gm_map",
    "gm_bpref",
    "utility",
    "11pt_avg",
    "binG",
    "num_nonrel_judged_ret",
)


class TrecMeasure(ir_measures.Measure):  # type: ignore[misc]
    """A measure that only trec_eval's own code knows."""

    NAME = "trec_eval"
    SUPPORTED_PARAMS: ClassVar = {
        "name": ir_measures.measures.ParamInfo(dtype=str, required=True),
        "rel": ir_measures.measures.ParamInfo(dtype=int),
    }

    def __repr__(self) -> str:
        level = self.params.get("rel", 1)
        return str(self["name"]) + (f"(rel={level})" if level != 1 else "")


def from_trec_name(name: str) -> list[Measure]:
    """`map`, `P_5`, `P.5,10`, or a set such as `P` or `official`. Any other name is a ValueError."""
    if name in SETS:
        from pytrec_eval import supported_nicknames

        return [
            each for member in ORDER if member in supported_nicknames[name] for each in from_trec_name(member)
        ]
    family, parameters = _split(name)
    if family not in ORDER or (parameters and family in _ONLY_TREC and family not in _DEFAULTS):
        raise ValueError(name)
    if family not in _ONLY_TREC:
        return list(ir_measures.parse_trec_measure(name))
    if family not in _DEFAULTS:
        return [TrecMeasure(name=name) if family in _GRADED else TrecMeasure(name=name, rel=1)]
    values = (parameters or _DEFAULTS[family]).split(",")
    if not all(0.01 <= float(value) <= 1e6 for value in values):
        raise ValueError(name)
    spelt = (f"{float(value):.2f}" if family == "Rprec_mult" else int(value) for value in values)
    return [TrecMeasure(name=f"{family}_{value}", rel=1) for value in spelt]


def trec_name(measure: Measure, level: int = 1) -> str | None:
    """What `trec_eval -l LEVEL` calls the measure, if it has it."""
    parameter = measure.params.get(measure.AT_PARAM)
    suffix = "" if parameter is None else f"_{parameter:.2f}" if measure.NAME == "IPrec" else f"_{parameter}"
    if measure.params.get("rel", level) != level:
        return None
    if isinstance(measure, TrecMeasure):
        return str(measure["name"])
    plain = measure(rel=1) if "rel" in measure.params else measure
    for family in ORDER:
        try:
            if from_trec_name(family + suffix) == [plain]:
                return family + suffix
        except ValueError:
            continue
    return None


def trec_order(name: str) -> tuple[int, float]:
    family, parameter = _split(name)
    return (ORDER.index(family), float(parameter or 0)) if family in ORDER else (len(ORDER), 0)


def _split(name: str) -> tuple[str, str]:
    parts = _WITH_PARAMETERS.fullmatch(name)
    return (parts[1], parts[2] or "") if parts else (name, "")
