"""`feedstill run`"""

import argparse

import feedstill
from feedstill.cli import options, run_files
from feedstill.cli.run_files import files as files
from feedstill.cli.terminal import notice


def configure(parser: argparse.ArgumentParser) -> None:
    run_files.add_options(parser)
    options.add_hits(parser, 1000)
    options.add_cluster(parser)


def run(args: argparse.Namespace) -> None:
    topics = feedstill.read_topics(args.topics)
    system, searcher = options.system_of(args), feedstill.Searcher(args.index, args.wiki)
    result = searcher.run(
        topics,
        system,
        args.hits,
        args.fields,
        args.threads,
        indri=args.indri,
        cluster=args.cluster,
        progress=True,
    )
    run_files.write(result, args, searcher, system)
    if empty := [topic for topic, ranking in result.rankings.items() if not ranking]:
        notice(f"{len(empty):,} topics found nothing: {', '.join(empty[:10])}{' ...' * (len(empty) > 10)}")
    notice(f"Ranked {len(topics):,} topics with {system.name} into {args.output}.")
