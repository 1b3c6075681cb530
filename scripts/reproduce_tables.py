"""Prints, for each collection, the table of every preset and the real Anserini.

It fails if one of our five baselines is further from Anserini's than 0.002 MAP.
"""

import argparse
import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from feedstill import FeedstillError, Index, Searcher, build_index, preset_names
from feedstill.cli.terminal import notice
from feedstill.experiments import Evaluation, Experiment, compare
from feedstill.experiments.anserini import BASELINES, PREFIX

BASELINE = f"{PREFIX}qld-rm3"
"""The best of Anserini's on the collections in the docs."""
TOLERANCE = 0.002


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "collections", type=Path, nargs="+", help="folders of feeds/, topics.txt and qrels.txt"
    )
    parser.add_argument("--indexes", type=Path, default=Path("indexes"), help="holds an index for each")
    parser.add_argument("--wiki", help="a Wikipedia index, for the presets that use one")
    parser.add_argument("--output", type=Path, help="keep each collection's runs and report here")
    args = parser.parse_args(arguments)
    faults: list[str] = []
    for folder in map(Path.resolve, args.collections):
        index = args.indexes / folder.name
        build_index([folder / "feeds"], index, progress=True)
        systems = [BASELINE, *(PREFIX + name for name in BASELINES), *usable_presets(Index(index), args.wiki)]
        experiment = Experiment(
            systems=tuple(dict.fromkeys(systems)),
            index=str(index),
            wiki=args.wiki,
            topics=str(folder / "topics.txt"),
            qrels=str(folder / "qrels.txt"),
        )
        comparison = replace(compare(experiment, progress=notice), seconds_per_topic={})
        print(f"### {folder.name}\n\n{comparison.table().to_markdown()}", flush=True)
        if args.output:
            comparison.save(args.output / folder.name)
        faults += [f"{folder.name}: {fault}" for fault in mismatches(comparison.evaluation)]
    for fault in faults:
        notice(fault)
    return int(bool(faults))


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
