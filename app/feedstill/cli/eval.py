"""`feedstill eval`"""

import argparse
from pathlib import Path

from feedstill.cli import options, results
from feedstill.cli.outputs import Files
from feedstill.cli.terminal import notice, print_json, say
from feedstill.experiments.settings import DEFAULT_MEASURES


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("qrels", type=Path, metavar="QRELS", help="the judgments")
    parser.add_argument("runs", type=Path, nargs="+", metavar="RUN", help="runs; the first is the baseline")
    results.add_measures(parser)
    parser.add_argument("-q", "--per-topic", action="store_true", help="show each topic's figures too")
    parser.add_argument(
        "-l",
        "--level",
        type=options.positive_integer,
        default=1,
        metavar="N",
        help="the lowest relevant grade (default: 1)",
    )
    parser.add_argument(
        "-M", "--hits", type=options.positive_integer, metavar="N", help="measure only each topic's top N"
    )
    results.add_ignore_identical_ids(parser)
    results.add_significance(parser)
    parser.add_argument(
        "-c",
        "--complete",
        action="store_true",
        help="count a topic without hits as zero, as is always done without --trec-eval",
    )
    parser.add_argument(
        "--trec-eval-ties",
        action="store_true",
        help="order tied scores by descending id as trec_eval does, not as the run lists them",
    )
    output = parser.add_mutually_exclusive_group()
    output.add_argument(
        "--trec-eval",
        action="store_true",
        help="do as trec_eval does: its three columns, default measures, ties and means",
    )
    output.add_argument("--json", action="store_true", help="print JSON")


def files(args: argparse.Namespace) -> Files:
    return Files()


def run(args: argparse.Namespace) -> None:
    from feedstill.experiments.evaluation import evaluate
    from feedstill.experiments.tables import per_topic_table, summary_json, summary_table

    measures = args.measures or (["official"] if args.trec_eval else DEFAULT_MEASURES)
    evaluation = evaluate(
        args.qrels,
        args.runs,
        measures,
        test=args.test or "t",
        correction=args.correction or "holm",
        level=args.level,
        hits=args.hits,
        ignore_identical_ids=args.ignore_identical_ids,
        trec_eval_ties=args.trec_eval_ties or args.trec_eval,
    )
    for text in evaluation.notices:
        notice(
            text + " only with -c" * (args.trec_eval and not args.complete and text.endswith("count as zero"))
        )
    if args.trec_eval:
        from feedstill.experiments.trec_output import trec_rows

        say(
            "\n".join(
                trec_rows(
                    evaluation, measures, level=args.level, per_topic=args.per_topic, complete=args.complete
                )
            )
        )
    elif args.json:
        print_json(summary_json(evaluation, args.per_topic))
    else:
        if args.per_topic:
            results.print_results(per_topic_table(evaluation))
            say()
        results.print_results(summary_table(evaluation))
