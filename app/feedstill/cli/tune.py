"""`feedstill tune`"""

import argparse
from pathlib import Path

from feedstill.cli import options, results
from feedstill.cli.outputs import Files
from feedstill.cli.terminal import notice, print_json, say


def configure(parser: argparse.ArgumentParser) -> None:
    results.add_grid_search(parser)
    options.add_system(parser)
    parser.add_argument(
        "--features",
        nargs="+",
        metavar="NAME",
        help="the weights to search, such as feed title rm, or a fusion's members "
        "(default: all that the system uses, or with --grid none)",
    )
    parser.add_argument(
        "--grid",
        type=_setting,
        nargs="+",
        action="extend",
        default=[],
        metavar="KEY=V1,V2,...",
        help="values to try for a setting, such as scoring.mu=100,2500; `feedstill systems S` has the keys",
    )
    parser.add_argument("--output", type=Path, metavar="FILE", help="write the tuned system as TOML")
    options.add_json(parser)


def files(args: argparse.Namespace) -> Files:
    return Files(writes=[args.output])


def run(args: argparse.Namespace) -> None:
    from feedstill import system_to_toml
    from feedstill.experiments.tuning import tune
    from feedstill.support.files import replacing

    grid = {
        key: [value for name, values in args.grid if name == key for value in values] for key, _ in args.grid
    }
    tuning = tune(
        system=args.system, features=args.features, grid=grid, **results.grid_search_arguments(args)
    )
    if args.json:
        keys = (
            "weights",
            "settings",
            "no_effect",
            "untuned",
            "training",
            "cross_validated",
            "folds",
            "points",
        )
        about = {"measure": tuning.evaluation.measures[0], "topics": len(tuning.evaluation.topics)}
        print_json(about | {key: getattr(tuning, key) for key in keys})
    else:
        results.print_results(tuning.table())
        for kind, best in (("weights", tuning.weights), ("settings", tuning.settings)):
            if best:
                say(f"Best {kind}: {', '.join(f'{name} {value:g}' for name, value in best.items())}")
    if tuning.cross_validated <= tuning.untuned:
        notice("tuning did not help on held-out topics; keep the system as it is, or judge more topics")
    if args.output:
        with replacing(args.output) as scratch:
            scratch.write_text(system_to_toml(tuning.system), encoding="utf-8")
        notice(f"wrote {args.output}; use it as --system {args.output}")
    elif not args.json:
        notice("add --output FILE.toml to save the tuned system")


def _setting(text: str) -> tuple[str, list[float]]:
    key, _, listed = text.partition("=")
    try:
        values = [float(each) for each in listed.rstrip(",").split(",")]
    except ValueError:
        raise argparse.ArgumentTypeError(
            f"{text!r} is not a key and its numbers, as scoring.b=0.4,0.75 is"
        ) from None
    return key.strip(), [int(each) if each.is_integer() else each for each in values]
