import argparse
from pathlib import Path

import feedstill
from feedstill.cli import options
from feedstill.cli.outputs import Files
from feedstill.cli.terminal import notice, print_json


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "inputs",
        nargs="*",
        type=Path,
        metavar="INPUT",
        help="feeds, bundles, documents, tables, archives, folders or Anserini indexes",
    )
    options.add_index(parser)
    parser.add_argument(
        "--column",
        action="append",
        type=_role_and_name,
        default=[],
        metavar="ROLE=NAME",
        help="the column or field that holds the id, text (may be repeated), title, feed, date or url",
    )
    options.add_analyzer(parser)
    parser.add_argument(
        "--sample-size",
        type=options.positive_integer,
        metavar="N",
        help="entries drawn per feed (default: 100)",
    )
    parser.add_argument("--seed", type=int, metavar="N", help="the sample's seed (default: 0)")
    parser.add_argument(
        "--full-lucene",
        action=argparse.BooleanOptionalAction,
        help="keep positions, term vectors and text in Lucene's indexes too, for Anserini's SDM and RM3",
    )
    parser.add_argument(
        "--rebuild",
        action="store_true",
        help="repair or change the settings, from the index's own JSONL",
    )
    parser.add_argument(
        "--semantic",
        action="store_true",
        help="also embed the feeds, for `--system hybrid`; later runs keep the embeddings up to date",
    )
    parser.add_argument(
        "--model",
        metavar="NAME",
        help="the embedding model, as a folder or a name on Hugging Face (default: Xenova/all-MiniLM-L6-v2)",
    )
    options.add_threads(parser)
    options.add_cluster(parser)
    options.add_json(parser)


def files(args: argparse.Namespace) -> Files:
    return Files()


def run(args: argparse.Namespace) -> None:
    if args.model and not args.semantic:
        raise feedstill.FeedstillError("--model names the model for --semantic; add that option")
    if not (args.inputs or args.rebuild or args.semantic):
        raise feedstill.FeedstillError("name the files or folders to index, as in `feedstill index feeds/`")
    if args.inputs or args.rebuild:
        _build(args)
    _embed(args)


def _role_and_name(text: str) -> tuple[str, str]:
    role, _, name = text.partition("=")
    if not name:
        raise argparse.ArgumentTypeError(f"{text!r} is not like id=pmid or text=abstract")
    return role.strip().lower(), name


def _embed(args: argparse.Namespace) -> None:
    from feedstill.semantic.store import has_vectors

    if not (args.semantic or has_vectors(args.index)):
        return
    try:
        report = feedstill.embed_index(args.index, model=args.model, threads=args.threads, progress=True)
    except feedstill.FeedstillError as error:
        if args.semantic:
            raise
        notice(f"The embeddings were not brought up to date: {error}")
        return
    notice(f"Embedded {report.embedded:,} new texts with {report.model}, and kept {report.reused:,}.")
    if args.json and not (args.inputs or args.rebuild):
        print_json(report)


def _build(args: argparse.Namespace) -> None:
    settings = {
        "analyzer": options.analyzer_settings(args, args.index),
        "sample_size": args.sample_size,
        "seed": args.seed,
        "full_lucene": args.full_lucene,
        "threads": args.threads,
        "cluster": args.cluster,
        "progress": True,
    }
    if args.rebuild:
        report = feedstill.rebuild_index(args.index, **settings)
    if args.inputs:
        columns = {role: [name for each, name in args.column if each == role] for role, _ in args.column}
        report = feedstill.build_index(args.inputs, args.index, columns=columns, **settings)
        _summarise_reading(report)
    notice(f"{args.index} holds {report.feeds:,} feeds and {report.entries:,} entries.")
    if args.json:
        print_json(report)


def _summarise_reading(report: feedstill.BuildReport) -> None:
    for skipped in report.skipped:
        notice(str(skipped))
    if ids := report.repeated_ids:
        named = ", ".join(ids[:5]) + f" and {len(ids) - 5:,} more" * (len(ids) > 5)
        notice(f"These ids are repeated with different texts, and only the last text is kept: {named}.")
    unchanged = f" ({report.unchanged_files:,} more unchanged)" if report.unchanged_files else ""
    notice(
        f"Read {report.files:,} files{unchanged}: {report.fetches:,} fetches with "
        f"{report.entries_read:,} entries; skipped {len(report.skipped):,}."
    )
    merged = report.entries_read - report.new_entries - report.edited_entries
    notice(
        f"Added {report.new_feeds:,} feeds and {report.new_entries:,} entries, "
        f"updated {report.edited_entries:,} edited entries, merged {merged:,} repeats."
    )
