import argparse
import math

import feedstill
from feedstill import live
from feedstill.cli import options
from feedstill.cli.outputs import Files
from feedstill.cli.search import print_entry
from feedstill.cli.terminal import notice, print_json, say


def configure(parser: argparse.ArgumentParser) -> None:
    options.add_query(parser)
    options.add_index(parser)
    parser.add_argument("--since", metavar="DATE", help="such as 2026-01-31, 2026-01, yesterday or 7d")
    parser.add_argument("--until", metavar="DATE", help="the last day to include")
    parser.add_argument("--feed", action="append", metavar="ID", help="only this feed; may be repeated")
    options.add_folders(parser)
    parser.add_argument("--newest", action="store_true", help="the entries with every word, newest first")
    options.add_hits(parser, 10, "entries to show")
    parser.add_argument(
        "--page", type=options.positive_integer, default=1, metavar="N", help="show later hits"
    )
    options.add_json(parser)


def files(args: argparse.Namespace) -> Files:
    return Files()


def run(args: argparse.Namespace) -> None:
    from feedstill.retrieval.entry_search import search_entries

    index = feedstill.Index(args.index)
    feeds = None
    if args.feed or args.folder:
        # A mistyped id is an error, while a folder may have feeds that were never read.
        feeds = [index.feed_ids[index.feed_number(id)] for id in args.feed or ()]
        feeds += options.feeds_in_folders(args)
    results = search_entries(
        index,
        options.query_text(args),
        args.hits,
        offset=(args.page - 1) * args.hits,
        since=args.since,
        until=args.until,
        feeds=feeds,
        newest=args.newest,
    )
    results = live.with_own_titles(results, args.index)
    if results.notice:
        notice(results.notice)
    if args.json:
        print_json(results)
        return
    for hit in results.hits:
        also = f" (also in {', '.join(feed.title for feed in hit.also_in)})" if hit.also_in else ""
        say(f"{hit.rank:>2}. {hit.feed_title}{also} · {hit.feed_id}")
        print_entry(hit)
        say()
    pages = math.ceil(results.total / args.hits)
    if args.page > pages > 0:
        notice(f"The last page is {pages:,}.")
    elif pages > 1:
        notice(f"Page {args.page:,} of {pages:,} ({results.total:,} entries). --page shows another.")
