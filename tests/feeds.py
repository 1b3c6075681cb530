"""Small made-up feeds for tests."""

import random

from feedstill import Entry, Fetch

WORDS = "solar panel garden bread rye river wind farm heron tomato roof glass lamp oven the of and".split()  # noqa: SIM905


def feed(id, *texts, title="", **fields):
    entries = tuple(Entry(guid=str(number), text=text) for number, text in enumerate(texts))
    return Fetch(id, entries, title, **fields)


def random_feeds(count, seed=0, entries=12):
    chance = random.Random(seed)

    def text(most):
        return " ".join(chance.choices(WORDS, range(len(WORDS), 0, -1), k=chance.randint(1, most)))

    def entry(number):
        return Entry(f"e{number}", "", text(3), text(25), published=1000 + chance.randrange(10**6))

    return [
        Fetch(
            f"f{n:03}", tuple(map(entry, range(chance.randint(0, entries)))), text(3), text(6), fetched=10**7
        )
        for n in range(count)
    ]


def rss(title, *items):
    """Each item is the inside of an <item>."""
    body = "".join(f"<item>{item}</item>" for item in items)
    return f'<rss version="2.0"><channel><title>{title}</title><link>https://{title}.example/</link>{body}</channel></rss>'
