"""`feedstill track`: decisions on a stream, as JSON lines."""

import argparse
import re
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import astuple
from pathlib import Path
from typing import BinaryIO, get_args

import msgspec
from msgspec.structs import replace

from feedstill import filtering
from feedstill.cli import tracking_options
from feedstill.cli.outputs import Files, check_outputs
from feedstill.cli.terminal import notice, print_json, print_table, say
from feedstill.filtering.settings import ModelName
from feedstill.support.errors import FeedstillError, InputError
from feedstill.support.files import replacing

_MEASURES = ("miss", "false alarm", "Cdet", "min Cdet", "T11SU", "F0.5")
_STANDARD_STREAM = Path("-")
_PAIRS_PER_WRITE = 50_000


def configure(parser: argparse.ArgumentParser) -> None:
    tracking_options.add_past(parser, required=True)
    parser.add_argument(
        "--stream",
        type=Path,
        nargs="+",
        required=True,
        metavar="FILE",
        help="the documents; - is standard input",
    )
    parser.add_argument(
        "--output", type=Path, metavar="FILE", help="for decisions (default: standard output)"
    )
    parser.add_argument("--all", action="store_true", help="write rejected documents too")
    parser.add_argument("--explain", action="store_true", help="add the words that got a document accepted")

    topics = parser.add_argument_group("the topics")
    topics.add_argument(
        "--examples",
        type=Path,
        metavar="FILE",
        help="rows of `topic 0 docid 1`, from the past; 0 for a negative",
    )
    topics.add_argument(
        "--query", action="append", default=[], metavar="TEXT", help="a topic from a query alone"
    )
    topics.add_argument("--topics", type=Path, metavar="FILE", help="a topic from each query of a topic file")
    topics.add_argument("--topic", type=Path, nargs="+", default=[], metavar="FILE", help="saved topics")
    topics.add_argument("--adapt", action="store_true", help="learn from the stream's clearest matches")
    topics.add_argument(
        "--feedback",
        type=Path,
        metavar="FILE",
        help="judgments to learn from, each once its document is accepted",
    )
    topics.add_argument("--save", type=Path, metavar="DIR", help="save each topic here at the end")
    tracking_options.add_settings(parser)

    measuring = parser.add_argument_group("evaluation")
    measuring.add_argument(
        "--qrels", type=Path, metavar="FILE", help="print measures against these judgments"
    )
    measuring.add_argument("--baselines", action="store_true", help="measure the other models too")
    measuring.add_argument("--details", action="store_true", help="add each topic and a reliability table")
    measuring.add_argument("--det", type=tracking_options.plot_file, metavar="FILE", help="save a DET plot")
    measuring.add_argument("--json", action="store_true", help="print the measures as JSON")


def files(args: argparse.Namespace) -> Files:
    return Files(writes=[None if args.output == _STANDARD_STREAM else args.output, args.det])


def run(args: argparse.Namespace) -> None:
    from feedstill.filtering.reading import as_they_arrive, in_batches, read_judge
    from feedstill.formats.experiments.qrels import read_qrels

    _check(args)
    settings = replace(tracking_options.tracker_settings(args), adapt=args.adapt)
    qrels = read_qrels(args.qrels) if args.qrels else None
    past = tracking_options.read_past(args)
    topics = [
        *(filtering.read_examples(args.examples, past) if args.examples else ()),
        *(filtering.TrackedTopic(query, query) for query in args.query),
        *(_from_queries(args.topics, past) if args.topics else ()),
        *map(filtering.load_topic, args.topic),
    ]
    if args.save:
        # A saved topic that is tracked and saved again is being edited on purpose.
        saved = [args.save / _file_name(topic.id) for topic in topics]
        check_outputs(
            argparse.Namespace(**vars(args) | {"topic": [], "save": None}),
            Files([*files(args).writes, *saved]),
        )
    judge = read_judge(args.feedback, [topic.id for topic in topics]) if args.feedback else None
    models = dict.fromkeys([args.model, *(get_args(ModelName) if args.baselines else ())])
    trackers = {model: filtering.Tracker(past, topics, replace(settings, model=model)) for model in models}

    is_live = any(path == _STANDARD_STREAM or path.is_fifo() for path in args.stream)
    batches = (as_they_arrive if is_live else in_batches)(tracking_options.read_documents(args.stream))
    kept: dict[str, list[filtering.Verdicts]] = {model: [] for model in models}
    seen = accepted = 0
    with _decisions_file(args, is_live) as output:
        for batch in batches:
            verdicts = {model: tracker.assess(batch, judge) for model, tracker in trackers.items()}
            if output:
                _write(output, verdicts[args.model], batch, trackers[args.model], args)
            for model in verdicts if qrels is not None else ():
                kept[model].append(verdicts[model])
            seen, accepted = seen + len(batch), accepted + int(verdicts[args.model].accepted.sum())
    notice(f"documents: {seen:,}, topics: {len(topics):,}, accepted: {accepted:,}")
    for topic in trackers[args.model].topics.values() if args.save else ():
        filtering.save_topic(topic, args.save / _file_name(topic.id))
    if qrels is not None:
        _report(
            {model: filtering.evaluate_tracking(kept[model], qrels) for model in models}, len(topics), args
        )


