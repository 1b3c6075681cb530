"""Each case holds whether its fetches come in one build or in one build each."""

import tarfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from feedstill import Entry, Fetch, Index, Searcher, add_fetches, build_index
from feedstill.corpus.expiry import expire
from feedstill.corpus.merge import merge
from feedstill.corpus.sampling import draw_sample
from feedstill.formats.sources import read_fetches
from feedstill.support.errors import InputError

FAULTS = Path(__file__).parent.parent / "data/faults"
A, B = "https://x.example/a", "https://x.example/b"
STOCK = "See our site for the details"
SHARED_GUID = [Entry("same", f"{A}{n}", "Title", "text", 5) for n in range(10)]

CASES = {
    "the same fetch twice": ([[Entry("1", A, "T", "x")]] * 2, ["x"]),
    "ten links under one guid": ([SHARED_GUID[:9], SHARED_GUID[1:]], ["text"] * 10),
    "no guid": ([[Entry("", A, "T", "x")], [Entry("", B, "U", "y"), Entry("", A, "T", "x")]], ["x", "y"]),
    "neither guid nor link": ([[Entry(text="x")], [Entry(text="y"), Entry(text="x")]], ["x", "y"]),
    "one link for all": (
        [[Entry("", A, "T", "x")], [Entry("", A, "U", "y"), Entry("", A, "T", "x")]],
        ["x", "y"],
    ),
    "one link for one item after another": (
        [[Entry("", A, "T", "x", 1)], [Entry("", A, "U", "y", 2)]],
        ["x", "y"],
    ),
    "a guid made relative": ([[Entry("http://x/?p=1", A, "T", "x")], [Entry("/?p=1", A, "T", "y")]], ["y"]),
    "a move to https": (
        [[Entry("http://x/1", "http://x/1", "T", "x")], [Entry("https://x/1", "https://x/1", "T", "x")]],
        ["x"],
    ),
    "a new guid each time": ([[Entry(str(n), A, "T", "x")] for n in range(4)], ["x"]),
    "a new guid and title over the same text and date": (
        [
            [Entry("1", "", "T", STOCK, 5), Entry("2", "", "V", "x", 4)],
            [Entry("3", "", "U", STOCK, 5), Entry("2", "", "V", "x", 4)],
        ],
        [STOCK, STOCK, "x"],
    ),
    "a new link": ([[Entry("1", A, "T", "x")], [Entry("1", B, "T", "y")]], ["y"]),
    "an edit": ([[Entry("1", A, "T", "old and long")], [Entry("1", A, "U", "new")]], ["new"]),
    "an edit without guid or link": ([[Entry("", "", "T", "x", 1)], [Entry("", "", "T", "y", 1)]], ["y"]),
    "an old fetch that comes late": (
        [[Entry("1", A, "T", "new", 1, 9)], [Entry("1", A, "T", "old", 1, 2)]],
        ["new"],
    ),
    "a rerun on another date": ([[Entry("1", A, "T", "x", 1)], [Entry("2", A, "T", "x", 2)]], ["x", "x"]),
    "an item listed twice": ([[Entry("1", A, "T", "x")] * 2], ["x"]),
    "one guid, link and title for all": (
        [[Entry("1", A, "T", "x")], [Entry("1", A, "T", "y"), Entry("1", A, "T", "x")]],
        ["x", "y"],
    ),
    "revisions in one fetch": ([[Entry("1", A, "T", "new", 1, 9), Entry("1", A, "T", "old", 1, 2)]], ["new"]),
    "one guid and link for all, and an edit": (
        [
            [Entry("1", A, "T", "x"), Entry("1", A, "U", "y")],
            [Entry("1", A, "T", "z"), Entry("1", A, "U", "y")],
        ],
        ["y", "z"],
    ),
    "a bulletin that says the same each day": (
        [[Entry("", A, "T", "x", day)] for day in (1, 2, 3)],
        ["x"] * 3,
    ),
    "undated bulletins with their own files": (
        [
            [Entry(title="T", text="x", enclosure=f"{A}/{n}.mp3?t={last}") for n in range(last)]
            for last in (3, 4)
        ],
        ["x"] * 4,
    ),
    "items stamped with the time of the download": (
        [[Entry("", "", "T", "x", now), Entry("", "", "U", "y", now)] for now in (1, 2)],
        ["x", "y"],
    ),
    "a day's bulletins, each with a new page": (
        [[Entry("", f"{page}/{day}", page, "x", day) for page in (A, B)] for day in (1, 2)],
        ["x"] * 4,
    ),
    "a day's bulletins, each with a new file": (
        [[Entry("", "", name, "x", day, enclosure=f"{A}/{day}/{name}") for name in "TU"] for day in (1, 2)],
        ["x"] * 4,
    ),
    "an undated bulletin whose file has a new folder": (
        [[Entry(title="T", text="x", enclosure=f"{A}/{day}/audio.mp3")] for day in (1, 2)],
        ["x", "x"],
    ),
    "an undated file behind a counting service": (
        [
            [Entry(title="T", text="x", enclosure=f"{host}/1.mp3")]
            for host in (A, "https://c.example/x.example/a")
        ],
        ["x"],
    ),
    "a new permalink, which the text repeats": (
        [[Entry("", link, "T", f"Read more at {link}", 1)] for link in (A, B)],
        [f"Read more at {B}"],
    ),
    "a new session and an edit": (
        [[Entry("", f"{A}?sid=1", "T", "x", 1)], [Entry("", f"{A}?sid=2", "T", "y", 1)]],
        ["y"],
    ),
    "a new title and slug": (
        [[Entry(A, A, "T", "a b c d", 1)], [Entry(B, B, "U", "a b c d", 1)]],
        ["a b c d"],
    ),
    "a new link without a date": ([[Entry(A, A, "T", "x")], [Entry(B, B, "T", "x")]], ["x"]),
    "a move to another platform": ([[Entry("1", A, "T", "x", 1)], [Entry("p7", B, "T", "x", 1)]], ["x"]),
    "two posts of one day with one title": (
        [[Entry(A, A, "T", "x", 1)], [Entry(B, B, "T", "y", 1)]],
        ["x", "y"],
    ),
    "two posts of one day with a stock text": (
        [[Entry(A, A, "T", "Read more", 1)], [Entry(B, B, "U", "Read more", 1)]],
        ["Read more"] * 2,
    ),
    **{
        f"notices of one day with a stock text, linking to {links}": (
            [[Entry("", link, title, STOCK, 1)] for link, title in zip(links, "TU", strict=True)],
            [STOCK] * 2,
        )
        for links in [("", ""), (A, B), ("https://x.example/",) * 2]
    },
    "a stock text that an older item shows": (
        [[Entry("", "", "S", STOCK, 1), Entry("", "", title, STOCK, 2)] for title in "TU"],
        [STOCK] * 3,
    ),
    "a new title without guid or link": (
        [[Entry("", "", "S", "x", 1), Entry("", "", title, "a b c d", 2)] for title in "TU"],
        ["a b c d", "x"],
    ),
    "fragments that tell releases apart": (
        [[Entry("", f"{A}#{n}", f"v{n}", "x", n) for n in (last, last - 1)] for last in (2, 3)],
        ["x"] * 3,
    ),
    "an article listed on two dates": (
        [[Entry("", A, "T", "x", 1), Entry("", B, "U", "y", 2), Entry("", A, "T", "x", 3)]],
        ["x", "y"],
    ),
    "twins in one fetch": ([[Entry("1", A, "T", "x"), Entry("2", A, "T", "x")]] * 2, ["x", "x"]),
}


