"""Tracking with scikit-learn alone: tf-idf, and a logistic regression for each topic against the past.

Usage: tracking_peer.py PAST EXAMPLES STREAM OUTPUT [--all]. It writes what `feedstill track` writes.
"""

import json
import sys
from collections import defaultdict
from itertools import batched
from pathlib import Path

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression

FALSE_ALARM = 0.01


def main(past_file: Path, examples_file: Path, stream_file: Path, output_file: Path, every: bool) -> None:
    past = [json.loads(line) for line in past_file.read_bytes().splitlines()]
    rows = {document["id"]: row for row, document in enumerate(past)}
    examples = defaultdict(list)
    for line in examples_file.read_text().splitlines():
        topic, _, id, _ = line.split()
        examples[topic].append(rows[id])

    vectorizer = TfidfVectorizer(sublinear_tf=True, stop_words="english", min_df=2)
    vectors = vectorizer.fit_transform(document["contents"] for document in past)
    weights = np.empty((vectors.shape[1], len(examples)))
    for column, positives in enumerate(examples.values()):
        labels = np.isin(np.arange(len(past)), positives)
        weights[:, column] = LogisticRegression(class_weight="balanced").fit(vectors, labels).coef_[0]
    past_scores = vectors @ weights
    mean, deviation = past_scores.mean(axis=0), past_scores.std(axis=0)
    thresholds = np.quantile((past_scores - mean) / deviation, 1 - FALSE_ALARM, axis=0)

    topics = list(examples)
    with stream_file.open("rb") as stream, output_file.open("w") as output:
        for batch in batched(map(json.loads, stream), 4096, strict=False):
            scores = (vectorizer.transform(each["contents"] for each in batch) @ weights - mean) / deviation
            accepted = scores > thresholds
            for row, column in np.argwhere(accepted | every).tolist():
                decision = {"topic": topics[column], "id": batch[row]["id"], "score": scores[row, column]}
                print(json.dumps(decision | {"accept": bool(accepted[row, column])}), file=output)


if __name__ == "__main__":
    past_file, examples_file, stream_file, output_file = map(Path, sys.argv[1:5])
    main(past_file, examples_file, stream_file, output_file, "--all" in sys.argv)
