import json

import feedparser
import pytest
from tests.live.entries import baking, other, publish, titles
from tests.live.site import rss

from feedstill import FeedstillError, add_fetches
from feedstill.filtering import Past, TrackedTopic, Tracker, TrackerSettings, document_of
from feedstill.live import (
    add_watch,
    alerts_feed,
    fetch_feeds,
    list_alerts,
    list_watches,
    mark_alert,
    remove_watch,
    reporting_alerts,
    run_watches,
    watching,
)
from feedstill.model.feed import Entry, Fetch


@pytest.mark.parametrize("off_topic", [0, 300, 12_000])
@pytest.mark.parametrize("by", ["query", "examples"])
def test_200_old_matches_and_one_new_give_one_alert(index, off_topic, by):
    topic = {"query": "sourdough bread", "examples": [baking(n).contents for n in range(3)]}
    add_watch("bread", index, **{by: topic[by]})
    add_fetches(
        [Fetch("blog", tuple(map(baking, range(200)))), Fetch("misc", tuple(map(other, range(off_topic))))],
        index,
    )
    assert run_watches(index) == []
    publish(
        index,
        baking(200),
        Entry("car", title="Changing a tyre", text="Loosen the nuts, then jack up the car."),
    )
    assert titles(run_watches(index)) == ["Sourdough bread 200"]
    assert run_watches(index) == []


def test_the_tracker_finds_entries_without_the_words_of_the_query(index):
    publish(index, *map(baking, range(10)), *map(other, range(1000)))
    add_watch("bread", index, query="sourdough")
    publish(
        index,
        Entry("a", title="A better crust", text="levain flour dough oven"),
        *map(other, range(2000, 2500)),
    )
    found = titles(run_watches(index))
    assert "A better crust" in found
    assert len(found) - 1 <= 10  # 1% of 500, and twice that for chance


def test_stray_words_of_the_query_in_a_long_entry_are_no_match(index):
    def essay(title, *phrases):
        filler = " ".join(other(n).text for n in range(20))
        return Entry(title, title=title, text=f" {filler} ".join(["", *phrases, ""]))

    publish(index, other(0))
    add_watch("models", index, query="large language models")
    publish(
        index,
        essay("Stray", "a large house", "body language", "role models"),
        essay("Together", "a language model, and a large one"),
        essay("Frequent", "the model " * 30, "language"),
        Entry("ends", title="Ends", text=f"{essay('', 'model').text} large language"),
        Entry("starts", title="Models", text=essay("").text),
    )
    assert titles(run_watches(index)) == ["Together"]


def test_a_word_in_passing_alerts_only_where_there_is_no_rate_to_keep(index):
    def essay(name, number, wording):
        filler = " ".join(other(20 * number + n).text for n in range(20))
        return Entry(name, title=name, text=wording.format(filler))

    news = [essay("Leading", 1000, "Data {}"), essay("In passing", 1001, "{} data")]
    publish(index, other(0))
    add_watch("data", index, query="data")
    publish(index, *news)
    assert titles(run_watches(index)) == ["Leading", "In passing"]

    past = Past(document_of(essay(str(n), n, "{}" if n % 10 else "{} data")) for n in range(1000))
    tracker = Tracker(past, [TrackedTopic("t", "data")], TrackerSettings(prior=1e-9))
    assert [decision.id for decision in tracker.decide(map(document_of, news))] == ["Leading"]


def test_only_what_arrives_after_a_watch_is_added_is_news(index):
    publish(index, other(0))
    publish(index, baking(1))
    add_watch("bread", index, query="sourdough")
    publish(index, baking(2))
    publish(index, baking(3), feed="a new subscription")
    publish(index, Entry("baking-1", "http://b.example/1", "Sourdough bread 1", "edited"))
    assert titles(run_watches(index)) == ["Sourdough bread 2"]


def test_the_rest_of_a_cut_off_first_fetch_is_history(site, index):
    body = rss("sourdough one", "sourdough two")

    def cut(handler):
        handler.answer(200, body[: body.index(b"two")], Content_Length=len(body))
        handler.close_connection = True

    add_watch("bread", index, query="sourdough")
    for page in (cut, body, rss("sourdough three")):
        fetch_feeds(site.add("/", page), index)
    assert titles(run_watches(index)) == ["sourdough three"]


@pytest.mark.parametrize("off_topic", [1, 1000])
def test_marks_teach_the_watch(index, off_topic):
    def phone(n):
        return Entry(f"phone-{n}", title=f"iPhone {n}", text="apple battery screen camera review")

    def pie(n, title="Apple pie"):
        return Entry(f"pie-{n}", title=f"{title} {n}", text="cinnamon pastry butter orchard recipe")

    publish(index, *map(other, range(off_topic)))
    add_watch("apple", index, query="apple")
    publish(index, phone(1), pie(1), pie(2, "Pear tart"))
    alerts = {alert.title: alert for alert in run_watches(index)}
    assert sorted(alerts) == ["Apple pie 1", "iPhone 1"]
    assert mark_alert(alerts["iPhone 1"].id, False, index).verdict is False
    mark_alert(alerts["Apple pie 1"].id, True, index)
    publish(index, phone(3), pie(3), pie(4, "Pear tart"))
    assert sorted(titles(run_watches(index))) == ["Apple pie 3", "Pear tart 4"]
    (watch,) = list_watches(index)
    assert (watch.alerts, watch.right, watch.wrong) == (4, 1, 1)
    mark_alert(alerts["iPhone 1"].id, None, index)
    publish(index, phone(5))
    assert titles(run_watches(index)) == ["iPhone 5"]


