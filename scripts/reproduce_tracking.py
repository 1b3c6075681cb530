"""Prints the tables of docs/filtering.md."""

import argparse
import random
import re
from collections.abc import Sequence
from dataclasses import astuple, replace
from functools import cache
from pathlib import Path
from typing import get_args

import numpy as np

from feedstill import read_qrels
from feedstill.filtering import (
    Document,
    Past,
    TrackedTopic,
    Tracker,
    TrackerSettings,
    TrackingEvaluation,
    evaluate_tracking,
    read_documents,
    read_examples,
)
from feedstill.filtering.settings import ModelName, Pairs
from feedstill.model.run import Qrels

DEFAULT = TrackerSettings()
LANGUAGE_MODEL = TrackerSettings(model="language-model")
CROWD = 65
"""On-topic stories in a crowded past."""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("news", type=Path, help="the folder of the Reuters collection")
    news = parser.parse_args().news
    earlier, stream = (
        list(read_documents([news / f"{name}.jsonl.xz"], print)) for name in ("past", "stream")
    )
    qrels = read_qrels(news / "qrels.txt")
    past_with = cache(lambda pairs: Past(earlier, pairs=pairs))
    usual_past = past_with("none")
    given = read_examples(news / "examples.txt", usual_past)

    def judge(topic: str, document: Document) -> bool:
        return qrels[topic].get(document.id, 0) > 0

    def measure(
        settings: TrackerSettings = DEFAULT,
        topics: Sequence[TrackedTopic] = given,
        past: Past = usual_past,
        feedback: bool = False,
    ) -> TrackingEvaluation:
        verdicts = Tracker(past, topics, settings).assess(stream, judge if feedback else None)
        return evaluate_tracking([verdicts], qrels)

    def with_examples(count: int) -> list[TrackedTopic]:
        return [TrackedTopic(topic.id, examples=topic.examples[:count]) for topic in given]

    def with_pairs(pairs: Pairs) -> list[TrackingEvaluation]:
        return [measure(settings, past=past_with(pairs)) for settings in (DEFAULT, LANGUAGE_MODEL)]

    heading("Model", "Miss", "False alarm", "Cdet", "Min Cdet", "T11SU", "F0.5", "Brier")
    for model in get_args(ModelName):
        result = measure(TrackerSettings(model=model))
        row(model, *astuple(result.mean), result.brier)

    both = (DEFAULT, LANGUAGE_MODEL)
    small_past = Past(random.Random(0).sample(earlier, 500))
    names = [TrackedTopic(topic.id, topic.id) for topic in given]
    variants = {
        "no change": [measure(each) for each in both],
        "--no-mining": [measure(replace(each, mine=False)) for each in both],
        "--pairs collocations": with_pairs("collocations"),
        "--pairs bigrams": with_pairs("bigrams"),
        "--em-steps 0": [measure(replace(each, em_steps=0)) for each in both],
        "--topic-weight 0.5": [measure(replace(each, topic_weight=0.5)) for each in both],
        "--prior 0.01": [measure(replace(each, prior=0.01)) for each in both],
        "--adapt": [measure(replace(each, adapt=True)) for each in both],
        "--feedback on all that is accepted": [measure(each, feedback=True) for each in both],
        "two examples": [measure(each, with_examples(2)) for each in both],
        "one example": [measure(each, with_examples(1)) for each in both],
        "the topic's id as the query": [measure(each, names) for each in both],
        "a past of 500 stories": [measure(each, past=small_past) for each in both],
    }
    heading("Change", "Default: min Cdet", "False alarm", "Language model: min Cdet", "False alarm")
    for name, results in variants.items():
        rates = (value for each in results for value in (each.mean.min_cdet, each.mean.false_alarm))
        row(re.sub(r"^--[\w-]+( [\d.]+| \w+$)?", r"`\g<0>`", name), *rates)

    heading("Rate asked", "False alarm", "Miss")
    for rate in (0.05, 0.01, 0.002):
        mean = measure(TrackerSettings(false_alarm=rate)).mean
        row(str(rate), mean.false_alarm, mean.miss)

    heading("On topic in the past", "Miss", "False alarm", "Miss with `--prior`", "False alarm")
    common = [topic for topic in given if len(qrels[topic.id]) >= 2 * CROWD]
    for share in (0.1, 0.2, 0.35):
        trials = [crowded(topic, stream, qrels, share, seed) for topic in common for seed in range(5)]
        row(f"{share:.0%}", *np.mean(trials, axis=0))

    heading("Probability", "Pairs", "Predicted", "Observed")
    for bin in (result := measure()).reliability:
        row(f"{bin.low:g} to {bin.high:g} | {bin.pairs:,}", bin.predicted, bin.observed)
    print(f"\nThe best constant probability has the Brier score {result.constant_brier:.4f}.")


def crowded(
    topic: TrackedTopic, stream: Sequence[Document], qrels: Qrels, share: float, seed: int
) -> list[float]:
    """Miss and false-alarm rates, without and with the prior. The past is drawn from the labelled stream."""
    shuffled = random.Random(seed).sample(stream, len(stream))
    on = [document for document in shuffled if document.id in qrels[topic.id]]
    off = [document for document in shuffled if document.id not in qrels[topic.id]]
    others = round(CROWD / share) - CROWD
    past, later = Past(on[:CROWD] + off[:others]), on[CROWD:] + off[others:]
    trackers = (Tracker(past, [topic], TrackerSettings(prior=prior)) for prior in (None, share))
    means = (evaluate_tracking([tracker.assess(later)], qrels).mean for tracker in trackers)
    return [rate for mean in means for rate in (mean.miss, mean.false_alarm)]


def heading(*names: str) -> None:
    print(f"\n| {' | '.join(names)} |\n| --- |{' ---: |' * (len(names) - 1)}")


def row(name: str, *values: float) -> None:
    cells = (f"{value:.4f}" if value < 0.05 else f"{value:.3f}" for value in values)
    print(f"| {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
