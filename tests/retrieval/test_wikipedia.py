import math

import pytest
from msgspec.structs import replace
from tests.wiki.dumps import article, dump, redirect

from feedstill import (
    AnalyzerSettings,
    Entry,
    FeedstillError,
    Fetch,
    Searcher,
    add_fetches,
    build_wiki,
    load_system,
)
from feedstill.model.system import Wikipedia
from feedstill.retrieval.wikipedia import scaled_sizes

FILLER = [article(f"Filler {n}", "plain words " * 200) for n in range(10)]
OTHER_FEEDS = {f"other{n}": "cooking with the garden and the weather " * 30 for n in range(8)}


def searcher_for(folder, pages, feeds, **wiki_options):
    (folder / "dump.xml").write_bytes(dump(*pages, *FILLER))
    build_wiki(folder / "dump.xml", folder / "wiki", **wiki_options)
    add_fetches([Fetch(id, (Entry("1", text=text),)) for id, text in feeds.items()], folder / "feeds")
    return Searcher(folder / "feeds", folder / "wiki")


def with_settings(**settings):
    return replace(load_system("cmu-feed-wiki"), wikipedia=Wikipedia(**settings))


def anchors(searcher, query, **settings):
    return dict(searcher.expand(query, with_settings(**settings)).wiki)


def shares(weights):
    return pytest.approx({text: weight / sum(weights.values()) for text, weight in weights.items()})


# For "photography" the articles rank in this order, 1 to 6. "Outside" is not found.
PHOTOGRAPHY = [
    article("Camera", "photography " * 40 + "[[Focus|depth of field]] [[Tripod|legs]] [[Film]]"),
    article("Focus", "photography " * 30 + "[[camera]] [[Tripod|legs]] [[Film]]"),
    article("Tripod", "photography " * 20 + "[[camera]]s [[DOF|Depth of field]] [[Film]]"),
    article("Film", "photography " * 10 + "[[Photo camera|camera]] [[Tripod|legs]] [[Camera|box]]"),
    article("Studio", "photography " * 5 + "[[dOF#Uses|depth of field]] [[Tripod|camera]] [[Camera|box]]"),
    article("Hobby", "photography [[camera]] [[Camera|box]]"),
    article("Outside", "[[camera]] [[camera]] [[Focus|depth of field]]"),
    redirect("DOF", "Focus"),
    redirect("Photo camera", "Camera"),
]


@pytest.fixture(scope="module")
def photography(tmp_path_factory):
    feeds = {
        "photos": "photography camera camera camera depth of field " * 10,
        "optics": "the depth of field " * 10,
        "farming": "depth field " * 10,
        "running": "legs " * 30,
    }
    # The feeds are stemmed and this wiki is not.
    unstemmed = AnalyzerSettings(stemmer="none")
    return searcher_for(
        tmp_path_factory.mktemp("photo"), PHOTOGRAPHY, feeds | OTHER_FEEDS, analyzer=unstemmed
    )


def test_published_weights_equal_a_hand_calculation(photography):
    """With T = 4, a link to Camera earns 3, to Focus 2, to Tripod 1 and to Film 0. W = 5 leaves Hobby out."""
    assert anchors(photography, "photography", method="published", targets=4, working_set=5) == shares(
        # "box" has only two links.
        {"camera": 3 + 3 + 3 + 1, "depth of field": 2 + 2 + 2, "legs": 1 + 1 + 1}
    )
    assert anchors(photography, "photography", method="published", targets=4, anchors=2) == shares(
        {"camera": 3 + 3 + 3 + 1 + 3, "box": 3 + 3 + 3}
    )


def test_guarded_weights_equal_a_hand_calculation(photography):
    """Only "photos" has the query word. It holds 60 terms, and the collection 60 + 20 + 20 + 30 + 8 * 90."""
    support = {
        "camera": math.log((30 * 850 / 30 + 2500) / 2560),
        "dof": math.log((10 * 850 / 20 + 2500) / 2560),
    }
    assert anchors(photography, "photography", targets=4, working_set=5) == shares(
        {"camera": math.sqrt(10) * support["camera"], "depth of field": math.sqrt(6) * support["dof"]}
    )


