"""Supervised binning: merge fine bins until the good rate runs one way, in clear steps."""

import numpy as np
from scipy.optimize import isotonic_regression

from creditstudy.arrays import Array
from creditstudy.features.tally import Tally, likelihood_ratio

MIN_CHI2 = 2.0  # Neighbours closer than this are not worth a parameter, by AIC.


def coarsen(fine: Tally, max_bins: int) -> Tally:
    """Merge ordinary bins. Numbers keep their order; levels are first sorted by good rate."""
    k = fine.bins.ordinary
    if fine.stated or k < 2:
        return fine
    order = np.arange(k) if fine.bins.edges else np.argsort(fine.woe[:k], kind="stable")
    good, bad = fine.good[order], fine.bad[order]

    def runs(starts: Array) -> tuple[Array, Array]:
        return np.add.reduceat(good, starts), np.add.reduceat(bad, starts)

    starts = np.arange(k)  # Where each run of merged bins begins.
    if fine.bins.edges:
        rate, count = good / (good + bad), good + bad
        ways = (isotonic_regression(rate, weights=count, increasing=up) for up in (True, False))
        starts = max((way.blocks[:-1] for way in ways), key=lambda s: likelihood_ratio(*runs(s)))
    while len(starts) > 1:
        gaps = _chi2(*runs(starts))
        if gaps.min() >= MIN_CHI2 and len(starts) <= max_bins:
            break
        starts = np.delete(starts, gaps.argmin() + 1)
    into = np.empty(k, int)
    into[order] = np.searchsorted(starts, np.arange(k), "right") - 1
    return fine.merged(into)


def _chi2(good: Array, bad: Array) -> Array:
    """Pearson's statistic for each two neighbours, with Yates's correction."""
    a, b, c, d = good[:-1], bad[:-1], good[1:], bad[1:]
    n, spread = a + b + c + d, (a + b) * (c + d) * (a + c) * (b + d)
    return n * np.maximum(np.abs(a * d - b * c) - n / 2, 0) ** 2 / np.maximum(spread, 1e-300)