def merged(*builds, onto=None):
    """The feed after these builds, each a list of fetches."""
    for revision, fetches in enumerate(builds, 2 if onto else 1):
        if change := merge(onto, fetches, revision):
            onto = change.feed
    return onto


def news(feed, after=1):
    return [entry for entry in feed.entries if entry.revision > after and not entry.backlog]


def read(path):
    return list(read_fetches([path], pytest.fail))


@pytest.mark.parametrize(("fetches", "texts"), CASES.values(), ids=CASES)
def test_each_entry_is_kept_once(fetches, texts):
    fetches = [Fetch("feed", tuple(entries)) for entries in fetches]
    together, apart = merged(fetches), merged(*([fetch] for fetch in fetches))
    assert sorted(entry.text for entry in together.entries) == texts
    assert [(entry.id, entry.contents) for entry in apart.entries] == [
        (entry.id, entry.contents) for entry in together.entries
    ]
    assert merge(apart, fetches[-1:], 9) is None


def test_items_that_say_the_same_on_their_own_dates():
    (radio, status), (later,) = (read(FAULTS / f"same-title/fetch{n}") for n in (1, 2))
    assert [len(merged([fetch]).entries) for fetch in (radio, status)] == [7, 3]
    feed = merged([radio], [later])
    assert (len(feed.entries), [entry.link for entry in news(feed)]) == (8, ["https://cdn.example.org/8.mp3"])


@pytest.mark.parametrize("name", ["blog", "forum", "news"])
def test_an_entry_keeps_its_id_when_its_link_changes(name):
    builds = [read(FAULTS / f"changing-links/fetch{n}/{name}.xml") for n in (1, 2, 3)]
    feed = merged(*builds)
    assert [entry.id for entry in feed.entries] == [entry.id for entry in merged(builds[0]).entries]
    assert ([entry.link for entry in feed.entries], news(feed)) == (
        [e.link for e in builds[2][0].entries],
        [],
    )


@given(st.data())
def test_any_run_of_edits_and_new_links_leaves_each_post_once(data):
    guid = data.draw(st.sampled_from(["", "{link}", "post-{post}"]))
    posts, builds = {}, []
    for time in range(1, data.draw(st.integers(2, 6))):
        items = []
        for post in range(time, time + 3):
            text, link = posts.get(post, (f"text {post}", f"{A}/{post}"))
            change = data.draw(st.sampled_from(["", "text", "permalink", "text and session"]))
            text += " and more" * ("text" in change)
            if change == "permalink":
                link = f"{B}/{time}/{post}"
            elif "session" in change:
                link = f"{link.partition('?')[0]}?sid={time}"
            posts[post] = text, link
            items.append(Entry(guid.format(link=link, post=post), link, f"Title {post}", text, post))
        builds.append([Fetch("feed", tuple(items), fetched=time)])
    assert [(entry.text, entry.link) for entry in merged(*builds).entries] == list(posts.values())


