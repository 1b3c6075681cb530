import argparse
import shutil
import sys
import textwrap
from pathlib import Path

import feedstill
from feedstill import live
from feedstill.cli import options
from feedstill.cli.outputs import Files
from feedstill.cli.terminal import notice, print_json, printable, say
from feedstill.model.results import EntryHit, Hit
from feedstill.support.files import replacing


def configure(parser: argparse.ArgumentParser) -> None:
    options.add_query(parser)
    options.add_index(parser)
    parser.add_argument("--system", metavar="S", help="a preset's name or a TOML file (default: default)")
    options.add_wiki(parser)
    options.add_hits(parser, 10)
    options.add_folders(parser)
    kind = parser.add_mutually_exclusive_group()
    kind.add_argument(
        "--indri", action="store_true", help="QUERY is in Indri's syntax, and is run as written"
    )
    kind.add_argument("--like", action="store_true", help="QUERY is a feed's id: find feeds like it")
    parser.add_argument(
        "--without", action="append", default=[], metavar="TERM", help="strike a term out of the expansions"
    )
    parser.add_argument(
        "--explain", action="store_true", help="show the expanded query and each feature's share"
    )
    parser.add_argument("--opml", type=Path, metavar="FILE", help="also write the feeds found as OPML")
    options.add_json(parser)


def files(args: argparse.Namespace) -> Files:
    return Files(writes=[args.opml])


def run(args: argparse.Namespace) -> None:
    text = options.query_text(args)
    system = options.system_of(args)
    searcher = feedstill.Searcher(args.index, args.wiki)
    feeds, expanded = options.feeds_in_folders(args) if args.folder else None, None
    if args.like:
        results = searcher.similar(text, args.hits, feeds=feeds)
    else:
        query = searcher.parse(text) if args.indri else text
        results = searcher.search(query, system, args.hits, without=args.without, feeds=feeds)
        if args.explain and results.hits:
            expanded = searcher.explain(query, system, without=args.without)
    results = live.with_own_titles(results, args.index)
    if results.notice:
        notice(results.notice)
    if args.opml:
        _write_opml(results, args.opml)
    if args.json:
        from msgspec.structs import asdict

        print_json(asdict(results) | ({"expanded_query": expanded} if args.explain else {}))
    else:
        if expanded:
            say(f"Expanded query:\n{expanded}\n")
        print_hits(results.hits, args.explain)


def print_hits(hits: list[Hit], explain: bool = False) -> None:
    for hit in hits:
        print(f"{hit.rank:>2}. {_emphasised(hit.title, [(0, len(hit.title))])}  {hit.score:.3f}")
        address = [] if hit.url in ("", hit.id) else [hit.url]
        say(
            "    "
            + " · ".join([hit.id, *address, f"{hit.on_topic_count} of {hit.entry_count} entries on topic"])
        )
        if explain:
            say("    score = " + " + ".join(f"{name} {share:.3f}" for name, share in hit.shares.items()))
        _print_wrapped("    ", _emphasised(hit.description, hit.description_highlights))
        if hit.resembles:
            _print_wrapped("    ", "Resembles " + ", ".join(printable(each.title) for each in hit.resembles))
        for entry in hit.entries:
            print_entry(entry)
        say()


def print_entry(entry: EntryHit) -> None:
    day = f"{entry.date[:10]}  " if entry.date else ""
    _print_wrapped("    - ", day + _emphasised(entry.title, entry.title_highlights))
    _print_wrapped("      ", _emphasised(entry.snippet, entry.highlights))
    if entry.link:
        say(f"      {entry.link}")


def _print_wrapped(indent: str, text: str) -> None:
    if text:
        width = min(shutil.get_terminal_size().columns, 110)
        print(textwrap.fill(text, width, initial_indent=indent, subsequent_indent=" " * len(indent)))


def _emphasised(text: str, spans: list[tuple[int, int]]) -> str:
    on, off = ("\x1b[1m", "\x1b[0m") if sys.stdout.isatty() else ("", "")
    pieces, done = [], 0
    for start, end in spans:
        pieces += [printable(text[done:start]), on, printable(text[start:end]), off]
        done = end
    return "".join([*pieces, printable(text[done:])])


def _write_opml(results: feedstill.Results, path: Path) -> None:
    from feedstill.formats.feeds.opml import opml_document

    with replacing(path) as scratch:
        scratch.write_text(opml_document(results.hits, f"Feeds about {results.query}"), encoding="utf-8")
    if unknown := sum(not hit.url for hit in results.hits):
        notice(f"{unknown} of the feeds are not in {path}, since their addresses are unknown.")