def _from_queries(path: Path, past: filtering.Past) -> Iterator[filtering.TrackedTopic]:
    from feedstill.formats.experiments.topics import read_topics

    for topic in read_topics(path):
        if any(past.analyzer.analyze(topic.title)):
            yield filtering.TrackedTopic(topic.id, topic.title)
        else:
            notice(f"topic {topic.id} is left out: its query {topic.title!r} has no searchable words")


def _file_name(topic_id: str) -> str:
    return re.sub(r"^\.|[^\w .-]", lambda sign: f"%{ord(sign[0]):02X}", topic_id) + ".json"


def _check(args: argparse.Namespace) -> None:
    if not (args.examples or args.query or args.topics or args.topic):
        raise FeedstillError(
            "say what to track with --examples FILE, --query TEXT, --topics FILE or --topic FILE"
        )
    for option in ("baselines", "details", "det"):
        if getattr(args, option) and not args.qrels:
            raise FeedstillError(f"--{option} needs judgments; add --qrels FILE")
    if args.explain and (args.adapt or args.feedback):
        raise FeedstillError("--explain needs topics that stay as they are; leave out --adapt and --feedback")
    for path in args.stream:
        if path != _STANDARD_STREAM and not path.exists():
            raise InputError(path, "there is no such file or folder")


@contextmanager
def _decisions_file(args: argparse.Namespace, is_live: bool) -> Iterator[BinaryIO | None]:
    if args.output is None:
        # The measures have standard output to themselves.
        yield None if args.qrels else sys.stdout.buffer
    elif args.output == _STANDARD_STREAM:
        yield sys.stdout.buffer
    elif is_live:
        # A pipe may never end, and its decisions must outlast Ctrl-C.
        args.output.parent.mkdir(parents=True, exist_ok=True)
        with args.output.open("wb") as file:
            yield file
    else:
        with replacing(args.output) as scratch, scratch.open("wb") as file:
            yield file


def _write(
    output: BinaryIO,
    verdicts: filtering.Verdicts,
    batch: Sequence[filtering.Document],
    tracker: filtering.Tracker,
    args: argparse.Namespace,
) -> None:
    step = 1 if args.explain else max(_PAIRS_PER_WRITE // max(len(verdicts.topics), 1), 1)
    for row in range(0, len(batch), step):
        decisions = verdicts.decisions(args.all, slice(row, row + step))
        lines: Sequence[object] = decisions
        if args.explain:
            lines = [_explained(decision, batch[row], tracker) for decision in decisions]
        output.write(msgspec.json.Encoder().encode_lines(lines))
    output.flush()


def _explained(
    decision: filtering.Decision, document: filtering.Document, tracker: filtering.Tracker
) -> dict[str, object]:
    reasons = tracker.explain(decision.topic, document) if decision.accept else []
    return msgspec.structs.asdict(decision) | {"terms": [(word, round(share, 2)) for word, share in reasons]}


def _report(
    results: Mapping[str, filtering.TrackingEvaluation], topics: int, args: argparse.Namespace
) -> None:
    chosen = results[args.model]
    if left_out := topics - len(chosen.topics):
        notice(f"not measured, for lack of relevant or of other documents: {left_out} of {topics} topics")
    if args.det:
        filtering.plot_det(results, args.det)
    if args.json:
        shown = ("mean", "topics", "brier", "constant_brier", "reliability")
        print_json(
            {model: {name: getattr(result, name) for name in shown} for model, result in results.items()}
        )
        return
    rows = (
        (model, *_cells(*astuple(result.mean)), f"{result.brier:.5f}") for model, result in results.items()
    )
    print_table(("model", *_MEASURES, "Brier"), rows)
    if args.details:
        say()
        print_table(
            ("topic", *_MEASURES), ((id, *_cells(*astuple(each))) for id, each in chosen.topics.items())
        )
        say()
        print_table(
            ("probability", "pairs", "predicted", "observed"),
            (
                (f"{bin.low:g} to {bin.high:g}", f"{bin.pairs:,}", *_cells(bin.predicted, bin.observed))
                for bin in chosen.reliability
            ),
        )
        say(f"\nA constant probability has at best the Brier score {chosen.constant_brier:.5f}.")


def _cells(*values: float) -> list[str]:
    return [f"{value:.4f}" for value in values]
