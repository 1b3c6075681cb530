"""The choices that an experiment offers. This module is light, so that `--help` can show them."""

from typing import Annotated, Literal

from msgspec import Meta

from feedstill.model.analyzer import AnalyzerName
from feedstill.model.settings import Count, Settings

DEFAULT_MEASURES = ("MAP", "R-prec", "P@10")

Test = Literal["t", "wilcoxon", "permutation"]
Correction = Literal["holm", "bonferroni", "none"]


class Experiment(Settings, frozen=True, omit_defaults=True):
    """A comparison as data: what an experiment's TOML file holds."""

    systems: Annotated[tuple[str, ...], Meta(min_length=1)]
    """Presets, TOML systems, `anserini:NAME` and run files. The first is the baseline."""
    qrels: str
    topics: str | None = None
    index: str = "indexes/default"
    inputs: tuple[str, ...] = ()
    """Files and folders to read into the index first."""
    wiki: str | None = None
    fields: tuple[Literal["title", "description", "narrative"], ...] = ("title",)
    hits: Count = 1000
    measures: tuple[str, ...] = DEFAULT_MEASURES
    test: Test = "t"
    correction: Correction = "holm"
    alpha: Annotated[float, Meta(gt=0, lt=1)] = 0.05
    fingerprint: str | None = None
    """Of the corpus on which the experiment was first run. Another corpus gets a notice."""
    analyzer: AnalyzerName | None = None
    """For reading the inputs. By default it is the index's own."""
    ignore_identical_ids: bool = False
