import argparse

from feedstill.cli.outputs import Files
from feedstill.cli.terminal import print_table
from feedstill.retrieval.systems import load_system, preset_names, preset_summary, system_to_toml


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("system", nargs="?", metavar="S", help="print this preset or file with every setting")


def files(args: argparse.Namespace) -> Files:
    return Files()


def run(args: argparse.Namespace) -> None:
    if args.system:
        print(system_to_toml(load_system(args.system)), end="")
    else:
        print_table(
            ["preset", "what it is"],
            [[name, preset_summary(name)] for name in preset_names()],
            text_columns=2,
        )
