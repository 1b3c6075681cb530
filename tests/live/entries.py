"""Entries on baking and on nothing, for the tests of watches."""

import random

from feedstill import add_fetches
from feedstill.model.feed import Entry, Fetch

BAKING = ["starter", "flour", "crust", "oven", "dough", "crumb", "loaf", "hydration", "levain", "proofing"]
OTHER = [
    f"{a}{b}{c}" for a in ("ta", "ko", "mi", "ru", "ze") for b in ("lan", "dor", "vik") for c in "abcdefghp"
]


def baking(number):
    words = random.Random(number).sample(BAKING, 5)
    return Entry(
        f"baking-{number}", f"http://b.example/{number}", f"Sourdough bread {number}", " ".join(words)
    )


def other(number):
    words = random.Random(number).sample(OTHER, 12)
    return Entry(f"other-{number}", f"http://o.example/{number}", " ".join(words[:3]), " ".join(words[3:]))


def publish(index, *entries, feed="blog"):
    add_fetches([Fetch(feed, entries, title="The blog")], index)


def titles(alerts):
    return [alert.title for alert in alerts]
