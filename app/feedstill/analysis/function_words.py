"""The terms that cannot say what a text is about."""

from functools import cache
from importlib.resources import files

from feedstill.analysis.analyzer import Analyzer


@cache
def function_words(analyzer: Analyzer) -> list[str]:
    """Lucene stops only 33 English words. Its other languages' lists are full enough."""
    if analyzer.settings.language != "en":
        return []
    text = files(__package__).joinpath("function_words.txt").read_text(encoding="utf-8")
    return analyzer.tokenize([text, text.replace("'", "’"), text.replace("n't", "nt")]).terms
