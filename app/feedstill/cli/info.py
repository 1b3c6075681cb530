import argparse
from pathlib import Path

from feedstill.cli import options
from feedstill.cli.outputs import Files
from feedstill.cli.terminal import notice, print_json, say


def configure(parser: argparse.ArgumentParser) -> None:
    options.add_index(parser)
    parser.add_argument("--verify", action="store_true", help="read every file and compare its checksum")
    parser.add_argument(
        "--export", type=Path, metavar="FILE", help="write one JSON line per feed, for Anserini or Pyserini"
    )
    options.add_json(parser)


def files(args: argparse.Namespace) -> Files:
    return Files(writes=[args.export])


def run(args: argparse.Namespace) -> None:
    import feedstill

    facts = feedstill.index_info(args.index, verify=args.verify)
    if args.verify:
        notice("Every file is as it was written.")
    if args.export:
        feedstill.Index(args.index).write_jsonl(args.export)
    if args.json:
        print_json(facts)
        return
    for name, value in facts.items():
        if isinstance(value, dict):
            value = ", ".join(f"{key} {each}" for key, each in value.items())
        elif isinstance(value, list):
            value = ", ".join(value)
        say(f"{name.replace('_', ' '):<16}{f'{value:,}' if type(value) is int else value}")
