"""Prints our baselines' figures on CACM beside those that Anserini publishes, and fails if a MAP differs."""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

from feedstill import FeedstillError
from feedstill.cli.terminal import notice
from feedstill.experiments import Experiment, compare
from feedstill.experiments.tables import Cell, ResultTable

PUBLISHED = {
    "bm25": (0.3123, 0.1942),
    "bm25-rm3": (0.3648, 0.2224),
    "qld": (0.3265, 0.1942),
    "qld-rm3": (0.3629, 0.2250),
}
"""MAP and P@30."""
TOLERANCE = 0.001


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "cacm", type=Path, help="the folder of cacm.tar.gz, topics.cacm.txt and qrels.cacm.txt"
    )
    parser.add_argument(
        "--index", default="indexes/cacm-anserini", help="built if need be (default: %(default)s)"
    )
    args = parser.parse_args(arguments)
    experiment = Experiment(
        systems=tuple(PUBLISHED),
        inputs=(str(args.cacm / "cacm.tar.gz"),),
        index=args.index,
        topics=str(args.cacm / "topics.cacm.txt"),
        qrels=str(args.cacm / "qrels.cacm.txt"),
        measures=("MAP", "P@30"),
        analyzer="anserini",
    )
    means = compare(experiment, progress=notice).evaluation.means
    rows = [
        [Cell(name), *(Cell(f"{each:.4f}") for each in (means[name]["MAP"], map_, means[name]["P@30"], p30))]
        for name, (map_, p30) in PUBLISHED.items()
    ]
    print(ResultTable(["system", "MAP", "published", "P@30", "published"], rows).to_markdown(), end="")
    apart = [name for name, (map_, _) in PUBLISHED.items() if abs(means[name]["MAP"] - map_) > TOLERANCE]
    if apart:
        notice(f"more than {TOLERANCE} MAP from the published figure: {', '.join(apart)}")
    return int(bool(apart))


if __name__ == "__main__":
    try:
        sys.exit(main())
    except FeedstillError as error:
        sys.exit(str(error))
