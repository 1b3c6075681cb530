"""`feedstill rerank`"""

import argparse
from pathlib import Path

import feedstill
from feedstill.cli import options, run_files
from feedstill.cli.run_files import files as files
from feedstill.cli.terminal import notice


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("run", type=Path, metavar="RUN", help="the run whose documents are to be scored")
    run_files.add_options(parser)
    parser.add_argument(
        "--hits",
        type=options.positive_integer,
        metavar="N",
        help="take only each topic's top N (default: all)",
    )


def run(args: argparse.Namespace) -> None:
    topics, given = feedstill.read_topics(args.topics), feedstill.read_run(args.run)
    system, searcher = options.system_of(args), feedstill.Searcher(args.index, args.wiki)
    if args.hits:
        given = feedstill.Run(given.name, {id: each.top(args.hits) for id, each in given.rankings.items()})
    result = searcher.rerank(
        given, topics, system, args.fields, args.threads, indri=args.indri, progress=True
    )
    run_files.write(result, args, searcher, system, reranked=args.run.name)
    notice(f"Reranked {len(result.rankings):,} topics with {system.name} into {args.output}.")
