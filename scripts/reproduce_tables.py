"""Prints one table of every preset and the real Anserini, on every collection.

On Anserini's analyzer, it fails if one of our five baselines is over 0.002 MAP from Anserini's.
"""

import argparse
import sys
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np

from feedstill import (
    AnalyzerSettings,
    FeedstillError,
    Index,
    Searcher,
    build_index,
    embed_index,
    preset_names,
)
from feedstill.cli.terminal import notice
from feedstill.experiments import Evaluation, Experiment, compare
from feedstill.experiments.anserini import BASELINES, PREFIX
from feedstill.experiments.tables import Cell, ResultTable, measure_cell

BASELINE = f"{PREFIX}qld-rm3"
"""The best of Anserini's on the feed collections in the docs."""
MEASURES = ("MAP", "P@10")
TOLERANCE = 0.002


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("collections", type=Path, nargs="+", help="folders of topics*, qrels* and the inputs")
    parser.add_argument("--indexes", type=Path, default=Path("indexes"), help="holds an index for each")
    parser.add_argument("--wiki", help="a Wikipedia index, for the presets that use one")
    parser.add_argument("--semantic", action="store_true", help="embed the feeds, for `hybrid`")
    parser.add_argument("--output", type=Path, help="keep each collection's runs and report here")
    parser.add_argument(
        "--analyzer", choices=("anserini", "default"), default="anserini", help="ours (default: %(default)s)"
    )
    args = parser.parse_args(arguments)
    evaluations = {}
    for folder in map(Path.resolve, args.collections):
        index = args.indexes / f"{folder.name}-{args.analyzer}"
        topics, qrels = (
            min(folder.glob(pattern), default=folder / pattern) for pattern in ("topics*", "qrels*")
        )
        build_index(
            set(folder.glob("[!.]*")) - {topics, qrels},
            index,
            analyzer=AnalyzerSettings(name=args.analyzer),
            progress=True,
        )
        if args.semantic:
            embed_index(index, progress=True)
        systems = [BASELINE, *(PREFIX + name for name in BASELINES), *usable_presets(Index(index), args.wiki)]
        experiment = Experiment(
            systems=tuple(dict.fromkeys(systems)),
            index=str(index),
            wiki=args.wiki,
            topics=str(topics),
            qrels=str(qrels),
            measures=MEASURES,
        )
        comparison = compare(experiment, progress=notice)
        if args.output:
            comparison.save(args.output / folder.name)
        evaluations[folder.name] = comparison.evaluation
    print(joint_table(evaluations).to_markdown(), end="")
    if args.analyzer != "anserini":
        print(f"\nOur rows use the {args.analyzer} analyzer, and Anserini's its own.")
        return 0
    faults = [f"{name}: {fault}" for name, each in evaluations.items() for fault in mismatches(each)]
    for fault in faults:
        notice(fault)
    return int(bool(faults))


def joint_table(evaluations: Mapping[str, Evaluation]) -> ResultTable:
    columns = [(name, each, measure) for name, each in evaluations.items() for measure in MEASURES]
    rows = [
        [Cell(run), *(measure_cell(each, run, m) if run in each.runs else Cell("") for _, each, m in columns)]
        for run in dict.fromkeys(run for each in evaluations.values() for run in each.runs)
    ]
    caption = f"* differs from {BASELINE} at p < 0.05 ({columns[0][1].method})."
    return ResultTable(["system", *(f"{name} {measure}" for name, _, measure in columns)], rows, caption)


def usable_presets(index: Index, wiki: str | None) -> Iterator[str]:
    searcher = Searcher(index, wiki)
    for name in preset_names():
        try:
            searcher.rank("feed", name, 1)
        except FeedstillError as error:
            notice(f"leaving out {name}: {error}")
        else:
            yield name


def mismatches(evaluation: Evaluation) -> Iterator[str]:
    for name in BASELINES:
        ours, theirs = (evaluation.values[evaluation.runs.index(run), 0] for run in (name, PREFIX + name))
        if abs(gap := ours.mean() - theirs.mean()) > TOLERANCE:
            topic = evaluation.topics[int(np.argmax(np.abs(ours - theirs)))]
            yield f"{name} is {gap:+.4f} MAP from Anserini's, and differs most on topic {topic}"


if __name__ == "__main__":
    try:
        sys.exit(main())
    except FeedstillError as error:
        sys.exit(str(error))
