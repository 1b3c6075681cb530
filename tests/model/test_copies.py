from feedstill import Entry
from feedstill.model.copies import copy_keys, first_copies


def firsts(*entries):
    return first_copies([copy_keys(entry) for _, entry in entries], [feed for feed, _ in entries])


def test_copies_share_a_title_and_a_text_or_a_page():
    assert firsts(
        (
            "front",
            Entry(title="Kayak trip", link="https://www.paper.example/5?from=front", text="Three lakes"),
        ),
        ("sport", Entry(title="Kayak Trip", link="http://paper.example/5/#sport", text="A teaser")),
        ("planet", Entry(title="Kayak trip", link="https://planet.example/9", text="Three lakes")),
        ("other", Entry(title="Kayak trip", link="https://other.example/5", text="My own")),
        ("home", Entry(title="Tax", link="https://paper.example/5", text="Three lakes")),
    ) == [0, 0, 0, 3, 4]


def test_a_title_alone_makes_no_copy():
    assert firsts(("a", Entry(title="Help")), ("b", Entry(title="Help"))) == [0, 1]


def test_what_a_feed_repeats_is_another_article():
    bulletin = Entry(title="Bulletin", text="News of the day")
    assert firsts(*[(feed, bulletin) for feed in ("a", "a", "b", "b", "a")]) == [0, 1, 1, 3, 3]
