"""feedstill index-wiki"""

import argparse
from pathlib import Path

from feedstill.cli import options
from feedstill.cli.outputs import Files
from feedstill.cli.terminal import print_json, say


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "dumps",
        nargs="+",
        type=Path,
        metavar="DUMP",
        help="a MediaWiki XML dump (plain, bzip2, gzip, xz or zstd), its parts, or a folder of them",
    )
    options.add_index(parser)
    options.add_analyzer(parser)
    options.add_threads(parser)
    options.add_json(parser)
    parser.epilog = (
        "Without --analyzer, --language, --stemmer or --keep-accents, the dump's own language is used. "
        "Without --threads, at most 8 cores are."
    )


def files(args: argparse.Namespace) -> Files:
    return Files()


def run(args: argparse.Namespace) -> None:
    from feedstill.wiki.build import build_wiki

    analyzer = options.analyzer_settings(args)
    built = build_wiki(args.dumps, args.index, analyzer=analyzer, threads=args.threads, progress=True)
    if args.json:
        print_json({"articles": built.articles, "redirects": built.redirects, "links": built.links})
    else:
        say(f"{built.articles:,} articles, {built.redirects:,} redirects, {built.links:,} links")
        say(f"Use it with --wiki {args.index}")
