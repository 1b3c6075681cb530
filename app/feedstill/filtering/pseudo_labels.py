"""Training sets from rankings: the best documents are taken to be relevant, and the others not."""

import tempfile
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from feedstill.formats.experiments.runs import read_ranking as read_ranking
from feedstill.formats.rows import one_column, one_column_each
from feedstill.model.analyzer import AnalyzerSettings
from feedstill.model.feed import Skipped
from feedstill.model.run import Ranking
from feedstill.model.system import System
from feedstill.support.errors import FeedstillError, PathArg
from feedstill.support.files import replacing


@dataclass(frozen=True)
class Agreement:
    """How the documents labelled 1 compare with true judgments."""

    relevant: int
    retrieved: int
    relevant_retrieved: int
    recall: float
    precision: float
    f1: float

    @classmethod
    def of(cls, relevant: int, retrieved: int, both: int) -> Agreement:
        f1 = 2 * both / max(relevant + retrieved, 1)
        return cls(relevant, retrieved, both, both / max(relevant, 1), both / max(retrieved, 1), f1)


def rank_documents(
    inputs: PathArg | Iterable[PathArg],
    query: str,
    system: System | PathArg = "bm25",
    *,
    analyzer: AnalyzerSettings | None = None,
    wiki: PathArg | None = None,
    on_skip: Callable[[Skipped], object] = lambda _: None,
) -> Ranking:
    """Rank every document of some files and folders. Those that the system does not find come last."""
    from feedstill.index.build import build_index
    from feedstill.retrieval.searcher import Searcher
    from feedstill.retrieval.systems import load_system

    system = load_system(system)
    with tempfile.TemporaryDirectory(prefix="feedstill-") as folder:
        report = build_index(inputs, Path(folder, "index"), analyzer=analyzer or system.analyzer)
        for skipped in report.skipped:
            on_skip(skipped)
        if _uses_embeddings(system):
            from feedstill.semantic.vectors import embed_index

            embed_index(Path(folder, "index"))
        searcher = Searcher(Path(folder, "index"), wiki)
        if not any(searcher.index.analyzer.analyze(query)):
            raise FeedstillError(f"the query {query!r} has no searchable words, only stopwords or signs")
        found = searcher.rank(query, system, hits=report.feeds)
        rest = sorted(set(searcher.index.feed_ids) - set(found.ids))
    lowest = found.scores.min(initial=1)
    return Ranking(
        [*found.ids, *rest], np.append(found.scores, [0 if lowest > 0 else lowest - 1] * len(rest))
    )


def pseudo_label(
    ranking: Ranking,
    *,
    threshold: float | None = None,
    top: int | None = None,
    lower: float | None = None,
    bottom: int | None = None,
) -> dict[str, int]:
    """Label 1 the scores above `threshold`, or the `top` documents, and the others 0.

    With `lower` only scores up to it get a 0, and with `bottom` only the last so many. The rest get no label.
    """
    if (threshold is None) == (top is None):
        raise FeedstillError("give either a threshold or a number of top documents")
    if threshold is not None and lower is not None and lower > threshold:
        raise FeedstillError(f"the lower threshold {lower:g} is above the threshold {threshold:g}; swap them")
    positives = top if threshold is None else int((ranking.scores > threshold).sum())
    first_negative = max(
        positives or 0,
        0 if lower is None else int((ranking.scores > lower).sum()),
        0 if bottom is None else len(ranking) - bottom,
    )
    return dict.fromkeys(ranking.ids[:positives], 1) | dict.fromkeys(ranking.ids[first_negative:], 0)


def agreement(labels: Mapping[str, int], judgments: Mapping[str, int]) -> Agreement:
    """Compare one topic's labels with its true judgments."""
    relevant, retrieved = _positives(judgments), _positives(labels)
    return Agreement.of(len(relevant), len(retrieved), len(relevant & retrieved))


def sweep_threshold(ranking: Ranking, judgments: Mapping[str, int]) -> list[tuple[float, Agreement]]:
    """Every threshold that gives other labels, from the highest: each in as few digits as will do."""
    relevant = _positives(judgments)
    hits = np.cumsum([0, *(id in relevant for id in one_column_each(ranking.ids))]).tolist()
    scores = ranking.scores.tolist()
    # A threshold below the last score labels everything 1.
    scores += [score - 1 for score in scores[-1:]]
    return [
        (_round_between(score, scores[above - 1]), Agreement.of(len(relevant), above, hits[above]))
        for above, score in enumerate(scores)
        if above and score < scores[above - 1]
    ]


def write_scores(ranking: Ranking, path: PathArg) -> None:
    """Rows of `docid score`, best first, in full precision."""
    _write_rows((f"{one_column(id)} {score + 0.0!r}" for id, score in ranking), path)


def write_labels(topic: str, labels: Mapping[str, int], path: PathArg) -> None:
    """Rows of `topic docid label`, which `track --examples` reads."""
    _write_rows((f"{one_column(topic)} {one_column(id)} {label}" for id, label in labels.items()), path)


def _uses_embeddings(system: System) -> bool:
    if system.fusion is None:
        return system.weights.semantic > 0
    return any(_uses_embeddings(member.system) for member in system.fusion.members)


def _round_between(low: float, high: float) -> float:
    """A short number from `low` up to, but not including, `high`."""
    candidates = (round((low + high) / 2, digits) for digits in range(1, 18))
    return next((number for number in candidates if low <= number < high), low)


def _write_rows(rows: Iterable[str], path: PathArg) -> None:
    with replacing(path) as scratch:
        scratch.write_bytes("".join(f"{row}\n" for row in rows).encode())


def _positives(grades: Mapping[str, int]) -> set[str]:
    return {one_column(id) for id, grade in grades.items() if grade > 0}
