"""Commands that have actions of their own, such as `watch add`."""

import argparse
from collections.abc import Callable
from pathlib import Path

from feedstill.cli import options

type Act = Callable[[argparse.Namespace], None]


class Actions:
    """The chosen action's function becomes `args.act`. `--index` may stand before the action or after it."""

    def __init__(self, parser: argparse.ArgumentParser, default: Act) -> None:
        options.add_index(parser)
        parser.set_defaults(act=default)
        self._actions = parser.add_subparsers(metavar="ACTION")

    def add(self, name: str, summary: str, act: Act) -> argparse.ArgumentParser:
        parser = self._actions.add_parser(
            name, help=summary, description=f"{summary[0].upper()}{summary[1:]}."
        )
        parser.add_argument("--index", type=Path, default=argparse.SUPPRESS, metavar="DIR", help="the index")
        parser.set_defaults(act=act)
        return parser
