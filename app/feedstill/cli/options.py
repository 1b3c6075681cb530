"""Options that several commands share, so that they are spelt and explained alike."""

import argparse
import math
from pathlib import Path
from typing import get_args

import feedstill
from feedstill.model.analyzer import AnalyzerName, AnalyzerSettings, Stemmer

DEFAULT_INDEX = Path("indexes/default")


def positive_integer(text: str) -> int:
    if not text.isdecimal() or not 0 < int(text) < 2**31:
        raise argparse.ArgumentTypeError(f"{text!r} is not a positive whole number")
    return int(text)


def number(text: str) -> float:
    """As people type one: 0.01, 0,01 or 1%."""
    value = float(text.removesuffix("%").replace(",", "."))
    if math.isnan(value):
        raise ValueError(text)
    return value / 100 if text.endswith("%") else value


def add_index(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--index", type=Path, default=DEFAULT_INDEX, metavar="DIR", help="the index (default: %(default)s)"
    )


def add_wiki(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--wiki", type=Path, metavar="DIR", help="a Wikipedia index made by index-wiki")


def add_system(parser: argparse.ArgumentParser, default: str = "default") -> None:
    parser.add_argument(
        "--system", default=default, metavar="S", help="a preset's name or a TOML file (default: %(default)s)"
    )


def system_of(args: argparse.Namespace) -> feedstill.System:
    """For the commands that have `--indri`."""
    return feedstill.load_system(args.system or ("indri" if args.indri else "default"))


def add_query(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "query", nargs="+", metavar="QUERY", help="""words; also '"a phrase" +needed -unwanted'"""
    )


def query_text(args: argparse.Namespace) -> str:
    return " ".join(args.query).encode(errors="replace").decode()


def add_folders(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--folder", action="append", metavar="NAME", help="only this folder's feeds; may be repeated"
    )


def feeds_in_folders(args: argparse.Namespace) -> list[str]:
    return [id for name in args.folder or () for id in feedstill.live.feeds_in_folder(name, args.index)]


def add_hits(parser: argparse.ArgumentParser, default: int, meaning: str = "feeds to rank") -> None:
    parser.add_argument(
        "--hits",
        type=positive_integer,
        default=default,
        metavar="N",
        help=f"{meaning} (default: %(default)s)",
    )


def add_threads(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--threads", type=positive_integer, metavar="N", help="cores to use (default: all)")


def add_cluster(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--cluster", metavar="ADDRESS", help="do the work on this Dask scheduler's workers")


def add_json(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON")


def add_topic_fields(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--fields",
        nargs="+",
        choices=("title", "description", "narrative"),
        default=["title"],
        help="the parts of each topic that make its query (default: title)",
    )


def add_analyzer(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--analyzer",
        choices=get_args(AnalyzerName),
        help="anserini gives Anserini's exact terms, and classic the same without accents",
    )
    parser.add_argument("--language", metavar="CODE", help="the text's language, such as de (default: en)")
    parser.add_argument("--stemmer", choices=get_args(Stemmer), help="default: the language's own")
    parser.add_argument("--keep-accents", action="store_true", help="tell Pokémon from pokemon")


def analyzer_settings(args: argparse.Namespace, index: Path | None = None) -> AnalyzerSettings | None:
    """None if the user asked for nothing. What is not asked for stays as `index` has it, if that exists."""
    asked = {
        "name": args.analyzer,
        "language": args.language and args.language.lower(),
        "stemmer": args.stemmer,
    }
    changes = {name: value for name, value in asked.items() if value}
    if args.keep_accents:
        changes["fold_accents"] = False
    if not changes:
        return None
    from feedstill.index.manifest import stored_analyzer

    stored = AnalyzerSettings() if index is None else stored_analyzer(index)
    # Anserini's analyzer keeps accents whatever the user chose.
    return stored.with_settings({"fold_accents": stored.fold_accents or stored.name == "anserini"} | changes)
