"""Paired, two-sided tests over topics, and corrections for making several of them."""

import numpy as np

from feedstill.experiments.settings import Correction, Test
from feedstill.support.arrays import Floats

TEST_NAMES: dict[Test, str] = {
    "t": "paired t-test",
    "wilcoxon": "Wilcoxon signed-rank test",
    "permutation": "paired permutation test",
}
TIE = 1e-12
"""Values that differ by less differ only by rounding."""

_PERMUTATIONS = 2**15


def p_value(differences: Floats, test: Test = "t") -> float:
    """The chance of differences this large between equal systems; 1 if there is nothing to go on."""
    count = len(differences)
    if count < 2 or np.abs(differences).max() < TIE:
        return 1.0
    if test == "t":
        # As scipy.stats.ttest_rel, which takes a second to import.
        from scipy.special import stdtr

        error = differences.std(ddof=1) / np.sqrt(count)
        return float(2 * stdtr(count - 1, -abs(differences.mean()) / error)) if error else 0.0

    from scipy import stats

    if test == "wilcoxon":
        return float(stats.wilcoxon(_with_exact_ties(differences)).pvalue)
    result = stats.permutation_test(
        (differences,), np.mean, permutation_type="samples", n_resamples=_PERMUTATIONS, batch=1024, rng=0
    )
    return float(result.pvalue)


def _with_exact_ties(differences: Floats) -> Floats:
    """0.3 - 0.2 and 0.2 - 0.1 must share a rank, and 0.1 + 0.2 - 0.3 is no difference."""
    sizes = np.append(0, np.sort(np.abs(differences)))
    distinct = sizes[np.diff(sizes, prepend=-1) > TIE]
    nearest = distinct[np.searchsorted(distinct, np.abs(differences), "right") - 1]
    return np.where(differences < 0, -nearest, nearest)


def corrected(p_values: Floats, correction: Correction = "holm") -> Floats:
    """The p-values of one family of tests, raised so that the chance of any false finding stays at alpha."""
    count = len(p_values)
    if correction != "holm":
        return np.minimum(p_values * (count if correction == "bonferroni" else 1), 1.0)
    order = np.argsort(p_values, kind="stable")
    result = np.empty(count)
    result[order] = np.maximum.accumulate(p_values[order] * np.arange(count, 0, -1))
    return np.minimum(result, 1.0)
