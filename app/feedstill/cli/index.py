import argparse
from pathlib import Path

import feedstill
from feedstill.cli import options
from feedstill.cli.terminal import notice, print_json


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "inputs", nargs="*", type=Path, metavar="INPUT", help="feeds, bundles, documents, archives or folders"
    )
    options.add_index(parser)
    options.add_analyzer(parser)
    parser.add_argument(
        "--sample-size",
        type=options.positive_integer,
        metavar="N",
        help="entries drawn per feed (default: 100)",
    )
    parser.add_argument("--seed", type=int, metavar="N", help="the sample's seed (default: 0)")
    parser.add_argument(
        "--rebuild",
        action="store_true",
        help="repair, compact or change the settings, from the index's own JSONL",
    )
    options.add_threads(parser)
    options.add_cluster(parser)
    options.add_json(parser)


def run(args: argparse.Namespace) -> None:
    if not args.inputs and not args.rebuild:
        raise feedstill.FeedstillError("name the files or folders to index, as in `feedstill index feeds/`")
    settings = {
        "analyzer": options.analyzer_settings(args),
        "sample_size": args.sample_size,
        "seed": args.seed,
        "threads": args.threads,
        "cluster": args.cluster,
        "progress": True,
    }
    if args.rebuild:
        report = feedstill.rebuild_index(args.index, **settings)
    if args.inputs:
        report = feedstill.build_index(args.inputs, args.index, **settings)
        _summarise_reading(report)
    notice(f"{args.index} holds {report.feeds:,} feeds and {report.entries:,} entries.")
    if args.json:
        print_json(report)


def _summarise_reading(report: "feedstill.BuildReport") -> None:
    for skipped in report.skipped:
        notice(f"Skipped {skipped}")
    unchanged = f" ({report.unchanged_files:,} more unchanged)" if report.unchanged_files else ""
    notice(
        f"Read {report.files:,} files{unchanged}: {report.fetches:,} fetches with "
        f"{report.entries_read:,} entries; skipped {len(report.skipped):,}."
    )
    merged = report.entries_read - report.new_entries - report.edited_entries
    notice(
        f"Added {report.new_feeds:,} feeds and {report.new_entries:,} entries, "
        f"updated {report.edited_entries:,} edited entries, merged {merged:,} repeats."
    )
