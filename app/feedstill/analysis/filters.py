"""Lucene's analyzers and filters, with one call across the Java bridge for any number of words."""

import re
import secrets
from collections.abc import Sequence
from functools import cached_property

from feedstill.java.jvm import JavaObject, bridge, java_class
from feedstill.model.analyzer import AnalyzerSettings, Stemmer
from feedstill.support.errors import FeedstillError

type _Filter = str | tuple[str, dict[str, str]]
"""The name of one of Lucene's token filters, with its arguments if it has any."""

_STEMMERS: dict[Stemmer, tuple[_Filter, ...]] = {
    "default": ("kStem",),
    "krovetz": ("kStem",),
    "porter": ("porterStem",),
    "porter2": ("snowballPorter",),
    "none": (),
}
# Folding can lengthen a term past the 255 characters at which Lucene's tokenizers cut.
_FOLDING = ("asciiFolding", "greekLowercase", "arabicNormalization", ("length", {"min": "1", "max": "255"}))
# Unspaced scripts are indexed by pairs of characters, and the Latin words among them are mostly English.
_READ_AS_ENGLISH = ("en", "ja", "ko", "th", "zh")
_MOST_KNOWN_WORDS = 100_000
"""Most words of a batch of texts were in an earlier one, and so need not go to Java again."""
_JOIN = "(Ljava/lang/CharSequence;Ljava/lang/Iterable;)Ljava/lang/String;"
_NO_PLURALS = frozenset(["aids", "blues", "goods", "lens", "mars", "news", "odds", "series", "species"])
_PLURALS = {
    re.compile(r"(.*(?:[ae]l|[eo]a))ves"): "f",
    re.compile(r"(.*(?:kni|wi))ves"): "fe",
    re.compile(r"(?!movies)(..+)ies"): "y",
    re.compile(r"(.+(?:ss|ch|sh|x))es"): "",
    re.compile(r"(..+[^aiosu])s"): "",
}


class Filters:
    """Lower case, stop list, stemmer and folding, as the settings ask. Safe to share between threads."""

    def __init__(self, settings: AnalyzerSettings) -> None:
        self._settings, self._known = settings, dict[str, str]()
        self._is_own_english = settings.name == "default" and settings.language in _READ_AS_ENGLISH

    def apply(self, words: Sequence[str]) -> list[str]:
        """Each word's terms, separated by spaces. A stopword has none."""
        if len(known := self._known) > _MOST_KNOWN_WORDS:
            known = self._known = {}
        if new := [word for word in words if word not in known]:
            known.update(zip(new, self._filter(new), strict=True))
        return list(map(known.__getitem__, words))

    def _filter(self, words: Sequence[str]) -> list[str]:
        word, term = self._separator
        text = self.run(f" {word} ".join(words))
        lines = text.replace(f" {term}", term).replace(f"{term} ", term).split(term)
        if self._is_own_english and self._settings.stemmer == "default":
            return [_singular(line) if line.endswith("s") else line for line in lines]
        return lines

    def run(self, text: str) -> str:
        with bridge("cannot analyse the text"):
            from jnius import cast

            for analyzer in self._analyzers:
                terms = java_class("io.anserini.analysis.AnalyzerUtils").analyze(analyzer, text)
                joining = cast("java.lang.Iterable", terms)
                text = java_class("java.lang.String").join(self._space, joining, signature=_JOIN)
            return text

    @cached_property
    def _space(self) -> JavaObject:
        return java_class("java.lang.String")(" ")

    @cached_property
    def _separator(self) -> tuple[str, str]:
        """A word that no text holds, and its term. A sign is quicker, but most tokenizers drop it."""
        word = "|" if self._is_own_english else "".join(secrets.choice("bdfgkmpqvz") for _ in range(14))
        return word, self.run(word)

    @cached_property
    def _analyzers(self) -> list[JavaObject]:
        """Each reads what the one before it wrote."""
        language, stemmer = self._settings.language, self._settings.stemmer
        if self._settings.name != "default":
            return [_anserini_english(stemmer) if language == "en" else _for_language(language, stemmer)]
        folding = _FOLDING if self._settings.fold_accents else ()
        if self._is_own_english:
            # The English stemmers know no accents, so they would leave "cafés" as it is.
            return [_chain("lowercase", "decimalDigit", "stop", *folding, *_STEMMERS[stemmer])]
        # Polish is looked up in a dictionary by its case, and the other stemmers and lists need the accents.
        lowercase = "turkishLowercase" if language == "tr" else "lowercase"
        return [_chain(lowercase), _for_language(language, stemmer), _chain("lowercase", *folding)]


def _singular(term: str) -> str:
    """Krovetz's stemmer spares its dictionary's words, plain plurals such as dogs and movies among them."""
    if term.isalpha() and term not in _NO_PLURALS:
        for plural, ending in _PLURALS.items():
            if found := plural.fullmatch(term):
                return found[1] + ending
    return term


def _chain(*filters: _Filter, tokenizer: str = "whitespace") -> JavaObject:
    builder = java_class("org.apache.lucene.analysis.custom.CustomAnalyzer").builder()
    builder.withTokenizer(tokenizer, _java_map({}))
    for each in filters:
        name, arguments = (each, {}) if isinstance(each, str) else each
        builder.addTokenFilter(name, _java_map(arguments))
    return builder.build()


def _java_map(values: dict[str, str]) -> JavaObject:
    result = java_class("java.util.HashMap")()
    for key, value in values.items():
        result.put(key, value)
    return result


def _anserini_english(stemmer: Stemmer) -> JavaObject:
    if stemmer == "porter2":
        return _chain("englishPossessive", "lowercase", "stop", "snowballPorter", tokenizer="standard")
    english = java_class("io.anserini.analysis.DefaultEnglishAnalyzer")
    if stemmer == "none":
        return english.newNonStemmingInstance()
    return english.newStemmingInstance("krovetz" if stemmer == "krovetz" else "porter")


def _for_language(language: str, stemmer: Stemmer) -> JavaObject:
    if language == "th":
        raise FeedstillError(
            "Anserini's analyzer for Thai needs a fuller Java runtime; use --analyzer default"
        )
    analyzers = java_class("io.anserini.analysis.AnalyzerMap")
    known = sorted({"en", *analyzers.analyzerMap.keySet().toArray()})
    if language not in known:
        raise FeedstillError(f"no analyzer for the language {language!r}; choose one of {', '.join(known)}")
    if stemmer == "none":
        return java_class("org.apache.lucene.analysis.standard.StandardAnalyzer")()
    if stemmer != "default":
        raise FeedstillError(f"the {stemmer} stemmer is for English; with {language!r} use default or none")
    return analyzers.getLanguageSpecificAnalyzer(language)
