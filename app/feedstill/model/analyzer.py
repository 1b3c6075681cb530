"""The settings that decide how text becomes terms."""

from collections.abc import Mapping
from typing import Any, Literal

from msgspec.structs import force_setattr

from feedstill.model.settings import Settings

AnalyzerName = Literal["default", "anserini", "classic"]
Stemmer = Literal["default", "porter", "porter2", "krovetz", "none"]


class AnalyzerSettings(Settings, frozen=True):
    language: str = "en"
    stemmer: Stemmer = "default"
    """`default` is the language's own. For English that is Krovetz's, or Porter's in Anserini's analyzer."""
    fold_accents: bool = True
    letters_only: bool = False
    """Delete digits, and split words at every punctuation mark."""
    name: AnalyzerName = "default"
    """`anserini` gives Anserini's exact terms, accents and all. `classic` is the same after folding them."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.name == "anserini":
            force_setattr(self, "fold_accents", False)


ANSERINI = AnalyzerSettings(name="anserini")


def named(table: Mapping[str, Any]) -> dict[str, Any]:
    """Stored settings that name no analyzer were written when `classic` was the only one."""
    return {"name": "classic", **table}
