"""`feedstill watch`: saved topics, and the alerts that they raise."""

import argparse
import sys
import time
from collections.abc import Sequence
from pathlib import Path

from feedstill import live
from feedstill.cli import options
from feedstill.cli.actions import Actions
from feedstill.cli.terminal import notice, print_json, print_table, say
from feedstill.support.errors import FeedstillError
from feedstill.support.files import replacing

_VERDICTS = {"right": True, "wrong": False, "unmarked": None}


def configure(parser: argparse.ArgumentParser) -> None:
    actions = Actions(parser, default=_list)
    add = actions.add("add", "save a topic, and watch the entries that arrive from now on", _add)
    add.add_argument("name", metavar="NAME", help="its name, and its query unless one or examples are given")
    add.add_argument("--query", default="", metavar="TEXT", help="words that describe the topic")
    add.add_argument(
        "--example",
        action="extend",
        nargs="+",
        default=[],
        metavar="FILE|LINK",
        help="a file of entries or text on the topic, or the link of an indexed entry",
    )
    add.add_argument(
        "--false-alarm",
        type=options.number,
        default=0.01,
        metavar="RATE",
        help="the share of off-topic entries that may raise an alert (default: %(default)s)",
    )

    run = actions.add("run", "report the new matching entries; prints nothing if there are none", _run)
    alerts = actions.add("alerts", "show earlier alerts, newest first", _alerts)
    for child in (run, alerts):
        child.add_argument("names", nargs="*", metavar="NAME", help="the watches (default: all)")
        child.add_argument("--json", action="store_true", help="print a line of JSON for each alert")
        child.add_argument(
            "--atom", type=Path, metavar="FILE", help="also keep an Atom feed of the alerts here"
        )
    alerts.add_argument("--limit", type=options.positive_integer, metavar="N", help="print only the newest N")

    mark = actions.add("mark", "teach a watch that alerts were right or wrong", _mark)
    mark.add_argument(
        "ids", nargs="+", type=options.positive_integer, metavar="ALERT", help="alerts' numbers"
    )
    mark.add_argument("verdict", choices=_VERDICTS)

    options.add_json(parser)
    options.add_json(actions.add("list", "list the watches (the default)", _list))
    actions.add("remove", "delete a watch and its alerts", _remove).add_argument("name", metavar="NAME")


def run(args: argparse.Namespace) -> None:
    args.act(args)


def _add(args: argparse.Namespace) -> None:
    examples = live.example_texts(args.example, args.index, lambda skipped: notice(str(skipped)))
    query = args.query or ("" if args.example else args.name)
    watch = live.add_watch(
        args.name, args.index, query=query, examples=examples, false_alarm=args.false_alarm
    )
    notice(f"watching {watch.name}; after each fetch, `feedstill watch run` reports what is new")


def _run(args: argparse.Namespace) -> None:
    if not live.list_watches(args.index):
        raise FeedstillError(f"{args.index} has no watches; add one with `feedstill watch add TOPIC`")
    live.run_watches(args.index, args.names)
    with live.reporting_alerts(args.index, args.names) as alerts:
        _present(alerts, args)


def _alerts(args: argparse.Namespace) -> None:
    alerts = live.list_alerts(args.index, args.names, limit=args.limit)
    if not alerts:
        notice("no alerts yet")
    _present(alerts, args)


def _mark(args: argparse.Namespace) -> None:
    for alert_id in args.ids:
        alert = live.mark_alert(alert_id, _VERDICTS[args.verdict], args.index)
        notice(f"alert {alert.id} of {alert.watch} is {args.verdict}: {alert.title}")


def _list(args: argparse.Namespace) -> None:
    watches = live.list_watches(args.index)
    if args.json:
        print_json(watches)
    elif not watches:
        notice(f"{args.index} has no watches; add one with `feedstill watch add TOPIC`")
    else:
        header = ("name", "query", "examples", "false alarms", "alerts", "right", "wrong")
        rows = (
            (w.name, w.query, w.examples, f"{100 * w.false_alarm:g}%", w.alerts, w.right, w.wrong)
            for w in watches
        )
        print_table(header, (list(map(str, row)) for row in rows), text_columns=2)


def _remove(args: argparse.Namespace) -> None:
    live.remove_watch(args.name, args.index)
    notice(f"removed the watch {args.name} and its alerts")


def _present(alerts: Sequence[live.Alert], args: argparse.Namespace) -> None:
    import json

    from msgspec.structs import asdict

    if args.atom:
        _keep_up_to_date(args.atom, live.alerts_feed(args.index, args.names).encode())
    for alert in alerts:
        say(json.dumps(asdict(alert)) if args.json else _as_text(alert))
    sys.stdout.flush()


def _as_text(alert: live.Alert) -> str:
    date = "" if alert.date is None else time.strftime(", %Y-%m-%d", time.localtime(alert.date))
    mark = "" if alert.verdict is None else ", marked right" if alert.verdict else ", marked wrong"
    lines = (
        f"{alert.id}. [{alert.watch}] {alert.title or alert.summary[:80]}",
        f"{alert.feed_title or alert.feed_id}{date}{mark}",
        alert.link,
    )
    return "\n   ".join(" ".join(line.split()) for line in lines if line)


def _keep_up_to_date(path: Path, content: bytes) -> None:
    """An unchanged file keeps its time, so that a web server can answer "not modified"."""
    if not (path.is_file() and path.read_bytes() == content):
        with replacing(path) as scratch:
            scratch.write_bytes(content)
