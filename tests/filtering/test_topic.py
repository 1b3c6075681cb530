import pytest
from hypothesis import given
from hypothesis import strategies as st

from feedstill import FeedstillError, InputError
from feedstill.filtering import Document, TrackedTopic, load_topic, save_topic

ONE = Document("1", "Côte d'Ivoire\n🍫")


def test_a_saved_topic_is_the_same_value(tmp_path):
    topic = TrackedTopic("t", "cocoa", (ONE,), (Document("2", "coffee"),), ("beans",), ("tonnes",))
    save_topic(topic, tmp_path / "t.json")
    assert load_topic(tmp_path / "t.json") == topic


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_format_one_stays_readable(tmp_path, encoding):
    text = '{"id": "t", "version": 1,\r\n"examples": [{"id": "1", "text": "é"}], "added_terms": ["a"]}'
    (tmp_path / "t.json").write_text(text, encoding)
    assert load_topic(tmp_path / "t.json") == TrackedTopic("t", "", (Document("1", "é"),), (), ("a",))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"id": "t", "version": 2, "new": 1}', "upgrade"),
        ('{"id": "t", "qeury": ""}', "qeury"),
        ("", "not a"),
    ],
)
def test_unreadable_topics_say_why(tmp_path, text, message):
    (tmp_path / "t.json").write_text(text)
    with pytest.raises(InputError, match=message):
        load_topic(tmp_path / "t.json")


@given(st.binary(max_size=30))
def test_any_bytes_give_a_topic_or_a_message(tmp_path_factory, noise):
    path = tmp_path_factory.getbasetemp() / "fuzzed-topic.json"
    path.write_bytes(b'{"id": "t", "query": "' + noise + b'"}')
    try:
        assert load_topic(path).id == "t"
    except InputError as error:
        assert error.source == str(path)


def test_the_last_word_on_a_document_or_a_term_stands():
    topic = TrackedTopic("t").with_feedback(ONE, True).with_feedback(ONE, False)
    assert (topic.examples, topic.negatives) == ((), (ONE,))
    assert topic.without_example("1") == TrackedTopic("t")
    with pytest.raises(FeedstillError, match="no example 7; it has 1"):
        topic.without_example("7")
    topic = topic.with_terms(["a", "b"], ["c"]).with_terms(["C"], ["a"])
    assert (topic.added_terms, topic.dropped_terms) == (("b", "c"), ("a",))
