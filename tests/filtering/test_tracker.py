from collections import Counter
from itertools import batched

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from feedstill import AnalyzerSettings, FeedstillError
from feedstill.filtering import Document, Past, SmallPastError, TrackedTopic, Tracker, TrackerSettings
from feedstill.filtering.learning import Learner

STRICT = TrackerSettings(false_alarm=0.002)


def accepted_subjects(tracker, documents):
    return Counter(decision.id.split("-")[1] for decision in tracker.decide(documents))


def test_an_id_that_different_documents_share_names_no_example():
    past = Past([Document("a", "cocoa"), Document("a", "coffee"), Document("b", "tea"), Document("b", "tea")])
    assert past.document("b").text == "tea"
    with pytest.raises(FeedstillError, match="different documents of the past have the id a"):
        past.document("a")


@pytest.mark.parametrize("model", ["default", "language-model", "cosine", "logistic"])
def test_every_model_finds_the_topic(world, model):
    found = accepted_subjects(Tracker(world.past, [world.cocoa], TrackerSettings(model=model)), world.stream)
    assert found["cocoa"] == 10
    assert found.total() - 10 <= 40


@pytest.mark.parametrize("rate", [0.1, 0.02])
@pytest.mark.parametrize("past_has_the_topic", [True, False])
def test_the_false_alarm_rate_is_the_one_asked_for(world, rate, past_has_the_topic):
    past = world.past if past_has_the_topic else Past(world.stories("past", "", 1500))
    tracker = Tracker(past, [world.cocoa], TrackerSettings(false_alarm=rate))
    assert len(tracker.decide(world.stories("later", "", 5000))) / 5000 == pytest.approx(rate, rel=0.35)


def test_a_small_past_does_not_raise_the_rate(world):
    def rate(draw):
        topics = [TrackedTopic(n, examples=tuple(world.stories(draw + n, "cocoa", 3))) for n in "12345"]
        tracker = Tracker(Past(world.stories(draw, "", 600)), topics)
        return tracker.assess(world.stories(f"after {draw}", "", 600)).accepted.mean()

    assert 0.007 < np.mean([rate(draw) for draw in "abcdefghijkl"]) < 0.013


@pytest.mark.parametrize("share", [0.05, 0.1, 0.3, 0.6])
@pytest.mark.parametrize("given", ["examples", "one example", "query", "examples and prior"])
def test_a_topic_that_crowds_the_past_keeps_its_rate(world, share, given):
    size = round(1000 * share)
    past = Past(world.stories("past", "", 1000 - size) + world.stories("past", "cocoa", size))
    topic = {
        "one example": TrackedTopic("cocoa", examples=world.cocoa.examples[:1]),
        "query": TrackedTopic("cocoa", "cocoa"),
    }.get(given, world.cocoa)
    tracker = Tracker(past, [topic], TrackerSettings(prior=share if "prior" in given else None))
    found = accepted_subjects(tracker, world.stream)
    assert found["cocoa"] >= (8 if "prior" in given else 10)
    assert found["other"] <= 45


@pytest.mark.parametrize("share", [0.05, 0.1, 0.3, 0.6])
@pytest.mark.parametrize("given", ["examples", "one example", "query"])
def test_a_common_topics_share_is_its_prior(world, share, given):
    size = round(1000 * share)
    past = Past(world.stories("past", "", 1000 - size) + world.stories("past", "cocoa", size))
    examples = world.cocoa.examples[: 1 if given == "one example" else None]
    topic = TrackedTopic("cocoa", "cocoa") if given == "query" else TrackedTopic("cocoa", examples=examples)
    lesson = Learner(past, TrackerSettings()).learn(topic, TrackerSettings())
    assert lesson.calibration.prior == pytest.approx(share, abs=0.02)


@pytest.mark.parametrize("share", [0.05, 0.3, 0.6])
@pytest.mark.parametrize("examples", [1, 3])
def test_no_crowd_breaks_the_ceiling(world, share, examples):
    size = round(1000 * share)
    past = Past(world.stories("past", "", 1000 - size) + world.stories("past", "cocoa", size))
    topic = TrackedTopic("cocoa", examples=world.cocoa.examples[:examples])
    assert accepted_subjects(Tracker(past, [topic]), world.stream)["other"] <= 25


