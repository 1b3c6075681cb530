"""The HTML report of a comparison: one file, with its plots inside it."""

import base64
import io
import warnings
from collections.abc import Sequence
from importlib.resources import files
from typing import Any

import jinja2
import matplotlib
import numpy as np
from matplotlib.figure import Figure

from feedstill.experiments.evaluation import Evaluation, evaluate
from feedstill.experiments.tables import ResultTable, per_topic_table
from feedstill.formats.experiments.topic_ids import match_topics
from feedstill.model.run import Qrels, Run, Topic
from feedstill.support.arrays import Floats

RECALL_LEVELS = tuple(level / 10 for level in range(11))

# Okabe and Ito's colours, which colour-blind readers can tell apart.
_COLOURS = ("#000000", "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")
_BETTER, _WORSE = _COLOURS[1:3]
_MOST_LABELS = 60
_STYLE: dict[Any, object] = {
    "svg.hashsalt": "feedstill",
    "svg.fonttype": "none",
    "text.parse_math": False,
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": "#e4e4e4",
}


def render_report(
    table: ResultTable, evaluation: Evaluation, runs: Sequence[Run], qrels: Qrels, topics: Sequence[Topic]
) -> str:
    spelt = match_topics({topic.id for topic in topics}, qrels)
    titles = {spelt[topic.id]: topic.title for topic in topics if topic.id in spelt}
    labels = [_shorten(f"{topic} {titles.get(topic, '')}") for topic in evaluation.topics]
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        # The browser draws the text, in whatever font has its letters.
        warnings.filterwarnings("ignore", "Glyph .* missing")
        curves = _data_url(_curves_figure(evaluation.runs, precision_at_recall(qrels, runs)))
        differences = [
            (run, _data_url(_differences_figure(values[0] - evaluation.values[0, 0], labels, evaluation)))
            for run, values in zip(evaluation.runs[1:], evaluation.values[1:], strict=True)
        ]
    template: jinja2.Template = jinja2.Template(
        files(__package__).joinpath("report.html").read_text("utf-8"), autoescape=True
    )
    return template.render(
        summary=table,
        evaluation=evaluation,
        curves=curves,
        differences=differences,
        per_topic=per_topic_table(evaluation),
        titles=titles,
    )


def precision_at_recall(qrels: Qrels, runs: Sequence[Run]) -> Floats:
    """Each run's interpolated precision at the eleven recall levels, averaged over topics."""
    means: Floats = evaluate(qrels, runs, [f"IPrec@{level}" for level in RECALL_LEVELS]).values.mean(axis=2)
    return means


def _curves_figure(names: Sequence[str], precisions: Floats) -> Figure:
    figure = Figure((9, 4.4), layout="constrained")
    axes = figure.subplots()
    lines = [
        axes.plot(
            RECALL_LEVELS,
            curve,
            color=_COLOURS[place % len(_COLOURS)],
            linestyle=("-", "--", ":")[place // len(_COLOURS) % 3],
            marker="os^Dv"[place % 5],
            markersize=5,
            fillstyle="none",
            linewidth=1.3,
            clip_on=False,
        )[0]
        for place, curve in enumerate(precisions)
    ]
    axes.set(xlabel="Recall", ylabel="Interpolated precision", xlim=(0, 1), ylim=(0, 1))
    axes.grid()
    figure.legend(lines, [_shorten(name) for name in names], loc="outside right upper", frameon=False)
    return figure


def _differences_figure(differences: Floats, labels: Sequence[str], evaluation: Evaluation) -> Figure:
    order = np.argsort(-differences, kind="stable")
    labelled = len(order) <= _MOST_LABELS
    figure = Figure((9, 3.8 if labelled else 2.8), layout="constrained")
    axes = figure.subplots()
    if labelled:
        colours = np.where(differences[order] > 0, _BETTER, _WORSE).tolist()
        axes.bar(range(len(order)), differences[order], color=colours)
        axes.set_xticks(range(len(order)), [labels[place] for place in order], rotation=90, fontsize=8)
    else:
        axes.stairs(np.maximum(differences[order], 0), fill=True, color=_BETTER)
        axes.stairs(np.minimum(differences[order], 0), fill=True, color=_WORSE)
        axes.set_xlabel("Topics, from the largest gain to the largest loss")
    # One scale for every system, so that their plots can be compared by eye.
    reach = 1.05 * float(np.abs(evaluation.values[:, 0] - evaluation.values[0, 0]).max()) or 1.0
    axes.set(ylabel=f"Difference in {evaluation.measures[0].replace('MAP', 'AP')}", ylim=(-reach, reach))
    axes.margins(x=0.01)
    axes.axhline(0, color="black", linewidth=0.8)
    axes.grid(axis="y")
    return figure


def _data_url(figure: Figure) -> str:
    image = io.BytesIO()
    figure.savefig(image, format="svg", metadata={"Date": None})
    return "data:image/svg+xml;base64," + base64.b64encode(image.getvalue()).decode()


def _shorten(text: str, length: int = 28) -> str:
    text = "".join(filter(str.isprintable, text)).strip()
    return text if len(text) <= length else text[: length - 1] + "…"
