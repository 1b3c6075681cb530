import argparse
from pathlib import Path

import feedstill
from feedstill.cli import options
from feedstill.cli.terminal import notice
from feedstill.support.files import replacing


def configure(parser: argparse.ArgumentParser) -> None:
    options.add_index(parser)
    parser.add_argument(
        "--topics", type=Path, required=True, metavar="FILE", help="TREC topics, TSV or JSONL"
    )
    parser.add_argument(
        "--output", type=Path, required=True, metavar="FILE", help="the run; its settings go to FILE.json"
    )
    options.add_system(parser)
    options.add_wiki(parser)
    options.add_hits(parser, 1000)
    options.add_topic_fields(parser)
    options.add_threads(parser)
    options.add_cluster(parser)


def run(args: argparse.Namespace) -> None:
    system, topics = feedstill.load_system(args.system), feedstill.read_topics(args.topics)
    searcher = feedstill.Searcher(args.index, args.wiki)
    result = searcher.run(
        topics, system, args.hits, args.fields, args.threads, cluster=args.cluster, progress=True
    )
    feedstill.write_run(result, args.output)
    if args.output.is_file() and args.output.parent != Path("/dev"):
        _write_settings(args, searcher, system)
    if empty := [topic for topic, ranking in result.rankings.items() if not ranking]:
        notice(f"{len(empty):,} topics found nothing: {', '.join(empty[:10])}{' ...' * (len(empty) > 10)}")
    notice(f"Ranked {len(topics):,} topics with {system.name} into {args.output}.")


def _write_settings(args: argparse.Namespace, searcher: feedstill.Searcher, system: feedstill.System) -> None:
    from importlib.metadata import version

    import msgspec

    manifest = searcher.index.manifest
    settings = {
        "feedstill": version("feedstill"),
        "system": system,
        "topics": args.topics.name,
        "fields": args.fields,
        "hits": args.hits,
        "fingerprint": manifest.fingerprint,
        "analyzer": manifest.analyzer,
        "sample_size": manifest.sample_size,
        "seed": manifest.seed,
        "wiki_fingerprint": searcher.wiki and searcher.wiki.manifest.fingerprint,
    }
    with replacing(f"{args.output}.json") as scratch:
        scratch.write_bytes(msgspec.json.format(msgspec.json.encode(settings)) + b"\n")
