"""The `feedstill` command.

Each subcommand is a module with `configure(parser)`, `files(args)` and `run(args)`.
"""

import argparse
import io
import os
import re
import sys
from collections.abc import Sequence
from importlib import import_module

from feedstill.cli.outputs import check_outputs
from feedstill.cli.terminal import notice
from feedstill.support.errors import FeedstillError
from feedstill.support.process import collect_garbage_rarely

COMMANDS = {
    "demo": "index the built-in sample and show what feedstill does",
    "index": "read feeds and documents into an index",
    "index-wiki": "build a Wikipedia index for query expansion",
    "info": "describe or verify an index",
    "search": "rank the feeds that are about a topic",
    "entries": "find single entries, by relevance or by date",
    "expand": "show the terms that feedback and Wikipedia add to a query",
    "systems": "list the presets, or print one as TOML",
    "run": "rank feeds for a file of topics and write a TREC run",
    "rerank": "score the documents of a run with a system",
    "eval": "measure runs against judgments",
    "compare": "compare systems, Anserini and run files in one table",
    "fuse": "combine run files",
    "tune": "choose a system's weights or settings by cross-validated grid search",
    "ablate": "measure what each feature is worth",
    "judge": "pool the top feeds of each topic and judge them",
    "pseudo-label": "make a training set from a ranking",
    "track": "decide for each document of a stream whether it is on a topic",
    "topic": "show or edit a saved tracking topic",
    "fetch": "subscribe to feeds and bring their new entries into the index",
    "feeds": "list, arrange or remove subscriptions, and set their schedule",
    "watch": "report new entries on saved topics",
    "deliver": "send a watch's alerts by mail, webhook or push message",
    "serve": "start the local web page and JSON API",
}


class _Version(argparse.Action):
    """Looks the version up only when asked, since that takes as long as the rest of `--help`."""

    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        from importlib.metadata import version

        print(f"feedstill {version('feedstill')}")
        parser.exit()


def build_parser(chosen: str | None) -> argparse.ArgumentParser:
    """Only the chosen command's module is imported, and only its parser is built."""
    parser = argparse.ArgumentParser(
        prog="feedstill", description="Find the feeds that are about a topic, and follow a topic."
    )
    parser.add_argument("--version", action=_Version, nargs=0, help="show the version and exit")
    commands = parser.add_subparsers(metavar="COMMAND", required=True)
    for name in [chosen] if chosen in COMMANDS else COMMANDS:
        summary = COMMANDS[name]
        command = commands.add_parser(name, help=summary, description=f"{summary[0].upper()}{summary[1:]}.")
        if name == chosen:
            module = import_module(f"feedstill.cli.{name.replace('-', '_')}")
            module.configure(command)
            command.set_defaults(run_command=module.run, command_files=module.files)
    return parser


def _parse(arguments: list[str]) -> argparse.Namespace:
    parser = build_parser(arguments[0])
    if arguments[0] not in ("search", "entries", "expand"):
        return parser.parse_args(arguments)
    # The last word of `search linux -windows` is the query's. argparse sees no option after a space.
    args = parser.parse_args([re.sub(r"^(?=-(?!h$)[^\W\d])", " ", each) for each in arguments])
    args.query = [word.removeprefix(" ") for word in args.query]
    return args


def main(arguments: Sequence[str] | None = None) -> int:
    arguments = list(sys.argv[1:] if arguments is None else arguments) or ["--help"]
    # Our matrices are small, and starting BLAS threads costs more than they save.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    collect_garbage_rarely()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # The C locale says nothing of the terminal, and feeds are not written in ASCII.
            stream.reconfigure(encoding=stream.encoding.replace("ascii", "utf-8"), errors="backslashreplace")
    args = _parse(arguments)
    try:
        check_outputs(args, args.command_files(args))
        status: int | None = args.run_command(args)
        sys.stdout.flush()
        return status or 0
    except BrokenPipeError:
        # The reader has left, as `head` does. Python would complain again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except FeedstillError as error:
        notice(f"feedstill: {error}")
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        notice(f"feedstill: {place}{error.strerror or error}")
    except KeyboardInterrupt:
        notice("feedstill: interrupted")
        return 130
    return 1
