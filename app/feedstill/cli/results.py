"""What the commands of the experiment bench share: their options, and how they print a table."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args

from feedstill.cli import options
from feedstill.cli.terminal import print_table, say
from feedstill.experiments.settings import DEFAULT_MEASURES, Correction, Test

if TYPE_CHECKING:
    from feedstill.experiments.tables import ResultTable


def add_topics_and_qrels(parser: argparse.ArgumentParser, *, required: bool = True) -> None:
    parser.add_argument("--topics", type=Path, required=required, metavar="FILE", help="the topics")
    parser.add_argument("--qrels", type=Path, required=required, metavar="FILE", help="their judgments")


def add_measures(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--measures",
        nargs="+",
        action="extend",
        metavar="M",
        help=f"by ir_measures' or trec_eval's names: nDCG@10, P.5,10 (default: {' '.join(DEFAULT_MEASURES)})",
    )
    parser.add_argument(
        "-m", dest="measures", action="append", metavar="M", help="one measure, as for trec_eval; repeatable"
    )


def add_ignore_identical_ids(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--ignore-identical-ids", action="store_true", help="drop a hit whose id is its topic's, as BEIR does"
    )


def add_significance(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--test", choices=get_args(Test), help="the paired test (default: t)")
    parser.add_argument(
        "--correction", choices=get_args(Correction), help="for several tests (default: holm)"
    )


def add_grid_search(parser: argparse.ArgumentParser) -> None:
    add_topics_and_qrels(parser)
    options.add_index(parser)
    options.add_wiki(parser)
    parser.add_argument(
        "-m", "--measure", default="MAP", metavar="M", help="any of ir_measures' (default: MAP)"
    )
    parser.add_argument("--step", type=float, default=0.1, metavar="X", help="of the grid (default: 0.1)")
    parser.add_argument(
        "--folds",
        type=options.positive_integer,
        default=5,
        metavar="K",
        help="of cross-validation (default: 5)",
    )
    parser.add_argument("--seed", type=int, default=0, metavar="N", help="deals topics to folds (default: 0)")
    options.add_topic_fields(parser)
    options.add_hits(parser, 1000)
    options.add_threads(parser)


def grid_search_arguments(args: argparse.Namespace) -> dict[str, Any]:
    """What `tune` and `ablate` both take."""
    from feedstill import Searcher
    from feedstill.formats.experiments.topics import read_topics

    passed = ("qrels", "measure", "step", "folds", "seed", "fields", "hits", "threads")
    inputs = {"topics": read_topics(args.topics), "searcher": Searcher(args.index, args.wiki)}
    return {name: getattr(args, name) for name in passed} | inputs | {"progress": True}


def add_format(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--format",
        choices=("text", "csv", "markdown", "latex", "json"),
        default="text",
        help="of the table (default: %(default)s)",
    )
    parser.add_argument("--json", dest="format", action="store_const", const="json", help="as --format json")


def print_results(table: ResultTable, format: str = "text") -> None:
    if format != "text":
        say((table.to_latex() if format == "latex" else table.to_markdown()).rstrip("\n"))
        return
    print_table(table.header, table.plain_rows())
    if table.caption:
        say(f"\n{table.caption}")
