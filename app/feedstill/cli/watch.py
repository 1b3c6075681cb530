"""`feedstill watch`: saved topics, and the alerts that they raise."""

import argparse
import sys
import time
from collections.abc import Sequence
from pathlib import Path

from feedstill import live
from feedstill.cli import options
from feedstill.cli.actions import Actions
from feedstill.cli.outputs import Files
from feedstill.cli.terminal import json_text, notice, print_json, print_table, say
from feedstill.live.interests import DEFAULT_THRESHOLD
from feedstill.support.errors import FeedstillError
from feedstill.support.files import replacing

_VERDICTS = {"right": True, "wrong": False, "unmarked": None}


def configure(parser: argparse.ArgumentParser) -> None:
    actions = Actions(parser, default=_list)
    add = actions.add("add", "save a topic, and watch the entries that arrive from now on", _add)
    preview = actions.add(
        "preview", "show what a watch would have alerted on lately, and save nothing", _preview
    )
    edit = actions.add("edit", "change a watch, keeping its alerts and marks", _edit)
    for child, summary in (
        (add, "its name, and its query unless one or examples are given (default: made from those)"),
        (preview, "a saved watch, or else a query"),
    ):
        child.add_argument("name", nargs="?", default="", metavar="NAME", help=summary)
    edit.add_argument("name", metavar="NAME")
    edit.add_argument("--rename", default="", metavar="NAME", help="its new name")
    options.add_json(preview)
    for child in (add, preview, edit):
        _add_options(child)

    run = actions.add("run", "report the new matching entries; prints nothing if there are none", _run)
    alerts = actions.add("alerts", "show earlier alerts, newest first", _alerts)
    for child in (run, alerts):
        child.add_argument("names", nargs="*", metavar="NAME", help="the watches (default: all)")
        child.add_argument("--json", action="store_true", help="print a line of JSON for each alert")
        child.add_argument(
            "--atom", type=Path, metavar="FILE", help="also keep an Atom feed of the alerts here"
        )
        child.add_argument(
            "--atom-url", metavar="URL", help="where readers get that feed (default: the file)"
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


def _add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--query", metavar="TEXT", help='words for the topic; "a phrase", +word and -word work'
    )
    parser.add_argument(
        "--example",
        action="extend",
        nargs="*",
        metavar="FILE|LINK",
        help="a file of entries or text on the topic, or the link of an indexed entry",
    )
    parser.add_argument(
        "--aspects",
        type=options.positive_integer,
        nargs="+",
        metavar="N",
        help="the examples' aspects that you mean, as `watch preview` numbers them (default: all)",
    )
    parser.add_argument("--folder", metavar="NAME", help="watch only the feeds in this folder")
    parser.add_argument(
        "--threshold",
        type=options.number,
        metavar="PROBABILITY",
        help=f"how likely an entry must be to be on the topic (default: {DEFAULT_THRESHOLD})",
    )
    parser.add_argument(
        "--false-alarm",
        type=options.number,
        metavar="RATE",
        help="the greatest share of off-topic entries that may raise an alert (default: 0.01)",
    )


def files(args: argparse.Namespace) -> Files:
    return Files(writes=[vars(args).get("atom")])


def run(args: argparse.Namespace) -> None:
    args.act(args)


def _options(args: argparse.Namespace, saved: bool) -> tuple[live.WatchOptions, list[live.Aspect]]:
    """Those that are given, and the examples' aspects. A new watch's name is its query, for lack of more."""
    given = live.WatchOptions()
    for name in ("query", "folder", "threshold", "false_alarm"):
        if (value := getattr(args, name)) is not None:
            given[name] = value
    if args.example is not None:
        given["examples"] = live.find_examples(args.example, args.index, lambda skipped: notice(str(skipped)))
        given["dropped_terms"] = ()
    if not (saved or args.query or args.example):
        given["query"] = args.name
    examples = ((live.watch_options(args.name, args.index) if saved else {}) | given).get("examples", ())
    is_wanted = examples and (args.aspects or args.act is _preview)
    aspects = live.find_aspects(examples, args.index) if is_wanted else []
    if args.aspects:
        if max(args.aspects) > len(aspects):
            raise FeedstillError(
                f"the examples have {len(aspects)} aspects; `feedstill watch preview` shows them"
            )
        others = (aspect for number, aspect in enumerate(aspects, 1) if number not in args.aspects)
        given["dropped_terms"] = [term for aspect in others for term in aspect.terms]
    return given, aspects


