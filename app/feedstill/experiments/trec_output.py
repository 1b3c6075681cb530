"""What the trec_eval program prints: rows of measure, topic and value."""

from collections.abc import Collection, Iterator

import numpy as np

from feedstill.experiments.evaluation import Evaluation
from feedstill.experiments.measures import parse_measures
from feedstill.experiments.measuring import is_count, summarise
from feedstill.experiments.trec_names import SETS, trec_name, trec_order


def trec_rows(
    evaluation: Evaluation, measures: Collection[str], *, level: int, per_topic: bool, complete: bool
) -> Iterator[str]:
    """`complete` is trec_eval's -c: without it, the means leave out the topics that have no hits."""
    names = [trec_name(measure, level) or label for label, measure in parse_measures(measures, level).items()]
    order = sorted(range(len(names)), key=lambda row: trec_order(names[row]))
    topics = evaluation.topics
    for run, values, answered in zip(evaluation.runs, evaluation.values, evaluation.answered, strict=True):
        for column in sorted(np.flatnonzero(answered), key=topics.__getitem__) if per_topic else ():
            for row in order:
                if not names[row].startswith(("num_q", "gm_")):
                    yield _row(names[row], topics[column], values[row, column])
        if len(evaluation.runs) > 1 or any(name in SETS for name in measures):
            yield f"{'runid':22}\tall\t{run}"
        counted = values if complete or not answered.any() else values[:, answered]
        yield from (_row(names[row], "all", summarise(names[row], counted[row])) for row in order)


def _row(name: str, topic: str, value: float) -> str:
    return f"{name:22}\t{topic}\t{value:.{0 if is_count(name) else 4}f}"
