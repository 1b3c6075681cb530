import random

from msgspec.structs import replace
from tests.feeds import feed, random_feeds

from feedstill import Entry, Index, Searcher, add_fetches, load_system, rebuild_index, remove_feeds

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
    assert remove_feeds(["b"], tmp_path).feeds == 1
    assert not any(b"secretword" in path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
    assert remove_feeds(["a"], tmp_path).feeds == 0
    assert Searcher(tmp_path).search("heron").hits == []
    assert add_fetches([feed("c", "heron")], tmp_path).feeds == 1
