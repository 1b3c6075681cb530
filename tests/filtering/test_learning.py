"""What a topic learns from the past and from marks, and what it must not."""

import random
from itertools import batched
from pathlib import Path

import pytest

from feedstill.filtering import Document, Past, TrackedTopic, Tracker, TrackerSettings, read_documents

FLOOD = Path(__file__).parents[1] / "data/faults/flood"
LIKELY = TrackerSettings(threshold=0.18)
FOOTER = "Hosted by Quillon Marsh. Support the show at patreon, and see acast for privacy information."


def in_feed(feed, documents, footer=""):
    return [Document(each.id, f"{each.text} {footer}", feed) for each in documents]


def ids(decisions):
    return [decision.id for decision in decisions]


def test_a_chatty_style_is_no_topic():
    earlier, stream = (list(read_documents([FLOOD / f"{name}.jsonl"], print)) for name in ("past", "new"))
    past = Past(earlier)
    assert len(Tracker(past, [TrackedTopic("llm", examples=(past.document("ex"),))]).decide(stream)) <= 5


def test_a_language_is_no_topic(world):
    draw = random.Random(0)
    common = ["de", "la", "que", "el", "en", "los", "del", "por", "para", "una"]
    rare = [f"{a}{b}{c}o" for a in ("ca", "pe", "mo", "ri", "lu") for b in "lmnrst" for c in "bdgptvz"]

    def spanish(name, count, event=()):
        words = lambda: [*draw.sample(common, 6), *draw.sample(rare, 5), *draw.sample(event, len(event) // 2)]  # noqa: E731
        return [Document(f"{name}-{n}", " ".join(words())) for n in range(count)]

    quake = ["terremoto", "sismo", "guatemala", "heridos"]
    past = Past(world.stories("past", "", 1800) + spanish("old", 170) + spanish("quake", 30, quake))
    tracker = Tracker(past, [TrackedTopic("t", examples=tuple(spanish("example", 4, quake)))])
    assert not {word for word, _ in tracker.terms("t", 1000)} & set(common)
    assert len(tracker.decide(spanish("new", 20, quake))) >= 18
    assert len(tracker.decide(world.stories("new", "", 1800) + spanish("new", 200))) <= 35


def test_a_rare_topic_does_not_spend_its_rate(world):
    def naming(name, documents):
        return [Document(f"{name}-{each.id}", f"{name} {each.text}") for each in documents]

    about, namesakes = naming("Idris Vane", world.stream[:7]), naming("Idris Hale", world.stream[7:27])
    earlier = naming("Idris Vane", world.earlier[:2]) + naming("Idris Stone", world.earlier[2:20])
    past = Past(earlier + world.earlier[20:])
    topic = TrackedTopic("t", "Idris Vane")
    assert ids(Tracker(past, [topic], LIKELY).decide(about + namesakes + world.stream[7:])) == ids(about)


def test_one_word_of_a_query_teaches_nothing(world):
    code = [Document(f"code-{n}", f"{each.text} half-baked code") for n, each in enumerate(world.earlier[:6])]
    tracker = Tracker(Past(world.earlier[6:600] + code), [TrackedTopic("t", "sourdough baking")], LIKELY)
    stream = [Document("yes", "Sourdough baking for beginners"), Document("no", "Baking salmon"), *code]
    assert ids(tracker.decide(stream)) == ["yes"]


@pytest.mark.parametrize(("query", "other"), [("formula 1", "Baby formula"), ("Elon Musk", "Musk oxen")])
def test_one_word_of_a_name_is_no_match(world, query, other):
    numbered = [Document(each.id, f"{each.text} part 1") for each in world.earlier[:200]]
    named = [Document(each.id, f"{query} {each.text}") for each in world.earlier[200:230]]
    tracker = Tracker(Past(numbered + named + world.earlier[230:]), [TrackedTopic("t", query)], LIKELY)
    assert ids(tracker.decide([Document("yes", f"{query} today"), Document("no", other)])) == ["yes"]


def test_a_feed_of_long_entries_that_touches_a_topic_does_not_teach_its_sponsors(world):
    sponsors = [f"{each.text.split()[-1]}corp" for each in world.stories("sponsors", "", 60)]

    def episodes(feed, prefix, count):
        draw, parts = random.Random(prefix), world.stories(prefix, "", 4 * count)
        texts = (" ".join(each.text for each in four) for four in batched(parts, 4, strict=True))
        credits = lambda: " ".join(draw.sample(sponsors, 12)) * (feed == "show")  # noqa: E731
        return [Document(f"{prefix}-{n}", f"{text} {credits()}", feed) for n, text in enumerate(texts)]

    past = [each for n in range(30) for each in episodes(f"feed-{n}", f"past-{n}", 50)]
    past += episodes("show", "past", 60) + in_feed("show", episodes("show", "named", 15), "Kubernetes " * 2)
    tracker = Tracker(Past(past), [TrackedTopic("t", "Kubernetes")], LIKELY)
    on_topic = in_feed("show", episodes("show", "yes", 3), "Kubernetes " * 2)
    assert ids(tracker.decide(on_topic + episodes("show", "no", 30))) == ids(on_topic)


def test_an_advertisement_that_many_texts_share_makes_no_crowd(world):
    def advertising(documents):
        return in_feed("", documents, "Learn more about your ad choices. Visit megaphone adchoices")

    past = Past(world.earlier[:700] + advertising(world.earlier[700:1000]))
    tracker = Tracker(past, [TrackedTopic("t", examples=tuple(advertising(world.cocoa.examples[:1])))])
    assert len(tracker.decide(advertising(world.stories("new", "", 300)))) <= 20


@pytest.fixture(scope="module")
def feeds(world):
    """In one feed of twenty, a third of the entries name its subject, and the others only talk about it."""
    general = [in_feed(f"general-{n}", world.stories(f"g{n}", "", 50)) for n in range(19)]
    named = in_feed("hive", world.stories("past", "", 15), "beekeeping")
    unnamed = in_feed("hive", world.stories("past", "queen swarm nectar drone comb smoker frame brood", 30))
    return [each for feed in (*general, named, unnamed) for each in feed]


def test_the_feeds_that_a_query_finds_teach_its_topic(world, feeds):
    topic, stream = (
        TrackedTopic("t", "beekeeping"),
        [Document("new", "A swarm, a queen and a frame of brood")],
    )
    assert ids(Tracker(Past(feeds), [topic], LIKELY).decide(stream)) == ["new"]
    assert Tracker(Past(Document(each.id, each.text) for each in feeds), [topic], LIKELY).decide(stream) == []


@pytest.mark.parametrize("model", ["default", "language-model"])
def test_a_feeds_record_is_its_entries_prior(feeds, model):
    stream = [Document(feed, "beekeeping", feed) for feed in ("hive", "unknown", "", "general-3")]

    def probabilities(**settings):
        tracker = Tracker(
            Past(feeds), [TrackedTopic("t", "beekeeping")], TrackerSettings(model=model, **settings)
        )
        return [decision.probability for decision in tracker.decide(stream, every=True)]

    devoted, unknown, none, general = probabilities()
    assert devoted > unknown == none > general
    assert set(probabilities(feed_prior=False)) == {none}


@pytest.mark.parametrize("model", ["default", "language-model"])
def test_a_proper_name_counts_for_more(world, model):
    topic = TrackedTopic("t", examples=(Document("e", "Rain fell on Zanzibar and on quinces"),))

    def lead(names):
        terms = dict(Tracker(world.past, [topic], TrackerSettings(model=model, names=names)).terms("t"))
        return terms["zanzibar"] / terms["quinces"]

    assert lead(True) > lead(False) == pytest.approx(1)


@pytest.mark.parametrize("right", [True, False])
def test_a_mark_never_teaches_a_footer(world, right):
    def episodes(prefix, count, subject=""):
        return in_feed("show", world.stories(prefix, subject, count), FOOTER)

    (marked,) = episodes("marked", 1, "zeppelin")
    past = Past([*world.earlier[:500], *episodes("old", 30), marked])
    tracker = Tracker(past, [TrackedTopic("t", "zeppelin").with_feedback(marked, right)], LIKELY)
    on_topic = episodes("new", 5, "zeppelin")
    assert ids(tracker.decide(on_topic + episodes("new", 20))) == ids(on_topic)
