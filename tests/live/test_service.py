import subprocess
import sys
import time

import psutil
import pytest
from tests.live.site import Handler, contents, healths, rss

from feedstill import Entry, FeedstillError, Fetch, add_fetches, live
from feedstill.live.service import service as service_module
from feedstill.support.files import sole_writer

SERVER = """
import sys, time
from feedstill import live
with live.Service(sys.argv[1]).running():
    time.sleep(600)
"""


def wait_for(condition):
    deadline = time.monotonic() + 180
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return result


def settled(service):
    wait_for(lambda: not service.status().busy)
    return service.status()


@pytest.fixture
def service(index, monkeypatch):
    monkeypatch.setattr(service_module, "POLL_SECONDS", 0.05)
    service = live.Service(index)
    with service.running():
        yield service


def test_nothing_is_fetched_or_written_until_the_user_asks(site, index, service):
    time.sleep(0.2)
    assert not index.exists()
    live.subscribe(site.add("/", rss("one")), index)
    time.sleep(0.2)
    assert (site.requests, service.status()) == ([], live.ServiceStatus())


def test_fetching_now_and_removing(site, index, service):
    ids = [live.subscribe(site.add(f"/{n}", rss(f"entry {n}")), index).ids[0] for n in range(3)]
    for _ in range(2):
        service.fetch_now(ids[:2])
    assert service.status().busy
    status = settled(service)
    assert (status.report.new_entries, status.problem, len(site.requests)) == (2, "", 2)
    service.remove(ids[:1])
    assert healths(index) == ["ok", "new"]
    wait_for(lambda: service.status().busy)
    assert settled(service).report == status.report
    assert list(contents(index).values()) == [["entry 1"]]
    with pytest.raises(FeedstillError, match="no subscription"):
        service.remove(ids[:1])


def test_a_round_that_meets_another_writer_says_so_and_loses_nothing(site, index, service):
    live.subscribe(site.add("/", rss("one")), index)
    with sole_writer(index / "feedstill.lock", "the index"):
        service.fetch_now()
        assert "another process is writing" in settled(service).problem
    assert live.fetch_feeds([], index).new_entries == 1


def test_a_killed_server_takes_its_round_along_and_the_next_mails_the_alert(site, index, mailbox):
    live.fetch_feeds(site.add("/", rss("tyres")), index)
    live.add_watch("bread", index, query="sourdough")
    live.add_destination("bread", mailbox.address, index)
    live.change_settings(index, scheduled=True, shortest_minutes=0.01)
    site.add("/", Handler.stall)
    with subprocess.Popen([sys.executable, "-c", SERVER, index]) as server:
        try:
            wait_for(lambda: site.requests[1:])
            (round,) = psutil.Process(server.pid).children()
        finally:
            server.kill()
    wait_for(lambda: not round.is_running() or round.status() == psutil.STATUS_ZOMBIE)

    site.add("/", rss("sourdough"))
    with live.Service(index).running():
        wait_for(lambda: mailbox.messages and site.statuses[-1] == 304)
    assert [message["Subject"] for message in mailbox.messages] == ["bread: sourdough"]


def test_old_entries_expire_without_a_schedule(index, service):
    add_fetches(
        [
            Fetch(
                "blog",
                (
                    Entry("a", title="old", published=10**9),
                    Entry("b", title="new", published=int(time.time())),
                ),
            )
        ],
        index,
    )
    live.change_settings(index, keep_days=30)
    wait_for(lambda: service.status().busy)
    assert (settled(service).problem, contents(index)) == ("", {"blog": ["new"]})
