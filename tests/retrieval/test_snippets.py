import pytest

from feedstill import AnalyzerSettings
from feedstill.analysis.analyzer import get_analyzer
from feedstill.corpus.records import StoredEntry
from feedstill.model.analyzer import ANSERINI
from feedstill.retrieval.marks import find_marks
from feedstill.retrieval.snippets import cut_snippets, show_entries


def marked(text, query, settings=None):
    analyzer = get_analyzer(settings or AnalyzerSettings())
    (marks,) = find_marks([text], dict.fromkeys(filter(None, analyzer.analyze(query)), 1.0), analyzer)
    return [text[start:end] for start, end, _ in marks]


@pytest.mark.parametrize(
    ("text", "query", "words"),
    [
        ("C, C++ and (C#/.NET).", "C# .NET", ["C#", ".NET"]),
        ("A fast-Wi-Fi router, wifi!", "wifi", ["Wi-Fi", "wifi"]),
        ("see example.org/linux-tips.html", "linux tip", ["linux", "tips"]),
        ("At O’Malley’s, A.I. rules", "omalley AI", ["O’Malley’s", "A.I"]),
        ("Ｚｉｇｂｅｅ Hydro\u200bponics", "zigbee hydroponics", ["Ｚｉｇｂｅｅ", "Hydro\u200bponics"]),
        ("Acme Robotics가 커피를", "robotics 커피", ["Robotics", "커피"]),
        ("喝咖啡豆和咖啡", "咖啡豆", ["咖啡豆", "咖啡"]),
        (
            "Flies, knives and\nrunning PCs; 1,000 cafés",
            "fly knife running pc 1000 cafe",
            ["Flies", "knives", "running", "PCs", "1,000", "cafés"],
        ),
        ("it is IT", "IT", ["IT"]),
    ],
)
def test_just_the_words_are_marked(text, query, words):
    assert marked(text, query) == words


def test_anserinis_terms_are_marked_too():
    assert marked("(Node.js) universities", "node.js universe", ANSERINI) == ["Node.js", "universities"]


def test_the_snippet_shows_a_match_outside_the_text():
    entry = StoredEntry(id="1", feed_id="f", revision=1, text="A day out.", categories=("Bees", "Honey"))
    analyzer = get_analyzer(AnalyzerSettings())
    (by_tag,), (by_text,) = (show_entries([entry], {term: 1.0}, analyzer) for term in ("honey", "day"))
    assert (by_tag.snippet, by_tag.highlights) == ("Bees · Honey", [(7, 12)])
    assert (by_text.snippet, by_text.highlights) == ("A day out.", [(2, 5)])


@pytest.mark.parametrize(
    ("written", "term"), [("herons", "heron"), ("Wi-Fi", "wifi"), ("Pokémon", "pokemon")]
)
def test_the_snippet_is_cut_round_the_weightiest_term(written, term):
    text = f"Mud and heronries. {'Reeds all round. ' * 30}Then {written} in\nthe mud. {'Reeds again. ' * 30}"
    ((snippet, spans),) = cut_snippets([text], {term: 1.0, "mud": 0.1}, get_analyzer(AnalyzerSettings()))
    assert [snippet[start:end] for start, end in spans] == [written, "mud"]
    assert f"Then {written} in the mud." in snippet
    assert (snippet[:2], snippet[-2:]) == ("… ", " …")
