"""`feedstill fetch`: subscribe, and bring new entries into the index."""

import argparse
from dataclasses import asdict

from feedstill import live
from feedstill.cli import options
from feedstill.cli.outputs import Files
from feedstill.cli.terminal import notice, print_json, say
from feedstill.support.errors import FeedstillError


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "sources",
        nargs="*",
        metavar="SOURCE",
        help="an OPML file, a file of addresses, or the address of a feed, a site or an OPML list; "
        "subscriptions are remembered, so later runs need none",
    )
    options.add_index(parser)
    parser.add_argument(
        "--timeout",
        type=_seconds,
        default=20.0,
        metavar="SECONDS",
        help="the longest that one feed may take in all (default: %(default)g)",
    )
    options.add_analyzer(parser)
    parser.add_argument("--quiet", action="store_true", help="print nothing but a feed's death, once")
    options.add_json(parser)


def files(args: argparse.Namespace) -> Files:
    return Files()


def run(args: argparse.Namespace) -> int:
    report = live.fetch_feeds(
        args.sources,
        args.index,
        analyzer=options.analyzer_settings(args, args.index),
        timeout=args.timeout,
        progress=not args.quiet,
    )
    for problem in sorted(map(str, report.died if args.quiet else report.problems)):
        notice(problem)
    if args.json:
        print_json(asdict(report))
    nothing_read = report.failed > 0 and not (report.changed or report.unchanged)
    if nothing_read and not args.quiet:
        raise FeedstillError(f"no feed could be read; see `feedstill feeds --index {args.index}`")
    if not (args.json or args.quiet):
        say(_summary(report))
    return int(nothing_read)


def _summary(report: live.FetchReport) -> str:
    def counts(*pairs: tuple[int, str]) -> str:
        return ", ".join(f"{number:,} {label}" for number, label in pairs if number)

    feeds = counts(
        (report.changed, "read"),
        (report.unchanged, "unchanged"),
        (report.failed, "failed"),
        (report.waiting, "waiting as their server asked"),
        (report.gone, "gone"),
    )
    entries = counts(
        (report.new_entries, "new"), (report.edited_entries, "edited"), (report.expired_entries, "expired")
    )
    subscribed = f"New subscriptions: {report.subscribed:,}. " if report.subscribed else ""
    return f"{subscribed}Feeds: {feeds}. Entries: {entries or 'none new'}."


def _seconds(text: str) -> float:
    if not text.replace(".", "", 1).isdecimal() or not 0 < float(text) <= 86400:
        raise argparse.ArgumentTypeError(f"{text!r} is not a number of seconds above 0 and up to 86400")
    return float(text)
