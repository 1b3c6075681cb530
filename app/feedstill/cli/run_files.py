"""What `run` and `rerank` share: their options, and the run and its settings that they write."""

import argparse
from pathlib import Path

import feedstill
from feedstill.cli import options
from feedstill.cli.outputs import Files
from feedstill.cli.terminal import json_text
from feedstill.support.files import replacing


def add_options(parser: argparse.ArgumentParser) -> None:
    options.add_index(parser)
    parser.add_argument("--topics", type=Path, required=True, metavar="FILE", help="TREC topics, TSV or JSON")
    parser.add_argument(
        "--output", type=Path, required=True, metavar="FILE", help="the run; its settings go to FILE.json"
    )
    parser.add_argument(
        "--system",
        metavar="S",
        help="a preset's name or a TOML file (default: default, or with --indri indri)",
    )
    parser.add_argument("--indri", action="store_true", help="every topic is in Indri's query language")
    options.add_wiki(parser)
    options.add_topic_fields(parser)
    options.add_threads(parser)


def files(args: argparse.Namespace) -> Files:
    return Files(writes=[args.output, _settings_file(args.output)])


def write(
    run: feedstill.Run,
    args: argparse.Namespace,
    searcher: feedstill.Searcher,
    system: feedstill.System,
    **more: str,
) -> None:
    from importlib.metadata import version

    feedstill.write_run(run, args.output)
    manifest = searcher.index.manifest
    settings = {
        "feedstill": version("feedstill"),
        "system": system,
        "topics": args.topics.name,
        "fields": args.fields,
        "indri": args.indri,
        "hits": args.hits,
        "fingerprint": manifest.fingerprint,
        "analyzer": manifest.analyzer,
        "sample_size": manifest.sample_size,
        "seed": manifest.seed,
        "wiki_fingerprint": searcher.wiki and searcher.wiki.manifest.fingerprint,
    }
    if path := _settings_file(args.output):
        with replacing(path) as scratch:
            scratch.write_text(json_text(settings | more, indent=2) + "\n", encoding="utf-8")


def _settings_file(output: Path) -> Path | None:
    """None beside a pipe or a device."""
    is_stream = (output.exists() and not output.is_file()) or output.parent == Path("/dev")
    return None if is_stream else Path(f"{output}.json")