@pytest.mark.parametrize("given", ["examples", "query"])
def test_a_rare_topic_within_a_crowd_is_not_taken_for_it(world, given):
    def blighted(prefix, count):
        stories = world.stories(prefix, "cocoa", count)
        return [Document(f"x-blight-{each.id}", f"{each.text} blight blight fungus") for each in stories]

    past = Past(world.stories("past", "", 700) + world.stories("past", "cocoa", 300) + blighted("old", 5))
    topic = (
        TrackedTopic("t", "blight") if given == "query" else TrackedTopic("t", "", tuple(blighted("e", 3)))
    )
    found = accepted_subjects(Tracker(past, [topic]), world.stories("new", "cocoa", 100) + blighted("new", 5))
    assert found["blight"] == 5
    assert found["cocoa"] <= 10


@pytest.mark.parametrize("adapt", [False, True])
@pytest.mark.parametrize("judge", [None, lambda topic, document: topic in document.id])
def test_neither_batches_nor_later_documents_change_a_decision(world, adapt, judge):
    topics = [world.cocoa, TrackedTopic("cat", "jaguar jungle")]
    stream = [*world.stream[:400], Document("odd", "unheard-of cocoa words, quite unheard")]

    def decide(documents, size):
        tracker = Tracker(world.past, topics, TrackerSettings(adapt=adapt))
        return [
            each
            for batch in batched(documents, size, strict=False)
            for each in tracker.decide(batch, True, judge)
        ]

    whole = decide(stream, 1000)
    assert decide(stream, 7) == whole
    assert decide(stream[:150], 1000) == whole[:300]
    assert (whole == Tracker(world.past, topics).decide(stream, True)) == (not adapt and not judge)


def test_other_topics_change_no_decision(world):
    alone = Tracker(world.past, [world.cocoa]).decide(world.stream, every=True)
    together = Tracker(world.past, [TrackedTopic("x", "engine"), world.cocoa]).decide(
        world.stream, every=True
    )
    assert together[1::2] == alone


def test_a_document_is_scored_before_it_is_learnt_from(world):
    story = world.stories("new", "cocoa", 1)
    first, second = Tracker(world.past, [world.cocoa]).decide(story * 2, judge=lambda *_: True)
    assert [first] == Tracker(world.past, [world.cocoa]).decide(story)
    assert second.score > first.score


def test_adaptation_follows_a_drift(world):
    bridge = world.stories("new", "cocoa beans ghana harvest chocolate", 8)
    bridge = [Document(each.id, f"{each.text} blight fungus spores") for each in bridge]
    drifted = world.stories("new", "blight fungus spores", 10)

    def found(adapt):
        tracker = Tracker(world.past, [world.cocoa], TrackerSettings(adapt=adapt))
        tracker.decide(bridge)
        assert tracker.topics == {"cocoa": world.cocoa}
        return len(tracker.decide(drifted))

    assert found(adapt=False) <= 1
    assert found(adapt=True) == 10


def test_a_query_learns_words_that_it_does_not_hold(world):
    tracker = Tracker(world.past, [TrackedTopic("q", "cocoa")], STRICT)
    assert len(tracker.decide(world.stories("new", "chocolate plantation grinding butter", 5))) == 5


@pytest.mark.parametrize("model", ["default", "language-model", "cosine", "logistic"])
@pytest.mark.parametrize("query", ["Zeppelins", "737"])
def test_a_query_that_the_past_lacks_accepts_just_its_words(world, model, query):
    tracker = Tracker(world.past, [TrackedTopic("q", query)], TrackerSettings(model=model))
    documents = [*world.stream[:200], Document("hit", f"{world.stream[0].text} zeppelin 737")]
    assert [decision.id for decision in tracker.decide(documents)] == ["hit"]


def test_negatives_say_which_sense_is_meant(world):
    tracker = Tracker(world.past, [TrackedTopic("q", "jaguar")], TrackerSettings(false_alarm=0.005))
    cats, cars = (world.stories("new", subject, 10) for subject in ("cat", "car"))
    for story in world.stories("past", "car", 3):
        tracker.feedback("q", story, relevant=False)
    tracker.feedback("q", world.stories("past", "cat", 1)[0], relevant=True)
    scores = [decision.score for decision in tracker.decide(cats + cars, every=True)]
    assert min(scores[:10]) > max(scores[10:])
    assert (len(tracker.topics["q"].examples), len(tracker.topics["q"].negatives)) == (1, 3)


