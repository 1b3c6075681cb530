import random
from compression import zstd

import pytest
from msgspec.structs import replace
from tests.feeds import feed, random_feeds

from feedstill import (
    Entry,
    Fetch,
    Index,
    Searcher,
    add_fetches,
    load_system,
    preset_names,
    rebuild_index,
    remove_feeds,
)
from feedstill.index.build import expire_entries

SYSTEMS = ["cmu-feed", "cmu-entry", "bm25-rm3", "qld-rm3", "qld-sdm", "bm25-robertson", "default"]
QUERIES = ["solar panel", "heron", "glass of the roof oven", "zebra", "wind zebra"]


def rankings(directory):
    searcher = Searcher(directory)
    return [searcher.rank(query, system) for system in SYSTEMS for query in QUERIES]


def later_fetches(feeds, day):
    """New entries, edits, new titles and new feeds."""
    chance = random.Random(day)
    for old in chance.sample(feeds, 15):
        edited = [replace(entry, text=f"zebra {day} river") for entry in old.entries[day % 2 :: 4]]
        new = Entry(f"day{day}", "", "wind zebra", "solar panel of glass", chance.randrange(10**6))
        title = chance.choice([old.title, "zebra news"])
        yield replace(old, entries=(new, *edited), title=title, fetched=10**7 + day)
    yield feed(f"f0{day}-new", "heron roof", title="oven")


def test_updates_rank_exactly_as_a_full_build_does(tmp_path):
    feeds = random_feeds(40)
    days = [feeds, *(list(later_fetches(feeds, day)) for day in (1, 2, 3))]
    for fetches in days:
        add_fetches(fetches, tmp_path / "grown")
    add_fetches([fetch for fetches in reversed(days) for fetch in fetches], tmp_path / "whole")
    grown, whole = Index(tmp_path / "grown"), Index(tmp_path / "whole")
    assert grown.manifest.fingerprint == whole.manifest.fingerprint
    assert rankings(tmp_path / "grown") == rankings(tmp_path / "whole")
    words = ["zebra", "solar", "lamp", "news"]
    assert [i.counter.feed_frequencies[i.counter.numbers(words)].tolist() for i in (grown, whole)].count(
        [sum(any(word in text for text in whole.feed(id).texts) for id in whole.feed_ids) for word in words]
    ) == 2
    rebuild_index(tmp_path / "grown")
    assert rankings(tmp_path / "grown") == rankings(tmp_path / "whole")


def edit_at_random(feeds, chance, day):
    """Edits, adds and retitles in place, and gives the feeds that changed."""
    for id in (changed := chance.sample(sorted(feeds), chance.choice([3, 150]))):
        old = feeds[id]
        entries = [
            replace(entry, text=chance.choice(["heron", "zebra", "solar panel"]))
            if chance.random() < 0.4
            else entry
            for entry in old.entries
        ]
        entries.insert(0, Entry(f"day{day}", text=chance.choice(["wind zebra", "heron"])))
        title = chance.choice([old.title, "zebra news"])
        feeds[id] = replace(old, entries=tuple(entries), title=title, fetched=10**7 + day)
    return [feeds[id] for id in changed]


@pytest.mark.parametrize("seed", range(3))
def test_random_edits_rank_as_a_fresh_build_where_the_first_stage_cuts(tmp_path, seed):
    """The texts are so few and short that many feeds tie at the cut."""
    chance, feeds = random.Random(seed), {each.feed_id: each for each in random_feeds(300, seed, entries=2)}
    add_fetches(feeds.values(), tmp_path / "grown")
    for day in range(1, 5):
        add_fetches(edit_at_random(feeds, chance, day), tmp_path / "grown")
        remove_feeds([feeds.pop(chance.choice(sorted(feeds))).feed_id], tmp_path / "grown")
    add_fetches(feeds.values(), tmp_path / "fresh")
    grown, fresh = Searcher(tmp_path / "grown"), Searcher(tmp_path / "fresh")
    for name in preset_names():
        if name != "hybrid" and not name.endswith("-wiki"):
            system = replace(load_system(name), depth=20)
            for query in QUERIES:
                assert grown.rank(query, system, 20) == fresh.rank(query, system, 20), (name, query)


def test_replaced_documents_do_not_fill_lucenes_list(tmp_path):
    documents = [
        feed(f"d{n:04}", "tea tea" if n < 1000 else "tea" if n < 1051 else "milk") for n in range(2151)
    ]
    add_fetches(documents, tmp_path)
    add_fetches([feed(f"d{n:04}", "coffee") for n in range(1000)], tmp_path)
    assert len(Searcher(tmp_path).rank("tea", "bm25")) == 51


def test_old_entries_expire_and_do_not_come_back(tmp_path):
    entries = (Entry("old", text="secretword", published=100), Entry("new", text="heron", published=900))
    fetches = [Fetch("a", entries, fetched=1000), feed("undated", "rye", fetched=200)]
    add_fetches(fetches, tmp_path)
    assert (expire_entries(tmp_path, 50), expire_entries(tmp_path, 500)) == (0, 2)
    assert add_fetches([replace(each, fetched=2000) for each in fetches], tmp_path).new_entries == 0
    assert [entry.text for entry in Index(tmp_path).entries()] == ["heron"]
    assert not mentions(tmp_path, b"secretword")


def mentions(directory, word):
    """In any file, compressed or not."""
    files = [path for path in directory.rglob("*") if path.is_file()]
    return any(word in (zstd.open if path.suffix == ".zst" else open)(path, "rb").read() for path in files)


def test_lucene_ranks_a_grown_feed_as_a_whole(tmp_path):
    add_fetches([feed(f"f{n:03}", "heron " * 3) for n in range(600)] + [feed("z", "heron")], tmp_path)
    for day in range(4):
        add_fetches(
            [replace(feed("z"), entries=(Entry(f"day{day}", text="heron", published=day),))], tmp_path
        )
    assert Searcher(tmp_path).rank("heron", replace(load_system("bm25"), depth=250), 1).ids == ["z"]


def test_nothing_new_changes_nothing(tmp_path):
    add_fetches(random_feeds(5), tmp_path)
    before = Index(tmp_path)
    assert add_fetches(random_feeds(5), tmp_path).new_entries == 0
    assert before.is_current()


def test_an_open_index_outlives_later_builds(tmp_path):
    add_fetches([feed("a", "heron")], tmp_path)
    searcher = Searcher(tmp_path)
    add_fetches([feed("b", "heron")], tmp_path)
    assert not searcher.index.is_current()
    assert [hit.entries[0].snippet for hit in searcher.search("heron").hits] == ["heron"]


def test_removed_feeds_leave_no_text_behind(tmp_path):
    add_fetches([feed("a", "heron"), feed("b", "secretword")], tmp_path)
    assert mentions(tmp_path, b"secretword")
    assert remove_feeds(["b"], tmp_path).feeds == 1
    assert not mentions(tmp_path, b"secretword")
    assert remove_feeds(["a"], tmp_path).feeds == 0
    assert Searcher(tmp_path).search("heron").hits == []
    assert add_fetches([feed("c", "heron")], tmp_path).feeds == 1
