"""`feedstill feeds`: list, export or remove subscriptions."""

import argparse
import sys
import time
from collections import Counter
from pathlib import Path

from feedstill import live
from feedstill.cli import options
from feedstill.cli.actions import Actions
from feedstill.cli.terminal import notice, print_json, print_table
from feedstill.support.errors import FeedstillError
from feedstill.support.files import replacing


def configure(parser: argparse.ArgumentParser) -> None:
    actions = Actions(parser, default=_list)
    for each in (
        parser,
        actions.add("list", "list the subscriptions with their health (the default)", _list),
    ):
        each.add_argument("--failing", action="store_true", help="list only those whose last fetch failed")
        options.add_json(each)

    export = actions.add("export", "write the subscriptions as OPML, without passwords and tokens", _export)
    export.add_argument("--output", type=Path, metavar="FILE", help="default: standard output")

    remove = actions.add("remove", "end subscriptions, and take their feeds out of the index", _remove)
    remove.add_argument("feeds", nargs="+", metavar="FEED", help="a subscription's address or id")
    remove.add_argument("--keep-entries", action="store_true", help="leave the feeds in the index")


def run(args: argparse.Namespace) -> None:
    args.act(args)


def _list(args: argparse.Namespace) -> None:
    subscriptions = live.list_subscriptions(args.index)
    shown = [each for each in subscriptions if each.failures or not args.failing]
    if args.json:
        print_json(shown)
        return
    if shown:
        print_table(("health", "last read", "title", "address"), map(_row, shown), text_columns=4)
    healths = Counter(each.health for each in subscriptions).most_common()
    notice(", ".join(f"{number:,} {health}" for health, number in healths) or _none_yet(args.index))


def _export(args: argparse.Namespace) -> None:
    from feedstill.formats.feeds.opml import opml_document

    subscriptions = live.list_subscriptions(args.index)
    if not subscriptions:
        raise FeedstillError(_none_yet(args.index))
    document = opml_document(subscriptions, "feedstill subscriptions").encode()
    if args.output is None:
        sys.stdout.buffer.write(document)
    else:
        with replacing(args.output) as scratch:
            scratch.write_bytes(document)


def _remove(args: argparse.Namespace) -> None:
    for subscription in live.unsubscribe(args.feeds, args.index, keep_entries=args.keep_entries):
        notice(f"removed {subscription.url}")


def _row(feed: live.Subscription) -> tuple[str, ...]:
    problem = feed.problem + (f" ({feed.failures} times)" if feed.failures > 1 else "")
    if feed.health == "waiting":
        problem += f"; waits until {_when(feed.retry_at)}"
    title = feed.title if len(feed.title) <= 36 else f"{feed.title[:35]}…"
    return feed.health, _when(feed.succeeded), title, f"{feed.url}  {problem}"


def _when(seconds: int | None) -> str:
    return "never" if seconds is None else time.strftime("%Y-%m-%d %H:%M", time.localtime(seconds))


def _none_yet(index: Path) -> str:
    return f"{index} has no subscriptions; add some with `feedstill fetch FILE.opml`"