@pytest.fixture
def one_new(index):
    publish(index, other(0))
    add_watch("bread", index, query="sourdough")
    publish(index, baking(1))
    return index


def test_two_runs_at_once_store_an_alert_once(one_new, monkeypatch):
    match = watching._match

    def overtaken(*arguments):
        monkeypatch.setattr(watching, "_match", match)
        assert len(run_watches(one_new)) == 1
        return match(*arguments)

    monkeypatch.setattr(watching, "_match", overtaken)
    assert run_watches(one_new) == []
    assert len(list_alerts(one_new)) == 1


def test_an_alert_whose_report_failed_is_reported_next_time(one_new):
    run_watches(one_new)
    with pytest.raises(BrokenPipeError), reporting_alerts(one_new):
        raise BrokenPipeError
    for expected in (["Sourdough bread 1"], []):
        with reporting_alerts(one_new) as alerts:
            assert titles(alerts) == expected


def test_each_watch_has_its_own_place_and_alerts(one_new):
    add_watch("Loaves", one_new, query="bread")
    publish(one_new, baking(2))
    assert titles(run_watches(one_new, ["loaves"])) == ["Sourdough bread 2"]
    assert [alert.watch for alert in run_watches(one_new)] == ["bread", "bread"]
    remove_watch("bread", one_new)
    assert [alert.watch for alert in list_alerts(one_new)] == ["Loaves"]


def test_a_feeds_markup_stays_text_in_atom_and_in_the_terminal(one_new, cli):
    title = "Sourdough <script>x</script> & \x1b[2J ]]>"
    publish(one_new, Entry("x", "javascript:alert(1)", title, "<b>sourdough</b>", published=86400))
    assert "\x1b" not in cli("watch", "run", "--index", one_new).out
    feed = feedparser.parse(alerts_feed(one_new))
    assert (feed.bozo, feed.version) == (False, "atom10")
    entry = feed.entries[0]
    assert (entry.title, entry.title_detail.type) == (title.replace("\x1b", ""), "text/plain")
    assert (entry.published, entry.get("links", [])) == ("1970-01-02T00:00:00Z", [])


def test_from_the_command_line(site, index, cli, tmp_path):
    def run(*arguments):
        result = cli(*arguments, "--index", index)
        assert result.status == 0, result.err
        return result

    atom = tmp_path / "alerts.xml"
    run("fetch", site.add("/", rss(*(f"Sourdough tip {n}" for n in range(200)))))
    run("watch", "add", "sourdough")
    run("fetch", site.add("/", rss("Sourdough at last: It rose.", "Tyres")))
    (alert,) = map(json.loads, run("watch", "run", "--json", "--atom", atom).out.splitlines())
    assert (alert["id"], alert["title"], alert["summary"]) == (1, "Sourdough at last", "It rose.")
    written = atom.stat()
    assert vars(run("watch", "run", "--atom", atom)) == {"status": 0, "out": "", "err": ""}
    assert atom.stat().st_ino == written.st_ino
    assert [entry.link for entry in feedparser.parse(atom.read_bytes()).entries] == [alert["link"]]
    run("watch", "mark", 1, "right")
    expected = "1. [sourdough] Sourdough at last\n   "
    expected += f"A feed, marked right\n   Its title has the query.\n   {alert['link']}\n"
    assert run("watch", "alerts").out == expected

    (tmp_path / "example.txt").write_text("Winter tyres\nHow to choose them.")
    run("watch", "add", "mixed", "--example", tmp_path / "example.txt", alert["link"])
    run("watch", "remove", "sourdough")
    assert run("watch", "list").out.split()[-6:] == ["mixed", "2", "1%", "0", "0", "0"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["add", "BREAD"], "already"),
        (["add"], "no words"),
        (["add", "cake", "--threshold", "2"], "threshold"),
        (["add", "cake", "--folder", "Food"], "no folder named"),
        (["edit", "bread", "--query", "the"], "no words"),
        (["edit", "bread", "--aspects", "1"], "have 0 aspects"),
        (["add", "the of"], "no words"),
        (["add", "x" * 101, "--query", "cake"], "needs a name"),
        (["add", "cake", "--false-alarm", "5"], "for 1% give 0.01"),
        (["add", "cake", "--false-alarm", "100%"], "for 1% give 0.01"),
        (["add", "cake", "--example", "missing.txt"], "neither a file nor"),
        (["run", "cake"], "no watch named"),
        (["remove", "cake"], "no watch named"),
        (["mark", "7", "right"], "no alert 7"),
    ],
)
def test_mistakes_are_explained(one_new, cli, arguments, message):
    result = cli("watch", *arguments, "--index", one_new)
    assert result.status == 1
    assert message in result.err


def test_a_rate_that_is_no_number_is_refused(one_new, cli):
    result = cli("watch", "add", "cake", "--false-alarm", "nan", "--index", one_new)
    assert result.status == 2
    assert "--false-alarm" in result.err


def test_reading_creates_nothing(index):
    assert list_watches(index) == list_alerts(index) == run_watches(index) == []
    with pytest.raises(FeedstillError, match="no alert"):
        mark_alert(1, True, index)
    assert not index.exists()
