"""`feedstill topic`: makes, edits and shows a saved topic."""

import argparse
from pathlib import Path
from textwrap import shorten

import msgspec
from msgspec.structs import replace

from feedstill import filtering
from feedstill.cli import options, tracking_options
from feedstill.cli.outputs import Files
from feedstill.cli.terminal import notice, print_json, print_table, say
from feedstill.support.errors import FeedstillError, InputError

_EDITS = {
    "--add-example": ("DOC", "documents on the topic: ids in the past or the stream, or files"),
    "--add-negative": ("DOC", "documents that only seem to be"),
    "--drop-example": ("ID", "examples or negatives to forget"),
    "--add-term": ("WORD", "words that should weigh as much as any"),
    "--drop-term": ("WORD", "words that should not count"),
}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file", type=Path, metavar="FILE", help="the topic, as JSON; made if it does not exist"
    )
    tracking_options.add_past(parser, required=False)
    parser.add_argument(
        "--stream", type=Path, nargs="+", metavar="FILE", help="more documents to look ids up in"
    )
    parser.add_argument(
        "--terms", type=options.positive_integer, default=20, metavar="N", help="words to show (default: 20)"
    )
    parser.add_argument("--explain", nargs="+", default=[], metavar="DOC", help="show why documents score so")
    options.add_json(parser)
    edits = parser.add_argument_group("edits")
    edits.add_argument("--query", metavar="TEXT", help="what the topic is about, in a few words")
    for option, (metavar, summary) in _EDITS.items():
        edits.add_argument(option, nargs="+", action="extend", default=[], metavar=metavar, help=summary)
    tracking_options.add_settings(parser)


def files(args: argparse.Namespace) -> Files:
    """The topic's file is edited on purpose."""
    return Files()


def run(args: argparse.Namespace) -> None:
    settings = tracking_options.tracker_settings(args)
    if args.explain and not args.past:
        raise FeedstillError("--explain needs the past that the topic is learnt against; add --past FILE")
    saved = filtering.load_topic(args.file) if args.file.exists() else None
    if saved is None and not (args.query or args.add_example or args.add_term):
        raise InputError(args.file, "there is no such topic; make one with --query TEXT or --add-example DOC")
    past = tracking_options.read_past(args) if args.past else None
    documents = _look_up([*args.add_example, *args.add_negative, *args.explain], past, args.stream)
    topic = _edited(saved or filtering.TrackedTopic(args.file.stem), documents, args)

    terms, verdicts = [], []
    if past:
        # Only a verdict needs a past that is large enough for the rate.
        tracker = filtering.Tracker(
            past, [topic], settings if args.explain else replace(settings, false_alarm=0.5)
        )
        terms = tracker.terms(topic.id, args.terms)
        verdicts = [
            (tracker.decide([document], every=True)[0], tracker.explain(topic.id, document, args.terms))
            for name in args.explain
            for document in documents[name]
        ]
    if topic != saved:
        filtering.save_topic(topic, args.file)
        notice(f"saved {args.file}")

    if args.json:
        explained = [msgspec.structs.asdict(decision) | {"terms": reasons} for decision, reasons in verdicts]
        print_json({"topic": topic, "terms": terms, "explained": explained})
    elif args.explain:
        for decision, reasons in verdicts:
            _show_verdict(decision, reasons, tracker.threshold(topic.id))
    else:
        _show_topic(topic, terms)


def _look_up(
    names: list[str], past: filtering.Past | None, stream: list[Path] | None
) -> dict[str, list[filtering.Document]]:
    found = {name: [past.document(name)] for name in names if past and name in past}
    if stream and (wanted := set(names) - found.keys()):
        found |= {each.id: [each] for each in tracking_options.read_documents(stream) if each.id in wanted}
    for name in names:
        if name not in found and Path(name).exists():
            found[name] = list(tracking_options.read_documents([Path(name)]))
        if not found.get(name):
            raise FeedstillError(f"{name} is neither a file of documents nor an id in --past or --stream")
    return found


def _edited(
    topic: filtering.TrackedTopic,
    documents: dict[str, list[filtering.Document]],
    args: argparse.Namespace,
) -> filtering.TrackedTopic:
    if args.query is not None:
        topic = replace(topic, query=args.query)
    for id in args.drop_example:
        topic = topic.without_example(id)
    for names, relevant in ((args.add_example, True), (args.add_negative, False)):
        for name in names:
            for document in documents[name]:
                topic = topic.with_feedback(document, relevant)
    topic = topic.with_terms(args.add_term, args.drop_term)
    if not (topic.query.strip() or topic.examples or topic.added_terms):
        raise FeedstillError(
            f"topic {topic.id} needs a query, an example or an added term; nothing was saved"
        )
    return topic


def _show_topic(topic: filtering.TrackedTopic, terms: list[tuple[str, float]]) -> None:
    lines = [("Topic", topic.id), ("Query", topic.query)]
    for kind, documents in (("Example", topic.examples), ("Negative", topic.negatives)):
        lines += [(kind, f"{each.id}  {shorten(each.text[:500], 80, placeholder='…')}") for each in documents]
    lines += [("Added", ", ".join(topic.added_terms)), ("Dropped", ", ".join(topic.dropped_terms))]
    for label, text in lines:
        if text:
            say(f"{label:<10}{text}")
    if terms:
        say()
        print_table(("term", "weight"), ((word, f"{weight:.2f}") for word, weight in terms))
    else:
        notice("add --past FILE to see the terms that it learns")


def _show_verdict(decision: filtering.Decision, reasons: list[tuple[str, float]], threshold: float) -> None:
    verdict = "accepted" if decision.accept else "rejected"
    say(
        f"{decision.id} is {verdict}: score {decision.score:.2f} against a bar of {threshold:.2f}, "
        f"probability {decision.probability:.2f}"
    )
    print_table(("term", "adds"), ((word, f"{share:.2f}") for word, share in reasons))
    say()
