"""`feedstill compare`"""

import argparse
from dataclasses import replace
from pathlib import Path
from typing import get_args

import msgspec

from feedstill.cli import options, results
from feedstill.cli.outputs import Files
from feedstill.cli.terminal import notice, print_json, say
from feedstill.experiments.settings import Experiment
from feedstill.model.analyzer import AnalyzerName
from feedstill.model.settings import SettingError, checked
from feedstill.support.errors import FeedstillError


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "systems",
        nargs="+",
        metavar="S",
        help="presets, TOML systems, run files, and anserini:bm25 (or :qld, :bm25-rm3, :qld-rm3, :qld-sdm) "
        "for the real Anserini; the first is the baseline. Or else one experiment's TOML file",
    )
    results.add_topics_and_qrels(parser, required=False)
    parser.add_argument(
        "--index", type=Path, metavar="DIR", help=f"the index (default: {options.DEFAULT_INDEX})"
    )
    parser.add_argument("--inputs", nargs="+", metavar="PATH", help="read these into the index first")
    parser.add_argument(
        "--analyzer",
        choices=get_args(AnalyzerName),
        help="for --inputs; anserini makes the baselines equal Anserini's",
    )
    options.add_wiki(parser)
    options.add_topic_fields(parser)
    parser.add_argument(
        "--hits", type=options.positive_integer, metavar="N", help="feeds to rank (default: 1000)"
    )
    options.add_threads(parser)
    results.add_measures(parser)
    results.add_ignore_identical_ids(parser)
    results.add_significance(parser)
    parser.add_argument("--alpha", type=float, metavar="P", help="star p-values below this (default: 0.05)")
    results.add_format(parser)
    parser.add_argument(
        "--no-times", action="store_true", help="leave out ms/topic, which varies between runs"
    )
    parser.add_argument("--html", type=Path, metavar="FILE", help="write a report with plots")
    parser.add_argument(
        "--output", type=Path, metavar="DIR", help="write every format, the report, the runs and rerun.toml"
    )
    # Only what the user typed may override an experiment's file.
    parser.set_defaults(fields=None, ignore_identical_ids=None)


def files(args: argparse.Namespace) -> Files:
    from feedstill.experiments.comparison import files_read, files_saved

    experiment = _experiment(args)
    saved = files_saved(experiment, args.output) if args.output else []
    own_file = [name for name in args.systems if name not in experiment.systems]
    return Files(writes=[args.html, args.output, *saved], reads=[*own_file, *files_read(experiment)])


def run(args: argparse.Namespace) -> None:
    from feedstill.experiments.comparison import compare
    from feedstill.experiments.tables import summary_json
    from feedstill.support.files import replacing

    comparison = compare(_experiment(args), threads=args.threads, progress=notice)
    if args.no_times:
        comparison = replace(comparison, seconds_per_topic={})
    for text in comparison.evaluation.notices:
        notice(text)
    if args.format == "json":
        print_json(summary_json(comparison.evaluation) | {"seconds_per_topic": comparison.seconds_per_topic})
    elif args.format == "csv":
        say(comparison.to_csv().rstrip("\n"))
    else:
        results.print_results(comparison.table(), args.format)
    if args.html:
        with replacing(args.html) as scratch:
            scratch.write_text(comparison.to_html(), encoding="utf-8")
        notice(f"wrote {args.html}")
    if args.output:
        comparison.save(args.output)
        notice(f"wrote the tables, report.html, the runs and rerun.toml to {args.output}")


def _experiment(args: argparse.Namespace) -> Experiment:
    from feedstill.experiments.experiment_file import is_experiment, load_experiment

    typed = {key: value for key in Experiment.__struct_fields__ if (value := vars(args).get(key)) is not None}
    settings = {key: str(value) if isinstance(value, Path) else value for key, value in typed.items()}
    if len(args.systems) == 1 and is_experiment(args.systems[0]):
        del settings["systems"]
        settings = msgspec.to_builtins(load_experiment(args.systems[0])) | settings
    if "qrels" not in settings:
        raise FeedstillError("a comparison needs judgments; give them with --qrels")
    try:
        experiment: Experiment = checked("", settings, Experiment)
    except SettingError as error:
        raise FeedstillError(f"--{error}") from None
    return experiment
