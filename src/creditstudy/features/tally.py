"""The outcomes in each bin of a column, and what the counts say."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from creditstudy.arrays import Array
from creditstudy.bins import Bins
from creditstudy.data.rows import Rows
from creditstudy.solvers.shapes import likelihood_ratio


@dataclass(frozen=True)
class Tally:
    """The rows in each bin, and the weight of the good and the bad ones."""

    bins: Bins
    rows: Array
    good: Array
    bad: Array
    ordered: int = 0  # How many of the first bins have an order.
    stated: bool = False  # The study gave the edges, so they are not to be merged.

    @property
    def count(self) -> Array:
        return self.good + self.bad

    @property
    def counts(self) -> Array:
        """Rows, good and bad, one above the other."""
        return np.array([self.rows, self.good, self.bad])

    @property
    def woe(self) -> Array:
        """Weight of evidence, log(share of goods / share of bads), with one average row added."""
        rate = self.good.sum() / self.count.sum()
        return np.log1p(self.good / rate) - np.log1p(self.bad / (1 - rate))

    @property
    def evidence(self) -> float:
        """The G statistic beyond what so many bins would reach by chance."""
        return likelihood_ratio(self.good, self.bad) - (np.count_nonzero(self.count) - 1)

    def merged(self, members: Sequence[Array]) -> "Tally":
        """One ordinary bin for each list of members."""
        counts = self.counts
        joined = [counts[:, some].sum(axis=1) for some in members]
        rows, good, bad = np.column_stack([*joined, counts[:, self.bins.ordinary :]])
        return Tally(
            self.bins.merged(members), rows, good, bad, len(members) if self.ordered else 0
        )


def counted(bins: Bins, values: pd.Series, rows: Rows) -> Tally:
    """Count the rows by the bins that their `values` fall in."""
    cell = 2 * bins.assign(values).astype(np.intp) + rows.y
    seen = np.bincount(cell, minlength=2 * bins.size).astype(float)
    bad, good = (
        (np.bincount(cell, rows.weight, 2 * bins.size) if rows.weighted else seen).reshape(-1, 2).T
    )
    return Tally(
        bins, seen[::2] + seen[1::2], good, bad, bins.ordinary if bins.groups is None else 0
    )