def _add(args: argparse.Namespace) -> None:
    watch = live.add_watch(args.name, args.index, **_options(args, saved=False)[0])
    notice(f"watching {watch.name}; after each fetch, `feedstill watch run` reports what is new")


def _edit(args: argparse.Namespace) -> None:
    watch = live.edit_watch(args.name, args.index, new_name=args.rename, **_options(args, saved=True)[0])
    notice(f"saved {watch.name}, with its alerts and marks")
    _warn([watch])


def _preview(args: argparse.Namespace) -> None:
    saved = any(watch.name.lower() == args.name.lower() for watch in live.list_watches(args.index))
    given, aspects = _options(args, saved)
    preview = live.preview_watch(args.index, args.name if saved else "", **given)
    if args.json:
        print_json({"entries": preview.entries, "alerts": preview.alerts, "aspects": aspects})
        return
    for number, aspect in enumerate(aspects, 1):
        say(f"Aspect {number}: {', '.join(aspect.terms[:8])}")
    for alert in preview.alerts:
        say(_as_text(alert))
    notice(f"of the latest {preview.entries:,} entries, {len(preview.alerts):,} would have raised an alert")


def _run(args: argparse.Namespace) -> None:
    if not (watches := live.list_watches(args.index)):
        raise FeedstillError(f"{args.index} has no watches; add one with `feedstill watch add TOPIC`")
    _warn(watches)
    live.run_watches(args.index, args.names)
    with live.reporting_alerts(args.index, args.names) as alerts:
        _present(alerts, args)
    for failed in live.deliver_alerts(args.index):
        notice(f"{failed.address}: {failed.problem}")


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
    _warn(watches := live.list_watches(args.index))
    if args.json:
        print_json(watches)
    elif not watches:
        notice(f"{args.index} has no watches; add one with `feedstill watch add TOPIC`")
    else:
        header = ("name", "query", "folder", "examples", "false alarms", "alerts", "right", "wrong")
        rows = (
            (w.name, w.query, w.folder, w.examples, f"{100 * w.false_alarm:g}%", w.alerts, w.right, w.wrong)
            for w in watches
        )
        print_table(header, (list(map(str, row)) for row in rows), text_columns=3)


def _remove(args: argparse.Namespace) -> None:
    live.remove_watch(args.name, args.index)
    notice(f"removed the watch {args.name} and its alerts")


def _warn(watches: Sequence[live.Watch]) -> None:
    for watch in watches:
        if watch.problem:
            notice(f"{watch.name}: {watch.problem}")


def _present(alerts: Sequence[live.Alert], args: argparse.Namespace) -> None:
    if args.atom:
        _keep_up_to_date(
            args.atom,
            live.alerts_feed(
                args.index, args.names, address=args.atom_url or args.atom.resolve().as_uri()
            ).encode(),
        )
    for alert in alerts:
        say(json_text(alert) if args.json else _as_text(alert))
    sys.stdout.flush()


def _as_text(alert: live.Alert) -> str:
    date = "" if alert.date is None else time.strftime(", %Y-%m-%d", time.localtime(alert.date))
    mark = "" if alert.verdict is None else ", marked right" if alert.verdict else ", marked wrong"
    lines = (
        f"{alert.id}. [{alert.watch}] " * bool(alert.id) + (alert.title or alert.summary[:80]),
        f"{', '.join(alert.feeds)}{date}{mark}",
        alert.reason,
        alert.link,
    )
    return "\n   ".join(" ".join(line.split()) for line in lines if line)


def _keep_up_to_date(path: Path, content: bytes) -> None:
    """An unchanged file keeps its time, so that a web server can answer "not modified"."""
    if not (path.is_file() and path.read_bytes() == content):
        with replacing(path) as scratch:
            scratch.write_bytes(content)
