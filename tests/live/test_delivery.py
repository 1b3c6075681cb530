"""Against a real SMTP server and a webhook, both on loopback."""

import json
import time
from datetime import datetime, timedelta
from xml.etree import ElementTree

import pytest
from msgspec.structs import replace
from tests.live.site import rss

from feedstill import Entry, FeedstillError, Fetch, add_fetches, live
from feedstill.live.delivery import channel
from feedstill.live.delivery.messages import compose

HOSTILE = 'sourdough <img src=x onerror="a()"> [click](http://evil.example) @everyone\r\nBcc: x@evil.example'


@pytest.fixture
def publish(index):
    """Adds entries that the watch `bread` alerts on."""
    add_fetches([Fetch("blog", (Entry("old", title="tyres"),), "A blog")], index)
    live.add_watch("bread", index, query="sourdough")

    def publish(*titles):
        entries = (
            Entry(title, f"http://blog.example/{len(title)}", title, f"On {title}") for title in titles
        )
        add_fetches([Fetch("blog", tuple(entries), "A blog")], index)
        alerts = live.run_watches(index)
        assert len(alerts) == len(titles)
        return alerts

    return publish


@pytest.fixture
def hook(site):
    site.bodies = []
    site.add("/s3cr3t-path", lambda handler: (site.bodies.append(handler.body), handler.answer(200)))
    site.address = f"json://me:hunter22@127.0.0.1:{site.server_port}/s3cr3t-path"
    return site


def test_each_new_alert_is_mailed_once(publish, index, mailbox, cli):
    publish("sourdough of old")
    assert cli("deliver", "add", "bread", mailbox.address, "--index", index).status == 0
    assert cli("deliver", "test", 1, "--index", index).status == 0
    publish("sourdough crème")
    for _ in range(2):
        assert live.deliver_alerts(index) == []
    test, alert = mailbox.messages
    assert (test["Subject"], alert["Subject"]) == ("bread: a test", "bread: sourdough crème")
    assert alert.get_content().splitlines() == [
        "sourdough crème (A blog)",
        "On sourdough crème",
        "http://blog.example/15",
    ]


def test_a_failure_is_shown_and_retried_and_holds_up_no_other(publish, index, mailbox, hook, monkeypatch):
    for address in (mailbox.address, hook.address):
        live.add_destination("bread", address, index)
    mailbox.refusing = True
    publish("sourdough one")
    (failed,) = live.deliver_alerts(index)
    assert (failed.address, failed.waiting, failed.failures) == ("E-Mail at 127.0.0.1", 1, 1)
    assert "failed" in failed.problem
    mailbox.refusing = False
    publish("sourdough number two")
    live.deliver_alerts(index, backing_off=True)
    assert (len(mailbox.messages), len(hook.bodies)) == (0, 2)
    monkeypatch.setattr(time, "time", lambda: failed.retry_at)
    live.deliver_alerts(index, backing_off=True)
    assert [message["Subject"] for message in mailbox.messages] == ["bread: 2 new entries"]
    assert [(each.waiting, each.problem) for each in live.list_destinations(index)] == [(0, "")] * 2


def test_a_digest_comes_once_a_day_without_alerts_marked_wrong(publish, index, hook, monkeypatch):
    hour = (datetime.now() + timedelta(hours=3)).replace(minute=0, second=0, microsecond=0)
    live.add_destination("bread", hook.address, index)
    live.add_destination("bread", hook.address, index, digest_hour=hour.hour)
    *_, wrong = publish("sourdough a", "sourdough bb", "sourdough ccc")
    live.mark_alert(wrong.id, False, index)
    sent = []
    for seconds in (-1, 5 * 3600, 6 * 3600):
        monkeypatch.setattr(time, "time", lambda seconds=seconds: hour.timestamp() + seconds)
        live.deliver_alerts(index)
        sent.append([json.loads(body)["title"] for body in hook.bodies])
    assert sent == [[], ["bread: 2 new entries"], ["bread: 2 new entries"]]


def test_a_feeds_text_stays_text(publish, index, mailbox, hook):
    addresses = (mailbox.address, f"{mailbox.address}&format=html", hook.address, f"xml{hook.address[4:]}")
    for address in addresses:
        live.add_destination("bread", address, index)
    publish(f"{HOSTILE}\x08")
    assert live.deliver_alerts(index) == []
    line = " ".join(HOSTILE.split())
    plain, rich = mailbox.messages
    assert (plain["Subject"], plain["Bcc"], plain.get_content_type()) == (
        f"bread: {line}",
        None,
        "text/plain",
    )
    assert "&lt;img" in rich.get_body(["html"]).get_content()
    assert "<img" not in rich.get_body(["html"]).get_content()
    assert json.loads(hook.bodies[0])["message"].startswith(line)
    assert line in "".join(ElementTree.fromstring(hook.bodies[1]).itertext())