def test_anchors_match_as_phrases(photography):
    system = with_settings()
    only_anchors = replace(system, weights=replace(system.weights, title=0, entry=0, rm=0))
    assert photography.rank("photography", only_anchors).ids == ["photos", "optics"]


@pytest.mark.parametrize("query", ["zymurgy", "the of", "", 'C++ "(', "plain photography"])
def test_a_query_that_wikipedia_does_not_know_is_not_expanded(photography, query):
    assert anchors(photography, query) == {}
    assert photography.rank(query, "cmu-feed-wiki").ids == photography.rank(query, "cmu-feed").ids


@pytest.mark.parametrize("preset", ["cmu-feed-wiki", "cmu-entry-wiki"])
def test_the_presets_say_how_to_build_a_missing_wiki(photography, preset):
    with pytest.raises(FeedstillError, match="index-wiki"):
        Searcher(photography.index).rank("photography", preset)


@pytest.fixture(scope="module")
def rubies(tmp_path_factory):
    pages = [
        article("Ruby on Rails", "Ruby on Rails serves pages. " * 3),
        article("Pokémon Ruby", "Ruby is a game, and Ruby sold well. " * 20),
        article("Tram", "It runs on rails. " * 20),
        article("Gem train", "The ruby went by rail. " * 5),
        *(article(f"Web {n}", "Made in [[Ruby on Rails|a web framework]].") for n in range(3)),
        *(article(f"Site {n}", "Like Ruby on Rails, a [[Ruby on Rails|web framework]].") for n in range(3)),
        *(article(f"Game {n}", "Ruby is a [[Pokémon Ruby|Pokémon]] title.") for n in range(9)),
        *(article(f"City {n}", "Rails carry its [[tram]]s.") for n in range(9)),
        *(article(f"Mine {n}", "Ruby by rail, on the [[Gem train|night freight]].") for n in range(3)),
    ]
    feeds = {
        "rails": "ruby on rails is a web framework " * 20,
        "django": "our web framework " * 20,
        "gaming": "pokemon " * 60,
        "transit": "trams and night freight " * 20,
    }
    return searcher_for(tmp_path_factory.mktemp("ruby"), pages, feeds | OTHER_FEEDS)


def test_the_published_method_drifts_and_the_guarded_one_does_not(rubies):
    assert set(anchors(rubies, "Ruby on Rails", method="published")) >= {"pokémon", "trams"}
    assert {"gaming", "transit"} <= set(rubies.rank("Ruby on Rails", with_settings(method="published")).ids)
    # Proximity stops Pokémon and trams, and the feeds stop the night freight.
    assert anchors(rubies, "Ruby on Rails") == {"web framework": 1.0}
    assert rubies.rank("Ruby on Rails", "cmu-feed-wiki").ids == ["rails", "django"]


def test_wikipedia_finds_feeds_for_a_word_that_no_feed_has(tmp_path):
    pages = [
        article("Bitcoin", "cryptocurrency " * 9),
        *(article(f"Coin {n}", "A cryptocurrency like [[bitcoin]], or [[Bitcoin|us]].") for n in range(3)),
    ]
    searcher = searcher_for(tmp_path, pages, {"coins": "bitcoin news", "chat": "join us"} | OTHER_FEEDS)
    assert searcher.rank("cryptocurrency", "cmu-feed").ids == []
    assert searcher.rank("cryptocurrency", "cmu-feed-wiki").ids == ["coins"]


@pytest.mark.parametrize(
    ("articles", "sizes"), [(30, (5, 50)), (6622, (6, 60)), (500_000, (50, 500)), (7_000_000, (100, 1000))]
)
def test_t_and_w_grow_with_the_wiki(articles, sizes):
    assert scaled_sizes(articles) == sizes
