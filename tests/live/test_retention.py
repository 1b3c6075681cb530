import time
from email.utils import formatdate

from tests.live.released import feed
from tests.live.site import contents

from feedstill import live

DAY = 86400


def aged(**days):
    dates = {title: formatdate(time.time() - age * DAY) for title, age in days.items()}
    items = (
        f"<guid>{t}</guid><title>sourdough {t}</title><pubDate>{date}</pubDate>" for t, date in dates.items()
    )
    return feed("A feed", *items)


def titles(index):
    return [title.removeprefix("sourdough ") for feed in contents(index).values() for title in feed]


def test_old_entries_leave_the_disk_and_do_not_come_back(site, index, cli):
    live.fetch_feeds(site.add("/", aged(ancient=400, recent=10)), index)
    live.add_watch("bread", index, query="sourdough")
    assert (cli("feeds", "keep", "--index", index).out, len(titles(index))) == ("all entries are kept\n", 2)
    assert cli("feeds", "keep", 30, "--index", index).err == "deleted 1 older entry\n"
    assert not any(b"ancient" in path.read_bytes() for path in index.rglob("*.jsonl"))
    cli("feeds", "keep", "all", "--index", index)
    live.fetch_feeds(site.add("/", aged(ancient=400, recent=10, today=0)), index)
    assert titles(index) == ["recent", "today"]
    assert [alert.title for alert in live.run_watches(index)] == ["sourdough today"]


def test_a_fetch_lets_entries_expire_as_days_pass(site, index, monkeypatch):
    live.change_settings(index, keep_days=30)
    assert live.fetch_feeds(site.add("/", aged(a=40, b=29, c=0)), index).expired_entries == 1
    later = time.time() + 2 * DAY
    monkeypatch.setattr(time, "time", lambda: later)
    assert (live.fetch_feeds([], index).expired_entries, titles(index)) == (1, ["c"])


def test_a_bad_number_of_days_deletes_nothing(index, cli):
    for days in ("0", "-1", "1.5", "soon"):
        assert "not a positive whole number" in cli("feeds", "keep", days, "--index", index).err
    assert not index.exists()
