import pytest

from feedstill import Entry, Fetch, Index, add_fetches
from feedstill.model.analyzer import ANSERINI
from feedstill.retrieval.suggestions import Speller, Spelling

TEXTS = [
    "True crime, and more crimes",
    *["Crème brûlée, come and get it"] * 3,
    "Kubernetes for gardening universities",
    "Dark Souls over wifi",
    "喝咖啡",
]


@pytest.fixture(scope="module", params=[None, ANSERINI], ids=["default", "anserini"])
def speller(request, tmp_path_factory):
    directory = tmp_path_factory.mktemp("spelling")
    entries = tuple(Entry(guid=str(n), title=str(n), text=text) for n, text in enumerate(TEXTS))
    add_fetches([Fetch("feed", entries, "Pottery")], directory, analyzer=request.param)
    return Speller(Index(directory))


@pytest.mark.parametrize(
    ("query", "suggestion"),
    [
        ("true crme", "true crime"),
        ('+"true crme" -murdr', '+"true crime" -murdr'),
        ("kuberentes", "kubernetes"),
        ("gardning univresities", "gardening universities"),
        ("darksouls", "dark souls"),
        ("wi fi", "wifi"),
        ("potery", "pottery"),
        ("zeppelin", None),
        ("2049", None),
        ("默想", None),
    ],
)
def test_an_unknown_word_is_named_with_the_nearest_spelling(speller, query, suggestion):
    spelling = speller.check(query)
    assert spelling.suggestion == suggestion
    assert all(
        f"“{word}”" in spelling.notice
        for word in query.split()
        if word not in ("true", '+"true', 'crme"', "-murdr")
    )
    assert (suggestion or "") in spelling.notice


@pytest.mark.parametrize("query", ["true crimes", "the of", "", "crime -zeppelin", "咖啡豆", "(crime)?"])
def test_known_words_get_no_notice(speller, query):
    assert speller.check(query) == Spelling(None, None)


def test_a_long_list_is_cut_short(speller):
    notice = speller.check(" ".join(f"zq{n}x" for n in range(1100))).notice
    assert notice.endswith("or “zq4x” or 1,095 more of these words.")


def test_terms_are_shown_as_words(speller):
    terms = [speller._index.analyzer.analyze(word)[0] for word in ("kubernetes", "universities", "pottery")]
    assert speller.words([*terms, "absent"]) == ["kubernetes", "universities", "pottery", "absent"]
