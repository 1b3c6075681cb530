import time

import pytest
from tests.live.site import rss

from feedstill import live

MINUTE, HOUR, DAY = 60, 3600, 86400


@pytest.fixture
def wait_after(site, index, monkeypatch):
    """Lets time pass, fetches, and returns the seconds until the feed is due again."""
    now = 1_800_000_000
    monkeypatch.setattr(time, "time", lambda: now)
    live.change_settings(index, scheduled=True)

    def wait_after(seconds, page):
        nonlocal now
        now += seconds
        live.fetch_feeds(site.add("/", page), index)
        return live.list_subscriptions(index)[0].next_fetch - now

    return wait_after


def test_the_interval_follows_how_often_a_feed_changes(wait_after):
    assert wait_after(0, rss("a")) == 15 * MINUTE
    assert wait_after(8 * HOUR, rss("a")) == HOUR
    assert wait_after(16 * HOUR, rss("b")) == 3 * HOUR
    assert wait_after(8 * HOUR, rss("c")) == 2 * HOUR
    assert wait_after(30 * DAY, rss("c")) == 12 * HOUR


def test_a_server_is_heard_for_up_to_a_day(wait_after):
    def cached(header):
        return lambda handler: handler.answer(200, rss("a"), Cache_Control=header)

    assert wait_after(0, cached("public, s-maxage=9000, max-age=7200")) == 2 * HOUR
    assert wait_after(0, cached("max-age=31536000")) == DAY
    assert wait_after(0, cached("no-cache")) == 15 * MINUTE
    assert [wait_after(0, rss("a", head="<ttl>180</ttl>")) for _ in range(2)] == [3 * HOUR] * 2
    assert wait_after(0, lambda handler: handler.answer(503, Retry_After=2 * DAY)) == 2 * DAY


def test_failures_back_off(wait_after):
    waits = [wait_after(0, lambda handler: handler.answer(500)) for _ in range(8)]
    assert waits == [30 * MINUTE, HOUR, 2 * HOUR, 4 * HOUR, 8 * HOUR, 16 * HOUR, DAY, DAY]
    assert wait_after(0, rss("a")) == 15 * MINUTE


def test_the_schedule_by_command(index, cli):
    assert cli("feeds", "schedule", "--index", index).out.startswith("off")
    assert "shortest_minutes" in cli("feeds", "schedule", "--shortest-minutes", "0", "--index", index).err
    assert not index.exists()
    cli("feeds", "schedule", "on", "--shortest-minutes", "30", "--index", index)
    cli("feeds", "schedule", "off", "--index", index)
    assert live.service_settings(index) == live.ServiceSettings(scheduled=False, shortest_minutes=30)
