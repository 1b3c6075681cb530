"""What format 1 stored of a feed, as its reader had it, meets the same feed as it is read today."""

import dataclasses

import pytest
from msgspec.structs import replace

from feedstill import Entry, Fetch, Index, add_fetches
from feedstill.corpus.merge import merge
from feedstill.corpus.outdated import mark_outdated

A = "https://x.example"
JANUARY, MARCH, DECEMBER = 1609830000, 1614927600, 1638687600  # The 5th, in 2021.
THEN_AND_NOW = {
    "no categories": (Entry("1", A, "T", "x"), Entry("1", A, "T", "x", categories=("tea",))),
    "no enclosure": (Entry("", "", "T", "x"), Entry("", f"{A}/1.mp3", "T", "x", enclosure=f"{A}/1.mp3")),
    "a link resolved against the site": (Entry("", f"{A}/1", "T"), Entry("", f"{A}/blog/1", "T", "caption")),
    "a token left in": (Entry(f"{A}/1?token=S", text="x"), Entry(f"{A}/1", text="y")),
    "a garbled word": (Entry(title="CafÃ© noir"), Entry(title="Café noir")),
    "all garbled": (Entry(title="績떞궠귪"), Entry(title="髙橋さん")),
    "garbled, with a guid": (Entry("1", f"{A}/1", "績떞"), Entry("1", f"{A}/blog/1", "髙橋")),
    "text lost to an inequality": (Entry(title="T", text="$0 2$"), Entry(title="T", text="$0<q$, $d>2$")),
    "March for January": (Entry("", "", "T", "x", MARCH), Entry("", "", "T", "x", JANUARY)),
    "March for December": (Entry("", "", "T", "x", MARCH), Entry("", "", "T", "x", DECEMBER)),
}


def stored(*entries, **header):
    return mark_outdated(merge(None, [Fetch("feed", entries, **header)], 1).feed)


@pytest.mark.parametrize(("then", "now"), THEN_AND_NOW.values(), ids=THEN_AND_NOW)
def test_reading_again_is_an_edit(then, now):
    feed = stored(then)
    change = merge(feed, [Fetch("feed", (now,))], 2)
    (entry,) = change.feed.entries
    assert (entry.id, entry.revision, change.new_entries) == (feed.entries[0].id, 1, 0)
    assert (entry.contents, entry.link, entry.date) == (now.contents, now.link, now.date)
    assert not change.feed.outdated


def test_episodes_that_were_taken_for_one_are_history_but_the_next_is_news():
    episodes = tuple(Entry("", "", "Bulletin", "x", day) for day in (4, 3, 2, 1))
    change = merge(stored(episodes[-1], fetched=3), [Fetch("feed", episodes)], 2)
    assert [(entry.date, entry.backlog) for entry in change.feed.entries] == [
        (1, True),
        (2, True),
        (3, True),
        (4, False),
    ]


def test_another_guid_is_another_entry():
    assert (
        merge(
            stored(Entry("1", "", "T", "x", 5)), [Fetch("feed", (Entry("2", "", "U", "y", 5),))], 2
        ).new_entries
        == 1
    )


def test_a_stored_token_goes_at_once():
    assert stored(Entry("1", f"{A}/1?token=S")).entries[0].link == f"{A}/1"


FEEDS = {
    "a parameter that was dropped": (
        Fetch("x.example/feed~photos", (Entry("0"),), "Photos", link=A, url=f"{A}/feed"),
        Fetch("x.example/feed?key=photos", (Entry("1"),), "Photos", link=A, url=f"{A}/feed?key=photos"),
    ),
    "a garbled title": (
        Fetch("x.example~cafã", (Entry("1"),), "CafÃ©", link=A),
        Fetch("x.example~café", (Entry("1"),), "Café", link=A),
    ),
}


@pytest.mark.parametrize(("then", "now"), FEEDS.values(), ids=FEEDS)
def test_a_feed_keeps_the_id_that_it_was_given(tmp_path, monkeypatch, then, now):
    def merge_as_format_1(*arguments):
        change = merge(*arguments)
        return dataclasses.replace(change, feed=mark_outdated(change.feed))

    with monkeypatch.context() as patch:
        patch.setattr("feedstill.index.building.parts.merge", merge_as_format_1)
        add_fetches([then], tmp_path)
    other = Fetch("x.example~other", (Entry("1"),), "Other", link=A)
    add_fetches([other, now], tmp_path)
    add_fetches([replace(now, entries=(Entry("2"),))], tmp_path)
    index = Index(tmp_path)
    assert set(index.feed_ids) == {then.feed_id, other.feed_id}
    assert {entry.guid for entry in index.feed(then.feed_id).entries} == {then.entries[0].guid, "1", "2"}