def test_a_chat_service_gets_no_mention_and_no_disguised_link(publish, index, site):
    bodies = []
    site.add("/hooks/token", lambda handler: (bodies.append(handler.body), handler.answer(200)))
    live.add_destination("bread", f"mmost://127.0.0.1:{site.server_port}/token", index)
    publish(HOSTILE)
    assert live.deliver_alerts(index) == []
    text = json.loads(bodies[0])["text"]
    assert "everyone" in text
    assert not any(markup in text for markup in ("@everyone", "](", "<img"))


def test_many_alerts_are_dealt_into_messages_that_fit(publish):
    (alert,) = publish("sourdough")
    alerts = [replace(alert, id=n, title=f"커피커피커피 {n:03}", link="javascript:a()") for n in range(100)]
    messages = list(compose(alerts, 500, is_literal=True))
    assert max(len(message.body.encode()) for message in messages) <= 500
    assert "\n\n".join(each.body for each in messages) == "\n\n".join(f"{a.title} (A blog)" for a in alerts)
    assert all(f"피 {each.last_alert:03}" in each.body[-20:] for each in messages)


def test_no_redirect_is_followed(publish, index, hook):
    hook.add("/moved", lambda handler: handler.answer(307, Location="/s3cr3t-path"))
    address = hook.address.replace("s3cr3t-path", "moved")
    with pytest.raises(FeedstillError, match="307"):
        live.send_test_message(live.add_destination("bread", address, index).id, index)
    assert hook.bodies == []


def test_an_address_reaches_nothing_but_the_private_database(publish, index, hook, cli):
    hook.add("/s3cr3t-path", lambda handler: handler.answer(500, b"hunter22"))
    printed = [cli("deliver", "add", "bread", hook.address, "--index", index)]
    publish("sourdough")
    for command in (["run"], ["test", 1], ["list"], ["--json"], ["add", "bread", f"no{hook.address}"]):
        printed.append(cli("deliver", *command, "--index", index))
    assert [result.status for result in printed] == [0, 1, 1, 0, 0, 1]
    assert "500" in printed[3].out
    assert not any(secret in each.out + each.err for each in printed for secret in ("hunter22", "s3cr3t"))
    assert [p.name for p in index.rglob("*") if p.is_file() and b"hunter22" in p.read_bytes()] == [
        "live.sqlite"
    ]
    live.remove_watch("bread", index)
    assert b"hunter22" not in (index / "live.sqlite").read_bytes()


@pytest.mark.parametrize(
    ("address", "name"),
    [("ntfy://my-secret-topic", "ntfy"), ("jsons://secret.hooks.example/secret", "JSON at hooks.example")],
)
def test_a_secret_in_the_place_of_a_host_is_not_shown(address, name):
    assert channel.Channel(address).name == name


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["add", "bread", "me@example.org"], "write it like mailtos://"),
        (["add", "bread", "json://127.0.0.1/?redirect=yes"], "leave `redirect`"),
        (["add", "bread", "json://127.0.0.1/?optional=yes"], "`optional`"),
        (["add", "bread", "json://127.0.0.1/", "--digest", "24"], "0 to 23"),
        (["add", "cake", "json://127.0.0.1/"], "no watch named 'cake'"),
        (["remove", "7"], "no destination 7"),
    ],
)
def test_a_mistake_is_explained(index, cli, arguments, message):
    live.add_watch("bread", index, query="sourdough")
    assert message in cli("deliver", *arguments, "--index", index).err
    assert live.list_destinations(index) == []


def test_without_the_extra_alerts_wait(publish, index, hook, monkeypatch):
    live.add_destination("bread", hook.address, index)
    publish("sourdough")
    monkeypatch.setattr(channel, "find_spec", lambda name: None)
    (failed,) = live.deliver_alerts(index)
    assert (failed.waiting, "`delivery` extra" in failed.problem) == (1, True)


def test_a_feed_is_shown_under_the_users_own_title(index, site, mailbox, cli):
    address = site.add("/blog", rss("Tyres: on tyres", title="Their title"))
    live.fetch_feeds(address, index)
    live.add_watch("bread", index, query="sourdough")
    live.add_destination("bread", mailbox.address, index)
    site.add("/blog", rss("Tyres: on tyres", "Sourdough: on sourdough", title="Their title"))
    live.fetch_feeds([], index)
    live.run_watches(index)
    live.rename_subscription(address, "My title", index)
    live.deliver_alerts(index)
    for (alert,) in live.list_alerts(index), live.preview_watch(index, "bread").alerts:
        assert (alert.feed_title, alert.feeds) == ("My title", ("My title",))
    assert "My title" in str(mailbox.messages[0])
    for command in "search", "entries":
        assert "My title" in cli(command, "sourdough", "--index", index).out
    live.rename_subscription(address, "", index)
    assert live.list_alerts(index)[0].feed_title == "Their title"
