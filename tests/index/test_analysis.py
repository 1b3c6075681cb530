import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from feedstill import AnalyzerSettings, FeedstillError
from feedstill.index.analysis import get_analyzer
from feedstill.index.jvm import java_class

AWKWARD = [*"ab1 .,;:'\"_-#*@/\n’“”—…\u00a0€😀東京é\u0301\ufe0f\u20e3", "the", "running", "'s"]


@given(st.lists(st.lists(st.sampled_from(AWKWARD), max_size=20).map("".join), max_size=4))
def test_terms_are_those_that_lucene_makes_of_the_whole_text(texts):
    # A combining mark after a separator attaches to it, which no real text relies on.
    texts = [
        text for text in texts if not any(a + b in text for a in AWKWARD[3:21] for b in "\u0301\ufe0f\u20e3")
    ]
    lucene = java_class("io.anserini.analysis.DefaultEnglishAnalyzer").newDefaultInstance()
    tokens = get_analyzer(AnalyzerSettings(fold_accents=False)).tokenize(texts)
    for number, text in enumerate(texts):
        composed = unicodedata.normalize("NFC", text)
        expected = java_class("io.anserini.analysis.AnalyzerUtils").analyze(lucene, composed).toArray()
        assert [word for word in tokens.words(number) if word] == expected


@pytest.mark.parametrize(
    ("settings", "text", "words"),
    [
        (AnalyzerSettings(), "Depth of • the Pokémon's fields", ("depth", None, None, "pokemon", "field")),
        (AnalyzerSettings(stemmer="krovetz"), "universities", ("university",)),
        (AnalyzerSettings(stemmer="none"), "universities", ("universities",)),
        (
            AnalyzerSettings(stemmer="porter2", letters_only=True),
            "generously re2do,x",
            ("generous", "redo", "x"),
        ),
        (AnalyzerSettings(fold_accents=False), "cafe\u0301", ("café",)),
        (AnalyzerSettings("de"), "die Häuser", (None, "haus")),
        (AnalyzerSettings("ru", "none"), "мой", ("мой",)),
    ],
)
def test_settings(settings, text, words):
    assert get_analyzer(settings).analyze(text) == words


def test_many_distinct_words():
    words = [f"w{number}" for number in range(5000)]
    assert list(get_analyzer(AnalyzerSettings()).analyze(" ".join(words))) == words


def test_an_unknown_language_lists_the_known_ones():
    with pytest.raises(FeedstillError, match="de, en, es"):
        get_analyzer(AnalyzerSettings("klingon")).check()
