"""`feedstill deliver`: send a watch's alerts by mail, webhook or push message."""

import argparse
import sys

from feedstill import live
from feedstill.cli import options
from feedstill.cli.actions import Actions
from feedstill.cli.outputs import Files
from feedstill.cli.terminal import notice, print_json, print_table
from feedstill.support.errors import FeedstillError


def configure(parser: argparse.ArgumentParser) -> None:
    actions = Actions(parser, default=_list)
    for each in (
        parser,
        actions.add("list", "list the destinations with their last error (the default)", _list),
    ):
        options.add_json(each)

    add = actions.add("add", "send a watch's alerts to an address from now on", _add)
    add.add_argument("watch", metavar="WATCH", help="the watch's name")
    add.add_argument(
        "address",
        metavar="ADDRESS",
        help="an Apprise address, such as mailtos://user:password@example.org or ntfy://topic; "
        "- reads it from standard input, which keeps it out of your shell's history",
    )
    add.add_argument(
        "--digest", type=int, metavar="HOUR", help="send one message a day, at this hour (default: at once)"
    )
    for name, summary, act in (("test", "send a test message", _test), ("remove", "stop sending", _remove)):
        actions.add(name, summary, act).add_argument(
            "id", type=int, metavar="N", help="the destination's number"
        )
    actions.add("run", "send what is due, as `watch run` and `serve` do", _send)


def files(args: argparse.Namespace) -> Files:
    return Files()


def run(args: argparse.Namespace) -> None:
    args.act(args)


def _list(args: argparse.Namespace) -> None:
    destinations = live.list_destinations(args.index)
    if args.json:
        print_json(destinations)
    elif destinations:
        print_table(
            ("number", "watch", "to", "when", "waiting", "last error"),
            map(_row, destinations),
            text_columns=6,
        )
    else:
        notice("no alerts are sent anywhere; see `feedstill deliver add --help`")


def _add(args: argparse.Namespace) -> None:
    address = sys.stdin.readline() if args.address == "-" else args.address
    added = live.add_destination(args.watch, address, args.index, digest_hour=args.digest)
    notice(
        f"{added.watch}: alerts go to {added.address} {_when(added)}; try `feedstill deliver test {added.id}`"
    )


def _test(args: argparse.Namespace) -> None:
    live.send_test_message(args.id, args.index)
    notice("sent")


def _remove(args: argparse.Namespace) -> None:
    live.remove_destination(args.id, args.index)


def _send(args: argparse.Namespace) -> None:
    if failed := live.deliver_alerts(args.index):
        raise FeedstillError("; ".join(f"{each.watch}, {each.address}: {each.problem}" for each in failed))


def _row(each: live.Destination) -> tuple[str, ...]:
    return str(each.id), each.watch, each.address, _when(each), str(each.waiting), each.problem


def _when(destination: live.Destination) -> str:
    return "at once" if destination.digest_hour is None else f"daily at {destination.digest_hour}:00"
