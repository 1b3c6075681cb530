import pytest
from hypothesis import given
from hypothesis import strategies as st

from feedstill import AnalyzerSettings, Entry, Fetch
from feedstill.analysis.analyzer import get_analyzer
from feedstill.analysis.phrases import TextBatch
from feedstill.model.analyzer import ANSERINI
from feedstill.model.operators import parse_operators


def batch(texts, settings=None):
    analyzer = get_analyzer(settings or AnalyzerSettings())
    return TextBatch.of(analyzer.tokenize(texts), analyzer)


@pytest.mark.parametrize(
    ("query", "passes", "fails"),
    [
        ('"green tea"', ["Green teas", "a green, tea"], ["tea green", "green iced tea", "green", "tea"]),
        ('"depth of field"', ["DEPTH OF FIELD", "depths of fields"], ["depth in field", "depth field"]),
        ('"the last of us"', ["The Last of Us"], ["last of us", "a last of us", "x the", "last of us"]),
        ('"to be or not to be"', ["To be, or not to be"], ["to be or not to", "be", ""]),
        ('"wifi router"', ["Wi-Fi routers", "wifi router"], ["Wi-Fi 6 router", "router wifi"]),
        ('"my Wi-Fi router"', ["my wifi router", "my wi fi router", "my Wi-Fi router"], ["my fi router"]),
        ('"the e-mail"', ["the email", "the e-mail"], ["an email", "the mail"]),
        ('"to-do list"', ["a todo list", "to do list"], ["do list"]),
        ('"Acme Robotics"', ["Acme Robotics가 발표", "Acme Robotics’ arm"], ["Acme가 Robotics"]),
        ('"咖啡烘焙" -默', ["关于咖啡烘焙的"], ["咖啡的烘焙", "咖啡烘焙默认"]),
        ('"IT jobs"', ["IT JOBS", "it jobs"], ["the jobs"]),
        ("+xbox360", ["Xbox 360", "Xbox360", "xbox-360"], ["Xbox", "360 Xbox"]),
        ('"dont starve"', ["Don’t Starve"], ["do starve"]),
        ("+IT", ["IT budgets"], ["it is", "WE DID IT"]),
        ("+C# -C++", ["C# and C"], ["C", "C# and C++"]),
        ("+.NET", ["on .NET", "ASP.NET"], ["a net", "example.net"]),
        ('"the spider man film"', ["the Spiderman film"], ["a Spiderman film", "the spider film"]),
        ('"4 5"', ["4 5"], ["45"]),
        ("+.NET8", [".NET 8", ".NET8"], [".NET 7", "net 8"]),
        ("+disney", ["Disney+ shows"], ["shows"]),
        ("python -snake", ["python", "nothing", ""], ["python snakes"]),
        ('tea -"earl grey"', ["grey earl"], ["Earl Grey tea"]),
        ("tea -• +unheard", ["unheard"], ["tea"]),
    ],
)
def test_operators_select_texts(query, passes, fails):
    expected = [False] * len(fails) + [True] * len(passes) + [False] * len(fails)
    assert batch(fails + passes + fails).passing(parse_operators(query)).tolist() == expected


@pytest.mark.parametrize("texts", [[], [""]])
def test_texts_without_words(texts):
    assert batch(texts).passing(parse_operators('"the tea"')).tolist() == [False] * len(texts)


def test_every_word_in_any_order():
    texts = batch(["routers for wifi", "Wi-Fi", "wi routers fi", "烘焙 咖啡豆", "啡豆 咖啡 烘焙"])
    assert texts.having_every_word("the Wi-Fi router").tolist() == [True, False, False, False, False]
    assert texts.having_every_word("咖啡豆 烘焙").tolist() == [False, False, False, True, False]
    assert not texts.having_every_word("of the").any()


def test_any_word_is_a_whole_word():
    texts = batch(["email", "snail mail", "tea", "ดื่มกาแฟ", "การ", "咖啡的教程"])
    assert texts.having_any_word("the e-mail tea กาแฟ").tolist() == [True, False, True, True, False, False]
    assert texts.having_any_word("咖啡烘焙教程").tolist() == [False] * 5 + [True]


def test_a_phrase_of_many_compounds():
    phrase = "Wi-Fi " * 60
    assert batch([phrase + "Wi-Fi"]).occurrences(phrase) == 2


SENTENCE = st.lists(st.sampled_from(["tea", "cup", "of", "the"]), max_size=6).map(" ".join)


@given(st.lists(SENTENCE, max_size=5), SENTENCE.filter(bool), st.sampled_from([None, ANSERINI]))
def test_a_phrase_of_plain_words_is_a_substring(texts, phrase, settings):
    passes = batch(texts, settings).passing(parse_operators(f'"{phrase}"'))
    assert passes.tolist() == [f" {phrase} " in f" {text} " for text in texts]


def test_a_phrase_does_not_run_from_a_title_into_its_text(searcher_of):
    entries = [("Layoffs at Acme", "Robotics stocks fell"), ("Acme Robotics", "Hi"), ("Hi", "Acme Robotics")]
    searcher = searcher_of(*(Fetch(str(n), (Entry("1", "", *entry),)) for n, entry in enumerate(entries)))
    assert sorted(searcher.rank('"acme robotics"').ids) == ["1", "2"]
    assert searcher.rank('acme -"acme robotics"').ids == ["0"]


@pytest.mark.parametrize(("query", "text"), [("hawaii", "Hawaiʻi"), ("елка", "Ёлка")])
def test_letters_that_people_leave_untyped(query, text):
    assert batch([text]).having_every_word(query).tolist() == [True]


def test_a_phrase_does_not_run_from_one_category_into_the_next(searcher_of):
    searcher = searcher_of(
        Fetch("apart", (Entry("1", text="Dark", categories=("Green", "Tea"), authors=("Ann",)),)),
        Fetch("together", (Entry("1", text="dark\ngreen", categories=("Green tea Ann",)),)),
    )
    for phrase in '"dark green"', '"green tea"', '"tea ann"':
        assert searcher.rank(phrase).ids == ["together"]
