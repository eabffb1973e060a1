"""A binned column with its outcomes counted, and what the counts say."""

from dataclasses import dataclass

import numpy as np
from scipy.special import xlogy

from creditstudy.arrays import Array
from creditstudy.bins import Bins
from creditstudy.data.rows import Rows


@dataclass(frozen=True)
class Tally:
    """Each row's bin, and the weight of the good and the bad rows in each bin."""

    bins: Bins
    codes: Array
    good: Array
    bad: Array
    stated: bool = False  # The study gave the edges, so they are not to be merged.

    @property
    def count(self) -> Array:
        return self.good + self.bad

    @property
    def woe(self) -> Array:
        """Weight of evidence, log(share of goods / share of bads), with one average row added."""
        rate = self.good.sum() / self.count.sum()
        return np.log1p(self.good / rate) - np.log1p(self.bad / (1 - rate))

    @property
    def iv(self) -> Array:
        """Each bin's part of the information value."""
        return (self.good / self.good.sum() - self.bad / self.bad.sum()) * self.woe

    @property
    def evidence(self) -> float:
        """The G statistic beyond what so many bins would reach by chance."""
        return likelihood_ratio(self.good, self.bad) - (np.count_nonzero(self.count) - 1)

    def merged(self, into: Array) -> "Tally":
        bins, to = self.bins.merged(into)
        good, bad = (np.bincount(to, counts, bins.size) for counts in (self.good, self.bad))
        return Tally(bins, to.take(self.codes), good, bad)


def tally(rows: Rows, column: str, bins: Bins, stated: bool = False) -> Tally:
    codes = bins.assign(rows.X[column])
    counts = np.bincount(2 * codes.astype(np.intp) + rows.y, rows.weight, 2 * bins.size)
    return Tally(bins, codes, counts[1::2], counts[::2], stated)


def likelihood_ratio(good: Array, bad: Array) -> float:
    """The G statistic: how far the deviance falls when each bin has its own good rate."""

    def fit(good: Array, bad: Array) -> float:
        return float(np.sum(xlogy(good, good) + xlogy(bad, bad) - xlogy(good + bad, good + bad)))

    return max(2 * (fit(good, bad) - fit(good.sum(), bad.sum())), 0.0)