def test_a_past_that_is_labelled_throughout_still_serves(world):
    negatives = tuple(each for each in world.earlier if "cocoa" not in each.id)
    topic = TrackedTopic("cocoa", examples=world.cocoa.examples, negatives=negatives)
    assert accepted_subjects(Tracker(world.past, [topic]), world.stream)["cocoa"] == 10


@pytest.mark.parametrize("model", ["default", "language-model", "cosine"])
def test_terms_are_shown_as_words_and_can_be_added_and_dropped(world, model):
    settings = TrackerSettings(model=model)
    terms = dict(Tracker(world.past, [world.cocoa], settings).terms("cocoa", 500))
    assert {"cocoa", "beans", "chocolate"} <= terms.keys()
    edited = world.cocoa.with_terms(add=["Zeppelins"], drop=["Cocoa", "bean"])
    terms = dict(Tracker(world.past, [edited], settings).terms("cocoa", 5000))
    assert terms["zeppelins"] > 0.5
    assert not {"cocoa", "beans"} & terms.keys()


def test_an_explanation_adds_up_to_the_score(world):
    tracker = Tracker(world.past, [world.cocoa])
    story = world.stories("new", "cocoa", 1)[0]
    decision, empty = tracker.decide([story, Document("empty", "")], every=True)
    reasons = tracker.explain("cocoa", story, 1000)
    assert reasons[0][0] == "cocoa"
    assert sum(share for _, share in reasons) == pytest.approx(decision.score - empty.score, rel=1e-4)


@pytest.mark.parametrize(("pairs", "expected"), [("collocations", set()), ("bigrams", {"crude common"})])
def test_pairs_are_terms_if_they_recur_within_a_text(pairs, expected):
    texts = ["palm oil"] * 3 + ["crude common"] * 3 + ["common"] * 100 + ["oil of palm"] * 3 + ["rare pair"]
    past = Past([Document(str(n), text) for n, text in enumerate(texts)], pairs=pairs)
    assert {term for term in past.bags.terms if " " in term} == {"palm oil", *expected}
    bags = past.count(["palm oil palm oil", "", "oil"])
    assert bags.counts[:, [bags.terms.index("palm oil")]].toarray().ravel().tolist() == [2, 0, 0]


@pytest.mark.parametrize(
    ("language", "query", "text"), [("de", "Häuser", "Das Haus"), ("zh", "北京", "我住在北京市")]
)
def test_other_languages(world, language, query, text):
    tracker = Tracker(Past(world.earlier[:200], AnalyzerSettings(language)), [TrackedTopic("q", query)])
    assert [each.id for each in tracker.decide([Document("a", text), world.stream[0]])] == ["a"]


def test_too_small_a_past_is_named_with_both_remedies(world):
    Tracker(Past(world.earlier[:99]), [world.cocoa])
    with pytest.raises(SmallPastError, match=r"at least 99 documents.* has 98;.* at least 0\.010102"):
        Tracker(Past([*world.earlier[:98], *world.cocoa.examples]), [world.cocoa])
    with pytest.raises(SmallPastError):
        Tracker(Past([]), [TrackedTopic("q", "cocoa")])


@pytest.mark.parametrize(
    "topic",
    [
        TrackedTopic("t"),
        TrackedTopic("t", "the of"),
        TrackedTopic("t", "zeppelin", dropped_terms=("zeppelins",)),
    ],
)
def test_a_topic_needs_words(world, topic):
    with pytest.raises(FeedstillError, match="topic t has no words"):
        Tracker(world.past, [topic])


@given(
    texts=st.lists(st.text("ab 1é.\n", max_size=12), min_size=4, max_size=8),
    model=st.sampled_from(["default", "language-model", "cosine"]),
    pairs=st.sampled_from(["none", "bigrams"]),
    prior=st.sampled_from([None, 0.9]),
)
@example(texts=[""] * 4, model="cosine", pairs="none", prior=None)
@pytest.mark.filterwarnings("error")
def test_any_texts_give_finite_decisions(texts, model, pairs, prior):
    documents = [Document(str(n), text) for n, text in enumerate(texts)]
    topic = TrackedTopic("t", examples=(Document("e", f"{texts[0]} bb"),), negatives=(documents[1],))
    settings = TrackerSettings(0.5, model, prior, adapt=True)
    tracker = Tracker(Past([*documents, Document("x", "")], pairs=pairs), [topic], settings)
    decisions = tracker.decide(documents, every=True)
    assert np.isfinite([each.score for each in decisions]).all()
    assert all(0 <= each.probability <= 1 for each in decisions)
    assert tracker.decide([]) == []
