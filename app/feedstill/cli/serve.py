"""feedstill serve"""

import argparse
import gc
from contextlib import suppress
from pathlib import Path

from feedstill.cli import options
from feedstill.cli.outputs import Files
from feedstill.cli.terminal import notice


def configure(parser: argparse.ArgumentParser) -> None:
    options.add_index(parser)
    options.add_wiki(parser)
    parser.add_argument(
        "--port", type=_port, default=8000, metavar="N", help="0 takes any free port (default: %(default)s)"
    )
    parser.add_argument(
        "--system",
        action="append",
        default=[],
        metavar="S",
        help="a TOML file to offer beside the presets, or a preset; repeatable, and the first is the default",
    )
    parser.add_argument(
        "--judgments",
        type=Path,
        metavar="DIR",
        help="the folder for the topics and qrels that judging makes (default: judgments, inside the index)",
    )
    parser.epilog = (
        "It listens on 127.0.0.1 only, and picks up a new or changed index by itself. Once scheduled "
        "fetching is turned on, it also fetches, runs the watches and delivers their alerts."
    )


def files(args: argparse.Namespace) -> Files:
    return Files()


def run(args: argparse.Namespace) -> None:
    from feedstill.web import create_app, listen, make_server

    # Otherwise each full collection walks every library that was imported, and holds up all requests.
    gc.freeze()
    with listen(args.port) as listener:
        app = create_app(args.index, wiki=args.wiki, systems=args.system, judgments=args.judgments)
        notice(f"Serving {args.index} at http://127.0.0.1:{listener.getsockname()[1]}/ (Ctrl-C stops it)")
        with suppress(KeyboardInterrupt):
            make_server(app).run([listener])


def _port(text: str) -> int:
    if not text.isdecimal() or int(text) > 65535:
        raise argparse.ArgumentTypeError(f"{text!r} is not a port from 0 to 65535")
    return int(text)
