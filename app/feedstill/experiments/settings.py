"""The choices that an experiment offers. This module is light, so that `--help` can show them."""

from typing import Literal

DEFAULT_MEASURES = ("MAP", "R-prec", "P@10")

Test = Literal["t", "wilcoxon", "permutation"]
Correction = Literal["holm", "bonferroni", "none"]