def test_a_restored_file_replaces_its_later_self():
    old, new = (
        Fetch("feed", (Entry("1", text=text, updated=time),)) for text, time in [("old", 1), ("new", 2)]
    )
    here = [replace(fetch, file="/feeds/f.xml") for fetch in (old, new)]
    assert merged(here[:1], here[1:], here[:1]).entries[0].text == "old"
    assert merged(here[1:], [replace(old, file="/archive/f.xml")]).entries[0].text == "new"


@pytest.mark.parametrize("feed_id", ["a", "group"])
def test_a_documents_id_seen_again_is_an_edit_whatever_its_date(feed_id):
    first, second = (
        Fetch(feed_id, (Entry("a", link, "", text, time),), is_group=feed_id == "group")
        for link, text, time in [(A, "first", 9), (B, "second", 1)]
    )
    for feed in merged([first], [second]), merged([first, second]):
        assert [(entry.guid, entry.text) for entry in feed.entries] == [("a", "second")]


def test_ids_from_file_names_clash_across_builds():
    def notes(folder, text):
        return [Fetch("notes", (Entry("notes", text=text),), file=f"/{folder}/notes.txt")]

    with pytest.raises(InputError, match=r"/2024/notes.txt: has the same id \(notes\) as /2023/notes.txt"):
        merged(notes(2023, "one"), notes(2024, "two"))
    moved_and_edited = merged(notes(2023, "one"), notes("moved", "one"), notes("moved", "two"))
    assert [entry.text for entry in moved_and_edited.entries] == ["two"]


def test_expired_entries_do_not_come_back():
    old = [Entry("1", A, "T", "x", 1), Entry("", B, "U", "y", 2), Entry("", "", "V", "z")]
    feed = expire(merged([Fetch("feed", (*old, Entry("4", text="kept", published=9)), fetched=3)]), before=5)
    again = (
        replace(old[0], text="edited"),
        replace(old[1], link=f"{B}?sid=2"),
        old[2],
        Entry("5", text="new"),
    )
    assert [entry.text for entry in merged([Fetch("feed", again, fetched=10)], onto=feed).entries] == [
        "new",
        "kept",
    ]


def test_an_edit_keeps_its_id_and_first_sighting_and_loses_its_old_words(tmp_path):
    add_fetches([Fetch("feed", (Entry("1", A, "T", "heron", 50),), fetched=100)], tmp_path)
    (before,) = Index(tmp_path).entries()
    report = add_fetches([Fetch("feed", (Entry("1", A, "T", "tomato", 50),), fetched=200)], tmp_path)
    (after,) = Index(tmp_path).entries()
    assert (report.new_entries, report.edited_entries) == (0, 1)
    assert (after.id, after.published, after.first_seen, after.revision) == (before.id, 50, 100, 1)
    assert (len(Searcher(tmp_path).rank("heron")), len(Searcher(tmp_path).rank("tomato"))) == (0, 1)


def test_a_feeds_first_fetch_is_not_news(tmp_path):
    add_fetches([Fetch("a", (Entry("1", text="old"),))], tmp_path)
    add_fetches([Fetch("a", (Entry("2", text="news"),)), Fetch("b", (Entry("1", text="history"),))], tmp_path)
    index = Index(tmp_path)
    assert [entry.text for entry in index.entries(index.entry_numbers(news_only=True))] == ["news"]
    assert [entry.text for entry in index.entries(index.entry_numbers(after=1))] == ["news", "history"]


def test_the_sample_is_uniform_with_replacement_and_steady():
    keys = np.random.default_rng(0).integers(0, 2**64, 201, np.uint64)
    draws = draw_sample(keys[:200], np.array([0, 200]), 20_000, 0)
    assert draws.sum() == 20_000
    # Chi-squared with 199 degrees of freedom lies here 999 times in 1,000.
    assert 140 < ((draws - 100) ** 2 / 100).sum() < 271
    grown = draw_sample(keys, np.array([0, 201]), 20_000, 0)
    assert (grown[:200] <= draws).all()
    assert (draw_sample(keys[:200][::-1].copy(), np.array([0, 200]), 20_000, 0)[::-1] == draws).all()
    assert (draw_sample(keys[:200], np.array([0, 200]), 20_000, 1) != draws).any()


def test_three_real_fetches_merge(data, tmp_path):
    with tarfile.open(data / "raw-feeds/2006-2007.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    days = sorted(path for path in tmp_path.glob("2007-*") if path.is_dir())
    report = build_index(days, tmp_path / "together")
    assert 195 <= report.feeds <= 205
    assert 9200 <= report.entries <= 9400
    for day in days:
        build_index(day, tmp_path / "apart")
    assert Index(tmp_path / "apart").manifest.fingerprint == Index(tmp_path / "together").manifest.fingerprint
