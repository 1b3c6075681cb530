"""`feedstill feeds`: list, arrange, export or remove subscriptions, and set their schedule and retention."""

import argparse
import sys
import time
from collections import Counter
from pathlib import Path

from feedstill import live
from feedstill.cli import options
from feedstill.cli.actions import Actions
from feedstill.cli.outputs import Files
from feedstill.cli.terminal import notice, print_json, print_table, say
from feedstill.support.errors import FeedstillError
from feedstill.support.files import replacing


def configure(parser: argparse.ArgumentParser) -> None:
    actions = Actions(parser, default=_list)
    for each in (
        parser,
        actions.add("list", "list the subscriptions with their health (the default)", _list),
    ):
        each.add_argument("--failing", action="store_true", help="list only those whose last fetch failed")
        each.add_argument("--folder", metavar="NAME", help="list only those in this folder")
        options.add_json(each)

    export = actions.add("export", "write the subscriptions as OPML, without passwords and tokens", _export)
    export.add_argument("--output", type=Path, metavar="FILE", help="default: standard output")

    remove = actions.add("remove", "end subscriptions, and take their feeds out of the index", _remove)
    remove.add_argument("feeds", nargs="+", metavar="FEED", help="a feed's address or id")
    remove.add_argument("--keep-entries", action="store_true", help="leave the feeds in the index")

    rename = actions.add("rename", "give a subscription a title of your own", _rename)
    rename.add_argument("feed", metavar="FEED", help="a subscription's address or id")
    rename.add_argument("title", metavar="TITLE", help="an empty one brings back the feed's own")

    move = actions.add("move", "file subscriptions in a folder", _move)
    move.add_argument("feeds", nargs="+", metavar="FEED", help="a subscription's address or id")
    move.add_argument("folder", metavar="FOLDER", help="a path such as Tech/Linux; an empty one means none")

    schedule = actions.add("schedule", "show or set whether `feedstill serve` fetches by itself", _schedule)
    schedule.add_argument("state", nargs="?", choices=("on", "off"))
    schedule.add_argument(
        "--shortest-minutes", type=options.number, metavar="N", help="ask no feed more often (at first: 15)"
    )

    keep = actions.add(
        "keep", "show or set how long entries are kept; older ones are deleted for good", _keep
    )
    keep.add_argument("days", nargs="?", type=_days, metavar="DAYS", help="a number, or all (as at first)")


def files(args: argparse.Namespace) -> Files:
    return Files(writes=[vars(args).get("output")])


def run(args: argparse.Namespace) -> None:
    args.act(args)


def _list(args: argparse.Namespace) -> None:
    subscriptions = live.list_subscriptions(args.index)
    if args.folder:
        ids = set(live.feeds_in_folder(args.folder, args.index))
        subscriptions = [each for each in subscriptions if each.id in ids]
    shown = [each for each in subscriptions if each.failures or not args.failing]
    if args.json:
        print_json(shown)
        return
    if shown:
        print_table(("health", "last read", "folder", "title", "address"), map(_row, shown), text_columns=5)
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
        notice(f"removed {subscription.url or subscription.id}")


def _rename(args: argparse.Namespace) -> None:
    feed = live.rename_subscription(args.feed, args.title, args.index)
    notice(f"{feed.url} is called {feed.title or 'as it calls itself'}")


def _move(args: argparse.Namespace) -> None:
    for name in args.feeds:
        feed = live.move_subscription(name, args.folder, args.index)
        notice(f"{feed.url} is in {_folders(feed) or 'no folder'}")


def _schedule(args: argparse.Namespace) -> None:
    asked = {"scheduled": args.state and args.state == "on", "shortest_minutes": args.shortest_minutes}
    changes = {name: value for name, value in asked.items() if value is not None}
    settings = live.change_settings(args.index, **changes) if changes else live.service_settings(args.index)
    if settings.scheduled:
        say(f"on: `feedstill serve` asks each feed at most every {settings.shortest_minutes:g} minutes")
    else:
        say("off: feeds are fetched only when you ask")


def _keep(args: argparse.Namespace) -> None:
    if args.days:
        live.change_settings(args.index, keep_days=None if args.days == "all" else args.days)
        if count := live.expire_old_entries(args.index):
            notice(f"deleted {count:,} older {'entry' if count == 1 else 'entries'}")
    days = live.service_settings(args.index).keep_days
    say(f"entries are kept for {days} {'day' if days == 1 else 'days'}" if days else "all entries are kept")


def _days(text: str) -> int | str:
    return text if text == "all" else options.positive_integer(text)


def _row(feed: live.Subscription) -> tuple[str, ...]:
    problem = feed.problem + (f" ({feed.failures} times)" if feed.failures > 1 else "")
    if feed.health == "waiting":
        problem += f"; waits until {_when(feed.retry_at)}"
    folders, title = _cut(_folders(feed), 24), _cut(feed.title, 36)
    return feed.health, _when(feed.succeeded), folders, title, f"{feed.url}  {problem}"


def _folders(feed: live.Subscription) -> str:
    return ", ".join(map("/".join, feed.folders))


def _cut(text: str, length: int) -> str:
    return text if len(text) <= length else f"{text[: length - 1]}…"


def _when(seconds: int | None) -> str:
    return "never" if seconds is None else time.strftime("%Y-%m-%d %H:%M", time.localtime(seconds))


def _none_yet(index: Path) -> str:
    return f"{index} has no subscriptions; add some with `feedstill fetch FILE.opml`"
