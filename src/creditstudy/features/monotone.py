"""Supervised binning: merge fine bins until the good rate runs one way, in clear steps."""

import numpy as np
from scipy.special import xlogy

from creditstudy.arrays import Array
from creditstudy.features.bins import Tally

Run = tuple[float, float, int]  # Good rows, all rows, and the number of fine bins merged.
MIN_CHI2 = 2.0  # Neighbours closer than this are not worth a parameter, by AIC.


def likelihood_ratio(good: Array, bad: Array) -> float:
    """The G statistic: how far the deviance falls when each bin has its own good rate."""

    def fit(good: Array, bad: Array) -> float:
        return float(np.sum(xlogy(good, good) + xlogy(bad, bad) - xlogy(good + bad, good + bad)))

    return max(2 * (fit(good, bad) - fit(good.sum(), bad.sum())), 0.0)


def evidence(column: Tally) -> float:
    """The G statistic beyond what so many bins would reach by chance."""
    return likelihood_ratio(column.good, column.bad) - (np.count_nonzero(column.count) - 1)


def coarsen(fine: Tally, max_bins: int) -> Tally:
    """Merge ordinary bins. Numbers keep their order; levels are first sorted by good rate."""
    k = fine.bins.ordinary
    if fine.stated or k < 2:
        return fine
    numeric = fine.bins.groups is None
    order = np.arange(k) if numeric else np.argsort(fine.woe[:k], kind="stable")
    runs = [(g, n, 1) for g, n in zip(fine.good[order], fine.count[order], strict=True)]
    if numeric:
        runs = max(_isotonic(runs, 1), _isotonic(runs, -1), key=_strength)
    while len(runs) > 1:
        gaps = [_chi2(runs[i], runs[i + 1]) for i in range(len(runs) - 1)]
        i = gaps.index(min(gaps))
        if gaps[i] >= MIN_CHI2 and len(runs) <= max_bins:
            break
        runs[i : i + 2] = [_join(runs[i], runs[i + 1])]
    into = np.empty(k, int)
    into[order] = np.repeat(np.arange(len(runs)), [run[2] for run in runs])
    return fine.merged(into)


def _isotonic(runs: list[Run], sign: int) -> list[Run]:
    """Pool adjacent violators: merge backwards wherever the rate goes the wrong way."""
    pooled: list[Run] = []
    for run in runs:
        while pooled and sign * (run[0] * pooled[-1][1] - pooled[-1][0] * run[1]) <= 0:
            run = _join(pooled.pop(), run)
        pooled.append(run)
    return pooled


def _join(a: Run, b: Run) -> Run:
    return a[0] + b[0], a[1] + b[1], a[2] + b[2]


def _strength(runs: list[Run]) -> float:
    good, count, _ = np.array(runs).T
    return likelihood_ratio(good, count - good)


def _chi2(a: Run, b: Run) -> float:
    """Pearson's statistic for the good rates of two bins, with Yates's correction."""
    good, count, _ = _join(a, b)
    spread = a[1] * b[1] * good * (count - good)
    gap = max(abs(a[0] * b[1] - b[0] * a[1]) - count / 2, 0)
    return count * gap**2 / spread if spread else 0.0
