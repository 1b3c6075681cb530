"""`feedstill pseudo-label`: a training set from a ranking."""

import argparse
from collections.abc import Mapping
from dataclasses import asdict, astuple, fields
from pathlib import Path
from typing import TYPE_CHECKING

from feedstill import filtering
from feedstill.cli import options
from feedstill.cli.outputs import Files
from feedstill.cli.terminal import notice, print_json, print_table, say
from feedstill.cli.tracking_options import plot_file
from feedstill.support.errors import FeedstillError, InputError

if TYPE_CHECKING:
    from feedstill.model.run import Ranking

_HEADINGS = ("relevant", "retrieved", "relevant retrieved", "recall", "precision", "F1")
_SWEEP_GROWTH = 1.25


def configure(parser: argparse.ArgumentParser) -> None:
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("--docs", type=Path, nargs="+", metavar="DIR", help="the documents to rank")
    source.add_argument("--ranking", type=Path, metavar="FILE", help="an existing score file or TREC run")
    parser.add_argument("--query", metavar="TEXT", help="what to rank the documents for")
    parser.add_argument("--topic", required=True, metavar="ID", help="the topic's id in labels and judgments")
    options.add_system(parser, "bm25")
    options.add_wiki(parser)
    options.add_analyzer(parser)
    parser.add_argument("--scores", type=Path, metavar="FILE", help="save rows of `docid score`")
    parser.add_argument("--output", type=Path, metavar="FILE", help="save rows of `topic docid label`")

    labels = parser.add_argument_group("the labels")
    rule = labels.add_mutually_exclusive_group()
    rule.add_argument("--threshold", type=options.number, metavar="X", help="1 for scores above this")
    rule.add_argument("--top", type=options.positive_integer, metavar="K", help="1 for the best K")
    labels.add_argument(
        "--lower", type=options.number, metavar="X", help="0 only for scores up to this; none between"
    )
    labels.add_argument("--bottom", type=options.positive_integer, metavar="K", help="0 only for the worst K")

    measuring = parser.add_argument_group("evaluation")
    measuring.add_argument("--qrels", type=Path, metavar="FILE", help="compare with these true judgments")
    measuring.add_argument("--sweep", action="store_true", help="show what other thresholds would give")
    measuring.add_argument("--plot", type=plot_file, metavar="FILE", help="save a plot of that")
    options.add_json(parser)


def files(args: argparse.Namespace) -> Files:
    return Files(writes=[args.scores, args.output, args.plot])


def run(args: argparse.Namespace) -> None:

    has_rule = args.threshold is not None or args.top is not None
    _check(args, has_rule)
    judgments = _read_judgments(args.qrels, args.topic) if args.qrels else None
    ranking = filtering.read_ranking(args.ranking, args.topic) if args.ranking else _rank(args)
    if args.scores:
        filtering.write_scores(ranking, args.scores)
    report: dict[str, object] = dict.fromkeys(field.name for field in fields(filtering.Agreement))
    if has_rule:
        labels = _label(ranking, args)
        report["retrieved"] = sum(labels.values())
        if judgments is not None:
            agreement = filtering.agreement(labels, judgments)
            report = asdict(agreement)
            if not args.json:
                print_table(_HEADINGS, [_cells(agreement)], text_columns=0)
    if judgments is not None:
        _warn_of_strangers(ranking, judgments)
        sweep = filtering.sweep_threshold(ranking, judgments) if args.sweep else []
        if args.plot:
            filtering.plot_sweep(ranking, judgments, args.plot)
        if args.sweep and args.json:
            report["sweep"] = [{"threshold": threshold} | asdict(each) for threshold, each in sweep]
        elif args.sweep:
            _show_sweep(sweep)
    if args.json:
        print_json(report)


def _check(args: argparse.Namespace, has_rule: bool) -> None:
    if args.docs and args.query is None:
        raise FeedstillError("--docs needs a query to rank them for; add --query TEXT")
    if (args.sweep or args.plot) and not args.qrels:
        raise FeedstillError("--sweep and --plot need true judgments; add --qrels FILE")
    if not has_rule and (args.output or not (args.scores or args.sweep or args.plot)):
        raise FeedstillError("say which documents are relevant with --threshold X or --top K")
    if not (args.output or args.scores or args.qrels):
        raise FeedstillError("say where the labels go with --output FILE")
    if not args.topic.strip():
        raise FeedstillError("the topic's id is empty; give one such as --topic R102")


def _read_judgments(path: Path, topic: str) -> Mapping[str, int]:
    from feedstill.formats.experiments.qrels import read_qrels
    from feedstill.formats.experiments.topic_ids import match_topics

    qrels = read_qrels(path)
    if not (matched := match_topics([topic], qrels)):
        known = ", ".join(list(qrels)[:10]) or "none"
        raise InputError(path, f"has no judgments for topic {topic}; its topics are: {known}")
    return qrels[matched[topic]]


def _rank(args: argparse.Namespace) -> Ranking:
    return filtering.rank_documents(
        args.docs,
        args.query,
        args.system,
        analyzer=options.analyzer_settings(args),
        wiki=args.wiki,
        on_skip=lambda skipped: notice(str(skipped)),
    )


def _label(ranking: Ranking, args: argparse.Namespace) -> dict[str, int]:
    labels = filtering.pseudo_label(
        ranking, threshold=args.threshold, top=args.top, lower=args.lower, bottom=args.bottom
    )
    ones = sum(labels.values())
    if ones < len(ranking) and (tied := int((ranking.scores[:ones] == ranking.scores[ones]).sum())):
        if tied == ones and ranking.scores[0] == ranking.scores[-1]:
            raise FeedstillError("all documents score the same, so there is no top; try another query")
        notice(f"{tied:,} of the top {ones:,} score no higher than the next; --threshold keeps ties together")
    if args.output:
        filtering.write_labels(args.topic, labels, args.output)
    notice(f"labelled 1: {ones:,}, labelled 0: {len(labels) - ones:,}, of {len(ranking):,} documents")
    notice(f"the scores run from {ranking.scores[0]:.4g} to {ranking.scores[-1]:.4g}")
    return labels


def _warn_of_strangers(ranking: Ranking, judgments: Mapping[str, int]) -> None:
    everything = filtering.agreement(dict.fromkeys(ranking.ids, 1), judgments)
    if absent := everything.relevant - everything.relevant_retrieved:
        notice(f"{absent:,} of the {everything.relevant:,} relevant documents are not among those ranked")


def _show_sweep(sweep: list[tuple[float, filtering.Agreement]]) -> None:
    """The steps grow, so that thousands of documents fit on a screen. The best F1 is always shown."""
    best = max(sweep, key=lambda step: step[1].f1)
    rows, shown = [], 0
    for step in sweep:
        threshold, agreement = step
        if agreement.retrieved >= _SWEEP_GROWTH * shown or step in (best, sweep[-1]):
            rows.append((repr(threshold), *_cells(agreement)[1:], "best" * (step is best)))
            shown = agreement.retrieved
    say()
    print_table(("threshold", *_HEADINGS[1:], ""), rows, text_columns=0)


def _cells(agreement: filtering.Agreement) -> list[str]:
    return [f"{value:.4f}" if isinstance(value, float) else str(value) for value in astuple(agreement)]
