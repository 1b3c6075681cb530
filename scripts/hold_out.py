"""Prints a system's MAP on each collection, under the weights that the other collections choose.

The choice is among random variations of the system's weights, which leave out the system's own.
"""

import argparse
from pathlib import Path

import numpy as np

from feedstill import Searcher, load_system
from feedstill.experiments.trial import Trial

VARIATIONS = 100
SPREAD = 0.35
"""The standard deviation of each weight's logarithm."""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("system")
    parser.add_argument(
        "--set",
        nargs=3,
        action="append",
        type=Path,
        required=True,
        metavar=("INDEX", "TOPICS", "QRELS"),
        help="a judged set; those of one index are left out together",
    )
    args = parser.parse_args()
    indexes = np.array([str(index.resolve()) for index, _, _ in args.set])
    if len(set(indexes)) < 2:
        parser.error("give sets of at least two indexes")
    system = load_system(args.system)
    own = np.array(list(system.named_weights.values()))
    weights = np.vstack([own, own * np.random.default_rng(0).lognormal(0, SPREAD, (VARIATIONS, len(own)))])
    trials = (
        Trial.of(Searcher(index), topics, qrels, "MAP", 1000, ("title",), None, False)
        for index, topics, qrels in args.set
    )
    means = np.column_stack([trial.values(system, weights).mean(axis=1) for trial in trials])

    print("| Topics | Own weights | Held out |\n| --- | ---: | ---: |")
    for column, (_, topics, _) in enumerate(args.set):
        chosen = 1 + means[1:, indexes != indexes[column]].mean(axis=1).argmax()
        print(f"| {topics} | {means[0, column]:.4f} | {means[chosen, column]:.4f} |")


if __name__ == "__main__":
    main()
