"""For holders of Blogs06: prints the two tables of Elsas, Arguello, Callan and Carbonell (TREC 2007), with
your figures beside theirs. The authors did not publish their weights, so expect the figures to differ.
"""

import argparse
import sys
from collections.abc import Sequence

from feedstill import FeedstillError, Searcher
from feedstill.cli.terminal import notice
from feedstill.experiments import Experiment, ablate, compare
from feedstill.experiments.tables import Cell, ResultTable

RUNS = {
    "cmu-feed": ("CMUfeed", 0.3385, 0.4087, 0.4733),
    "cmu-feed-wiki": ("CMUfeedW", 0.3695, 0.4245, 0.5356),
    "cmu-entry": ("CMUentry", 0.2453, 0.3277, 0.4089),
    "cmu-entry-wiki": ("CMUentryW", 0.2552, 0.3384, 0.4267),
}
"""The published run's name, MAP, R-prec and P@10."""
ELIMINATION = {
    "all": (0.3695, 0.3536),
    "without the dependence model": (0.3676, 0.3457),
    "without Wikipedia": (0.3385, 0.3152),
    "without Wikipedia and RM": (None, 0.2989),
    "without Wikipedia, RM and the dependence model": (None, 0.2907),
}
"""The published MAP, trained and untrained."""
SOURCE = "The published columns are the authors' figures for 45 topics on Blogs06."


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("blogs06", help="the collection's folder")
    parser.add_argument("--topics", required=True, help="NIST's feed distillation topics of 2007")
    parser.add_argument("--qrels", required=True, help="their judgments")
    parser.add_argument("--wiki", required=True, help="a Wikipedia index made by `feedstill index-wiki`")
    parser.add_argument("--index", default="indexes/blogs06", help="built if need be (default: %(default)s)")
    parser.add_argument(
        "--hits", type=int, default=1000, help="feeds ranked per topic (default: %(default)s)"
    )
    args = parser.parse_args(arguments)
    experiment = Experiment(
        tuple(RUNS), args.qrels, args.topics, args.index, (args.blogs06,), args.wiki, hits=args.hits
    )
    comparison = compare(experiment, progress=notice)
    for text in comparison.evaluation.notices:
        notice(text)
    rows = [
        [
            Cell(f"{system} ({name})"),
            *side_by_side(list(comparison.evaluation.means[system].values()), published),
        ]
        for system, (name, *published) in RUNS.items()
    ]
    print(ResultTable(header("system", comparison.evaluation.measures), rows, SOURCE).to_markdown())

    searcher = Searcher(args.index, args.wiki)
    ablation = ablate(searcher, comparison.topics, args.qrels, "cmu-feed-wiki", hits=args.hits, progress=True)
    both = (ablation.trained, ablation.untrained)
    rows = [
        [Cell(variant), *side_by_side([each.means[variant]["MAP"] for each in both], published)]
        for variant, published in ELIMINATION.items()
    ]
    caption = f"MAP. {SOURCE} They trained on their own judgments of 8 topics; yours is cross-validated."
    print(ResultTable(header("features", ("trained", "untrained")), rows, caption).to_markdown(), end="")


def header(first: str, columns: Sequence[str]) -> list[str]:
    return [first, *(f"{column}, {whose}" for column in columns for whose in ("yours", "published"))]


def side_by_side(yours: Sequence[float], published: Sequence[float | None]) -> list[Cell]:
    pairs = zip(yours, published, strict=True)
    return [Cell("" if figure is None else f"{figure:.4f}") for pair in pairs for figure in pair]


if __name__ == "__main__":
    try:
        main()
    except FeedstillError as error:
        sys.exit(str(error))
