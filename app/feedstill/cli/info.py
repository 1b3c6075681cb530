import argparse
from pathlib import Path

from feedstill.cli import options
from feedstill.cli.terminal import notice, print_json, say


def configure(parser: argparse.ArgumentParser) -> None:
    options.add_index(parser)
    parser.add_argument("--verify", action="store_true", help="read every file and compare its checksum")
    parser.add_argument(
        "--export", type=Path, metavar="FILE", help="write one JSON line per feed, for Anserini or Pyserini"
    )
    options.add_json(parser)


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
            value = f"{value[0]} and {len(value) - 1} more" if value[1:] else value[0]
        say(f"{name.replace('_', ' '):<16}{f'{value:,}' if isinstance(value, int) else value}")
