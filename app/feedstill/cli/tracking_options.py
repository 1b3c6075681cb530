"""What `track`, `topic` and `pseudo-label` share."""

import argparse
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import get_args

from feedstill import filtering
from feedstill.cli import options
from feedstill.cli.terminal import notice
from feedstill.filtering.settings import ModelName, Pairs, TrackerSettings
from feedstill.model.analyzer import AnalyzerSettings
from feedstill.support.errors import InputError

_PLOT_SUFFIXES = (".png", ".svg", ".pdf")


def plot_file(text: str) -> Path:
    if Path(text).suffix.lower() not in _PLOT_SUFFIXES:
        raise argparse.ArgumentTypeError(f"a plot's name must end in one of {', '.join(_PLOT_SUFFIXES)}")
    return Path(text)


def add_past(parser: argparse.ArgumentParser, *, required: bool) -> None:
    parser.add_argument(
        "--past",
        type=Path,
        nargs="+",
        required=required,
        metavar="FILE",
        help="earlier documents or feeds, most of them off topic: files, folders or an index",
    )


def add_settings(parser: argparse.ArgumentParser) -> None:
    defaults = TrackerSettings()
    group = parser.add_argument_group("the model")
    group.add_argument(
        "--false-alarm",
        type=options.number,
        default=defaults.false_alarm,
        metavar="RATE",
        help="the greatest share of off-topic documents to accept (default: %(default)s)",
    )
    group.add_argument(
        "--prior",
        type=options.number,
        metavar="SHARE",
        help="the share of documents that are on a topic, if you know it (default: estimated)",
    )
    group.add_argument(
        "--threshold",
        type=options.number,
        default=defaults.threshold,
        metavar="PROBABILITY",
        help="accept only documents that are at least so likely to be on the topic (default: %(default)g)",
    )
    group.add_argument("--model", choices=get_args(ModelName), default=defaults.model, help="how to score")
    group.add_argument("--no-mining", action="store_true", help="don't learn from the past's best matches")
    group.add_argument(
        "--names",
        action=argparse.BooleanOptionalAction,
        help="proper names are features beside their words (default: in the default model)",
    )
    group.add_argument("--no-feed-prior", action="store_true", help="ignore each feed's record on a topic")
    group.add_argument(
        "--pairs", choices=get_args(Pairs), default="none", help="pairs of words to use too (default: none)"
    )
    group.add_argument(
        "--topic-weight",
        type=options.number,
        default=defaults.topic_weight,
        metavar="LAMBDA",
        help="the topic's share in the language model's mixture (default: %(default)s)",
    )
    group.add_argument(
        "--em-steps",
        type=int,
        default=defaults.em_steps,
        metavar="N",
        help="the language model's rounds of EM (default: %(default)s)",
    )
    options.add_analyzer(parser)


def tracker_settings(args: argparse.Namespace) -> TrackerSettings:
    return TrackerSettings(
        false_alarm=args.false_alarm,
        model=args.model,
        prior=args.prior,
        mine=not args.no_mining,
        topic_weight=args.topic_weight,
        em_steps=args.em_steps,
        threshold=args.threshold,
        names=args.names,
        feed_prior=not args.no_feed_prior,
    )


def read_documents(paths: Sequence[Path]) -> Iterator[filtering.Document]:
    return filtering.read_documents(paths, lambda skipped: notice(str(skipped)))


def read_past(args: argparse.Namespace) -> filtering.Past:
    from feedstill.index.storage import has_index

    if len(args.past) == 1 and has_index(args.past[0]):
        from feedstill.index.reader import Index

        index = Index(args.past[0])
        analyzer = options.analyzer_settings(args, index.path)
        if analyzer is None or analyzer == index.analyzer.settings:
            past: filtering.Past = filtering.IndexedPast(index, index.entry_numbers(), args.pairs)
        else:
            documents = (filtering.document_of(entry, entry.feed_id) for entry in index.entries())
            past = filtering.Past(documents, analyzer, args.pairs)
    else:
        analyzer = options.analyzer_settings(args)
        past = filtering.Past(read_documents(args.past), analyzer or AnalyzerSettings(), args.pairs)
    if not past:
        raise InputError(args.past[0], "holds no documents; the past should have some hundreds or more")
    return past
