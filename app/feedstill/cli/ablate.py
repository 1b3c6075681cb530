"""`feedstill ablate`"""

import argparse

from feedstill.cli import results
from feedstill.cli.outputs import Files
from feedstill.cli.terminal import print_json, say


def configure(parser: argparse.ArgumentParser) -> None:
    results.add_grid_search(parser)
    parser.add_argument(
        "--system",
        metavar="S",
        help="a preset's name or a TOML file (default: cmu-feed, or with --wiki cmu-feed-wiki)",
    )
    results.add_format(parser)


def files(args: argparse.Namespace) -> Files:
    return Files()


def run(args: argparse.Namespace) -> None:
    from feedstill.experiments.ablation import ablate
    from feedstill.experiments.tables import to_csv

    system = args.system or ("cmu-feed-wiki" if args.wiki else "cmu-feed")
    ablation = ablate(system=system, **results.grid_search_arguments(args))
    if args.format == "json":
        about = {"measure": ablation.trained.measures[0], "topics": len(ablation.trained.topics)}
        print_json({"system": ablation.system.name, **about, "rows": ablation.records()})
    elif args.format == "csv":
        say(to_csv(ablation.records()).rstrip("\n"))
    else:
        results.print_results(ablation.table(), args.format)
