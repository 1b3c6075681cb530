"""The DET plot and the threshold sweep, in whichever format the file's suffix names."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from scipy.special import ndtri

from feedstill.filtering.evaluation import TrackingEvaluation
from feedstill.filtering.pseudo_labels import sweep_threshold
from feedstill.model.run import Ranking
from feedstill.support.errors import PathArg
from feedstill.support.files import replacing

_FALSE_ALARM_TICKS = np.array([0.01, 0.1, 0.5, 2, 5, 10, 20, 40])
_MISS_TICKS = np.array([1, 2, 5, 10, 20, 40, 60, 80, 90])
_EDGE = 1e-7


def plot_det(evaluations: Mapping[str, TrackingEvaluation], path: PathArg) -> None:
    """Miss against false-alarm rate on normal-deviate axes. A dot marks the decisions that were made."""
    with _axes(path) as axes:
        for name, evaluation in evaluations.items():
            mean = evaluation.mean
            curve = ndtri(np.clip(evaluation.det, _EDGE, 1 - _EDGE))
            (line,) = axes.plot(*curve, label=f"{name} (min Cdet {mean.min_cdet:.3f})")
            axes.plot(ndtri(mean.false_alarm), ndtri(mean.miss), "o", color=line.get_color())
        for axis, ticks in ((axes.xaxis, _FALSE_ALARM_TICKS), (axes.yaxis, _MISS_TICKS)):
            axis.set_ticks(ndtri(ticks / 100), [f"{tick:g}" for tick in ticks])
        axes.set(xlim=ndtri(_FALSE_ALARM_TICKS[[0, -1]] / 100), ylim=ndtri(_MISS_TICKS[[0, -1]] / 100))
        axes.set(xlabel="False alarms (%)", ylabel="Misses (%)")


def plot_sweep(ranking: Ranking, judgments: Mapping[str, int], path: PathArg) -> None:
    """Recall, precision and F1 against the threshold."""
    sweep = sweep_threshold(ranking, judgments)
    # The labels change where the threshold falls below a document's score.
    edges = [*(ranking.scores[agreement.retrieved - 1] for _, agreement in sweep), sweep[-1][0]]
    with _axes(path) as axes:
        for name in ("Recall", "Precision", "F1"):
            values = [getattr(agreement, name.lower()) for _, agreement in sweep]
            axes.stairs(values[::-1], edges[::-1], baseline=None, linewidth=1.5, label=name)
        axes.set(xlabel="Threshold", ylim=(0, 1.02))


@contextmanager
def _axes(path: PathArg) -> Iterator[Axes]:
    figure = Figure((6, 5), dpi=130, layout="constrained")
    axes = figure.subplots()
    axes.grid(color="#e4e4e4")
    axes.set_axisbelow(True)
    yield axes
    figure.legend(loc="outside upper center", ncols=2 if axes.lines else 3, frameon=False)
    with replacing(path) as scratch:
        figure.savefig(scratch, format=Path(path).suffix[1:].lower() or "png")
