"""`feedstill tune`"""

import argparse
from pathlib import Path

from feedstill.cli import options, results
from feedstill.cli.terminal import notice, print_json, say
from feedstill.model.system import Weights


def configure(parser: argparse.ArgumentParser) -> None:
    results.add_grid_search(parser)
    options.add_system(parser)
    parser.add_argument(
        "--features",
        nargs="+",
        metavar="NAME",
        help=f"the weights to search, from {', '.join(Weights.__struct_fields__)}, or a fusion's members "
        "(default: all that the system uses)",
    )
    parser.add_argument("--output", type=Path, metavar="FILE", help="write the tuned system as TOML")
    options.add_json(parser)


def run(args: argparse.Namespace) -> None:
    from feedstill import system_to_toml
    from feedstill.experiments.tuning import tune
    from feedstill.support.files import replacing

    tuning = tune(system=args.system, features=args.features, **results.grid_search_arguments(args))
    if args.json:
        keys = ("weights", "untuned", "training", "cross_validated", "folds", "points")
        about = {"measure": tuning.evaluation.measures[0], "topics": len(tuning.evaluation.topics)}
        print_json(about | {key: getattr(tuning, key) for key in keys})
    else:
        results.print_results(tuning.table())
        say(f"Best weights: {', '.join(f'{name} {weight:g}' for name, weight in tuning.weights.items())}")
    if tuning.cross_validated <= tuning.untuned:
        notice("tuning did not help on held-out topics; keep the system as it is, or judge more topics")
    if args.output:
        with replacing(args.output) as scratch:
            scratch.write_text(system_to_toml(tuning.system), encoding="utf-8")
        notice(f"wrote {args.output}; use it as --system {args.output}")
    elif not args.json:
        notice("add --output FILE.toml to save the tuned system")
