"""`feedstill eval`"""

import argparse
from pathlib import Path

from feedstill.cli import options, results
from feedstill.cli.terminal import notice, print_json, say
from feedstill.experiments.settings import DEFAULT_MEASURES


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("qrels", type=Path, metavar="QRELS", help="the judgments")
    parser.add_argument("runs", type=Path, nargs="+", metavar="RUN", help="runs; the first is the baseline")
    results.add_measures(parser)
    parser.add_argument("-q", "--per-topic", action="store_true", help="show each topic's figures too")
    results.add_significance(parser)
    parser.add_argument(
        "--trec-eval-ties",
        action="store_true",
        help="order tied scores by descending id as trec_eval does, not as the run lists them",
    )
    options.add_json(parser)


def run(args: argparse.Namespace) -> None:
    from feedstill.experiments.evaluation import evaluate
    from feedstill.experiments.tables import per_topic_table, summary_json, summary_table

    evaluation = evaluate(
        args.qrels,
        args.runs,
        args.measures or DEFAULT_MEASURES,
        test=args.test or "t",
        correction=args.correction or "holm",
        trec_eval_ties=args.trec_eval_ties,
    )
    for text in evaluation.notices:
        notice(text)
    if args.json:
        print_json(summary_json(evaluation, args.per_topic))
        return
    if args.per_topic:
        results.print_results(per_topic_table(evaluation))
        say()
    results.print_results(summary_table(evaluation))
