"""What the commands of the experiment bench share: their options, and how they print a table."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING, get_args

from feedstill.cli.terminal import print_table, say
from feedstill.experiments.settings import DEFAULT_MEASURES, Correction, Test

if TYPE_CHECKING:
    from feedstill.experiments.tables import ResultTable


def add_topics_and_qrels(parser: argparse.ArgumentParser, *, required: bool = True) -> None:
    parser.add_argument("--topics", type=Path, required=required, metavar="FILE", help="the topics")
    parser.add_argument("--qrels", type=Path, required=required, metavar="FILE", help="their judgments")


def add_measures(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "-m",
        "--measures",
        nargs="+",
        action="extend",
        metavar="M",
        help=f"any of ir_measures', such as nDCG@10 or RR (default: {' '.join(DEFAULT_MEASURES)})",
    )


def add_significance(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--test", choices=get_args(Test), help="the paired test (default: t)")
    parser.add_argument(
        "--correction", choices=get_args(Correction), help="for several tests (default: holm)"
    )


def add_format(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--format",
        choices=("text", "csv", "markdown", "latex", "json"),
        default="text",
        help="of the table (default: %(default)s)",
    )
    parser.add_argument("--json", dest="format", action="store_const", const="json", help="as --format json")


def print_results(table: "ResultTable", format: str = "text") -> None:
    if format != "text":
        say((table.to_latex() if format == "latex" else table.to_markdown()).rstrip("\n"))
        return
    print_table(table.header, table.plain_rows())
    if table.caption:
        say(f"\n{table.caption}")
