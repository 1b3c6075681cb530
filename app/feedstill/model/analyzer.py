"""The settings that decide how text becomes terms."""

from typing import Literal

from feedstill.model.settings import Settings

Stemmer = Literal["default", "porter", "porter2", "krovetz", "none"]


class AnalyzerSettings(Settings, frozen=True):
    language: str = "en"
    stemmer: Stemmer = "default"
    """`default` is the language's own: Porter's for English."""
    fold_accents: bool = True
    letters_only: bool = False
    """Delete digits, and split words at every punctuation mark."""
