"""Which entries of different feeds are copies of one article."""

from collections.abc import Hashable, Iterable, Sequence

from xxhash import xxh3_64_intdigest

from feedstill.model.feed import Entry


def copy_keys(entry: Entry) -> tuple[int, int]:
    """Copies share a title and either a text or a page. Each key fits 63 bits, and 0 stands for none."""
    # Each section's feed adds its own parameters to the link.
    page = entry.link.partition("#")[0].partition("?")[0].rstrip("/").partition("//")[2].removeprefix("www.")
    title = entry.title.casefold()
    by_text = xxh3_64_intdigest(f"{title}\n{entry.text}".encode()) >> 1 if entry.text else 0
    by_page = xxh3_64_intdigest(f"{title}\0{page}".encode()) >> 1 if title and page else 0
    return by_text, by_page


def first_copies(keys: Iterable[Sequence[int]], feeds: Iterable[Hashable]) -> list[int]:
    """Given entries' keys and feeds, oldest first: for each, the place of its article's first copy.

    A feed has an article once. What it says again, as a daily bulletin does, is another article.
    """
    latest: dict[int, int] = {}
    carried: set[tuple[int, Hashable]] = set()
    firsts = []
    for place, (own, feed) in enumerate(zip(keys, feeds, strict=True)):
        known = (latest[key] for key in own if key in latest)
        first = next((article for article in known if (article, feed) not in carried), place)
        latest.update((key, first) for key in own if key)
        carried.add((first, feed))
        firsts.append(first)
    return firsts
