import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from feedstill import AnalyzerSettings, FeedstillError
from feedstill.analysis.analyzer import get_analyzer
from feedstill.analysis.words import add_words, is_plain
from feedstill.java.jvm import java_class
from feedstill.model.analyzer import ANSERINI, named

AWKWARD = [*"ab1 .,;:'\"_-#*@/\n’“”—…\u00a0€😀東京é\u0301\ufe0f\u20e3", "the", "running", "'s"]


@given(st.lists(st.lists(st.sampled_from(AWKWARD), max_size=20).map("".join), max_size=4))
def test_anserinis_terms_are_those_that_it_makes_of_the_whole_text(texts):
    # A combining mark after a separator attaches to it, which no real text relies on.
    texts = [
        text for text in texts if not any(a + b in text for a in AWKWARD[3:21] for b in "\u0301\ufe0f\u20e3")
    ]
    lucene = java_class("io.anserini.analysis.DefaultEnglishAnalyzer").newDefaultInstance()
    tokens = get_analyzer(ANSERINI).tokenize(texts)
    for number, text in enumerate(texts):
        expected = java_class("io.anserini.analysis.AnalyzerUtils").analyze(lucene, text).toArray()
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
        (AnalyzerSettings("de"), "für C#", (None, "c#")),
        (AnalyzerSettings("pl"), "Kubernetes książkach", ("kubernetes", "ksiazka")),
        (AnalyzerSettings("hu"), "könyvről", ("konyv",)),
        (AnalyzerSettings("tr"), "IŞIKLAR", ("isik",)),
        (AnalyzerSettings("th"), "กาแฟ phones", ("กา", "าแ", "แฟ", None, "phone")),
        (AnalyzerSettings(name="anserini"), "Pokémon universities C++", ("pokémon", "univers", "c")),
        (AnalyzerSettings(name="classic"), "Pokémon universities C++", ("pokemon", "univers", "c")),
        (AnalyzerSettings(name="classic", fold_accents=False), "cafe\u0301", ("café",)),
        (
            AnalyzerSettings(name="classic", stemmer="porter2", letters_only=True),
            "generously re2do,x",
            ("generous", "redo", "x"),
        ),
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


def test_stored_settings_without_a_name_are_classic():
    assert msgspec.convert(named({"language": "de"}), AnalyzerSettings) == AnalyzerSettings(
        "de", name="classic"
    )
    assert msgspec.convert(named({"name": "anserini"}), AnalyzerSettings) == ANSERINI


def laid_out(text):
    """The terms, with - for a stopword, and the joined terms."""
    tokens = get_analyzer(AnalyzerSettings()).tokenize(["Wi-Fi first", text])
    joined = {(first - 3, last - 3, tokens.terms[term]) for first, last, term in tokens.joined[1:].tolist()}
    return " ".join(word or "-" for word in tokens.words(1)), joined


@pytest.mark.parametrize(
    ("text", "terms", "joined"),
    [
        ("C, C#, F♯ and C++'s", "c c# f# - c++", set()),
        ("C++20/Ｃ＃", "c++ 20 c#", set()),
        ("Disney+ x+y 18+ #1 page#top", "disney+ x y 18 1 page top", {(0, 0, "disney")}),
        ("(.NET) so...net (so).Net", ".net so net so net", {(0, 0, "net")}),
        ("ASP.NET", "asp net", {(0, 1, "aspnet"), (1, 1, ".net")}),
        ("AT&T", "at&t", {(0, 0, "att")}),
        ("O’Malley’s", "o malley", {(0, 1, "omalley")}),
        ("won’t we'll it's", "wont we'll -", set()),
        ("A.I. U.S.A.", "ai usa", set()),
        ("max_connections", "max connection", {(0, 1, "maxconnection")}),
        ("jack-of-all-trades", "jack - all trade", {(0, 3, "jackofalltrade")}),
        ("Wi‑Fi-6", "wi fi 6", {(0, 2, "wifi6"), (0, 1, "wifi"), (1, 2, "fi6")}),
        ("AC/DC dog/cat", "ac dc dog cat", {(0, 1, "acdc")}),
        ("1-2 1,000 3.14 HTML5", "1 2 1000 3.14 html 5", {(4, 5, "html5")}),
        ("PS5 python3.12", "ps5 python 3.12", {(1, 2, "python3.12")}),
        ("PCs DNS", "pc dns", {(0, 0, "pcs")}),
        ("l'astronomie d’Italia dell'arte", "astronomie italia arte", {(1, 1, "ditalia")}),
        ("www.example.net example.com", "www example net example com", set()),
        ("IT jobs", "- job", {(0, 0, "it")}),
        ("cats AND dogs", "cat - dog", set()),
        ("WE DID IT", "we did -", set()),
        ("Ｚｉｇｂｅｅ™ Zig\u200bbee Zig\xadbee", "zigbee zigbee zigbee", set()),
        ("cafés Straße Αθήνα हिन्दी", "cafe strasse αθηνα हिन्दी", set()),
        ("Acme가 默想的", "acme 가 默想 想的 的", {(2, 2, "默"), (3, 3, "想")}),
        ("👍🏽 • ©", "👍", set()),
        ("dogs movies ladies knives shelves watches", "dog movie lady knife shelf watch", set()),
        ("news anime animals iOS university", "news anime animal ios university", set()),
    ],
)
def test_words_as_people_write_them(text, terms, joined):
    assert laid_out(text) == (terms, joined)


def test_a_query_asks_for_acronyms_pairs_and_whole_compounds():
    reading = get_analyzer(AnalyzerSettings()).read("IT for 默想 茶 Wi-Fi-6 Disney+")
    assert reading.words == ("it", None, "默想", None, "茶", "wi", "fi", "6", "disney+")
    assert reading.joined == ((5, 7, "wifi6"),)
    assert [bool(code) for code in reading.stopwords] == [True, True, *[False] * 7]


@pytest.mark.parametrize("settings", [AnalyzerSettings(), ANSERINI])
def test_stopwords_are_told_apart(settings):
    the, of, again = get_analyzer(settings).tokenize(["The end of", "the tale"]).stopwords.tolist()
    assert 0 < the == again != of > 0


@given(
    st.lists(st.lists(st.sampled_from([*AWKWARD, *"+&กี", "IT", "C"]), max_size=20).map("".join), max_size=4)
)
def test_a_text_is_analysed_alike_in_any_batch(texts):
    analyzer = get_analyzer(AnalyzerSettings())
    together = analyzer.tokenize(texts)
    expected = []
    for number, text in enumerate(texts):
        alone, start = analyzer.tokenize([text]), together.starts[number]
        assert together.words(number) == alone.words(0)
        assert all(0 <= first <= last < len(alone.numbers) and term for first, last, term in alone.joined)
        expected += [(start + first, start + last, alone.terms[term]) for first, last, term in alone.joined]
    assert [(first, last, together.terms[term]) for first, last, term in together.joined] == expected
    assert [row[0] for row in expected] == sorted(row[0] for row in expected)


def test_no_term_is_longer_than_lucene_allows():
    texts = ["x" * 40_000, "ß" * 200, "c" * 300 + "++", "ก" + "ี" * 300, "-".join(["y" * 200] * 3)]
    assert max(map(len, get_analyzer(AnalyzerSettings()).tokenize(texts).terms)) <= 255


@given(st.text("ABsx15", min_size=1, max_size=5))
def test_a_plain_chunk_is_one_word(chunk):
    words, overlays = [], []
    add_words(chunk, words, overlays)
    assert bool(is_plain(chunk)) == ((words, overlays) == ([chunk], []))
