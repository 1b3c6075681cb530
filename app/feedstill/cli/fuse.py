"""`feedstill fuse`"""

import argparse
from pathlib import Path
from typing import get_args

from feedstill.cli import options
from feedstill.cli.outputs import Files
from feedstill.cli.terminal import notice
from feedstill.model.system import FusionMethod, Normalisation


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("runs", type=Path, nargs="+", metavar="RUN", help="TREC run files")
    parser.add_argument("--output", type=Path, required=True, metavar="FILE", help="the fused run")
    parser.add_argument(
        "--method",
        type=str.lower,
        choices=get_args(FusionMethod),
        default="combsum",
        help="rrf is reciprocal rank fusion (default: %(default)s)",
    )
    parser.add_argument(
        "--normalisation",
        "--normalization",
        choices=get_args(Normalisation),
        default="minmax",
        help="of each run's scores for a topic; rrf needs none (default: %(default)s)",
    )
    parser.add_argument("--weights", type=float, nargs="+", metavar="W", help="one for each run (default: 1)")
    parser.add_argument("--rrf-k", type=float, default=60.0, metavar="K", help="added to ranks (default: 60)")
    parser.add_argument("--tag", default="fused", help="the run's last column (default: %(default)s)")
    options.add_hits(parser, 1000)


def files(args: argparse.Namespace) -> Files:
    return Files(writes=[args.output])


def run(args: argparse.Namespace) -> None:
    from feedstill.formats.experiments.runs import read_run, write_run
    from feedstill.retrieval.fusion import fuse_runs

    runs = [read_run(path) for path in args.runs]
    fused = fuse_runs(
        runs,
        args.weights,
        method=args.method,
        normalisation=args.normalisation,
        rrf_k=args.rrf_k,
        hits=args.hits,
        name=args.tag,
    )
    for path, member in zip(args.runs, runs, strict=True):
        if lacking := len(fused.rankings) - len(member.rankings):
            notice(f"{path} has no hits for {lacking} of the {len(fused.rankings)} topics")
    write_run(fused, args.output)
    notice(f"wrote {len(fused.rankings)} topics to {args.output}")
