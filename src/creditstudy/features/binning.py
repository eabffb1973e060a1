"""Count the outcomes in each column's fine bins, and merge those into a few monotone ones."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from creditstudy.common.arrays import Array
from creditstudy.common.few import are_few, with_neighbours
from creditstudy.data.rows import Rows
from creditstudy.features.bins import Bins
from creditstudy.features.edges import QUANTILES, level_bins, quantile_bins
from creditstudy.solvers.shapes import cut, likelihood_ratio, straight
from creditstudy.study.settings import Recipe

MAX_COLUMNS = 60  # A fit considers only so many, since its cost grows with their square.
PRICE = 4  # Of a bin, in chi-square: AIC's 2 for its rate, and as much for choosing its edge.


@dataclass(frozen=True)
class Tally:
    """The rows in each bin, and the weight of the good and the bad ones."""

    bins: Bins
    rows: Array
    good: Array
    bad: Array
    people: Array  # An applicant with several rows counts once, and in part in each one's bin.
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

    def private(self, rare: int) -> Array:
        """Which bins hold so few applicants that their outcomes would be a person's."""
        return are_few(self.people, rare)

    def widened(self, rare: int) -> "Tally":
        """With each ordinary bin of a few applicants joined to a neighbour."""
        k = self.bins.ordinary
        starts = np.unique(with_neighbours(self.people[:k], rare), return_index=True)[1]
        return self.merged(np.arange(k), starts) if len(starts) < k else self

    def evened(self, effect: Array, rare: int) -> Array:
        """Give a range of a few applicants and its neighbour one effect, their average."""
        k = self.bins.ordinary
        if self.bins.groups is not None or not self.private(rare)[:k].any():
            return effect
        number, weight = with_neighbours(self.people[:k], rare), self.count[:k] + 1e-9
        means = np.bincount(number, weight * effect[:k]) / np.bincount(number, weight)
        return np.r_[means[number], effect[k:]]

    def merged(self, order: Array, starts: Array) -> "Tally":
        """Put the ordinary bins in `order`, and join those from each of `starts` to the next."""
        members = np.split(order, starts[1:])
        counts = np.vstack([self.counts, self.people])
        joined = [counts[:, some].sum(axis=1) for some in members]
        rows, good, bad, people = np.column_stack([*joined, counts[:, self.bins.ordinary :]])
        ordered = len(members) if self.ordered else 0
        return Tally(self.bins.merged(members), rows, good, bad, people, ordered=ordered)


def counted(bins: Bins, values: pd.Series, rows: Rows) -> Tally:
    """Count the rows by the bins that their `values` fall in."""
    where = bins.assign(values).astype(np.intp)
    cell = 2 * where + rows.y  # Each bin has a bad and a good cell.
    seen = np.bincount(cell, minlength=2 * bins.size).astype(float)
    weight = np.bincount(cell, rows.weight, 2 * bins.size) if rows.weighted else seen
    ordered = bins.ordinary if bins.groups is None else 0
    size = seen[::2] + seen[1::2]
    people = size if rows.heads is None else np.bincount(where, rows.heads, bins.size)
    return Tally(bins, size, good=weight[1::2], bad=weight[::2], people=people, ordered=ordered)


def fine_bins(rows: Rows, column: str, recipe: Recipe, quantiles: Array = QUANTILES) -> Tally:
    """A column cut at the study's edges, or else at quantiles, or into its levels."""
    values = rows.X[column]
    if column in recipe.edges:
        bins = Bins(tuple(sorted(set(recipe.edges[column]))), recipe.codes(column))
        return replace(counted(bins, values, rows), stated=True)
    if rows.columns[column].numeric:
        bins = quantile_bins(rows.once(column).to_numpy(), recipe.codes(column), quantiles)
        return counted(bins, values, rows)
    order = recipe.order.get(column, [])
    fine = counted(level_bins(values, recipe.rare_rows, order, rows.heads), values, rows)
    return replace(fine, ordered=sum(group[0] in order for group in fine.bins.groups or ()))


def candidates(
    rows: Rows, recipe: Recipe, most: int = MAX_COLUMNS, quantiles: Array = QUANTILES
) -> dict[str, Tally]:
    """The columns that vary, in their own order. Of more than `most`, the strongest."""
    columns = {name: fine_bins(rows, name, recipe, quantiles) for name in rows.X.columns}
    varying = [name for name, fine in columns.items() if np.count_nonzero(fine.count) > 1]
    if len(varying) > most:
        varying = sorted(varying, key=lambda name: -columns[name].evidence)[:most]
    return {name: fine for name, fine in columns.items() if name in varying}


def monotone_bins(rows: Rows, recipe: Recipe) -> dict[str, Tally]:
    return {name: coarsen(fine, recipe.max_bins) for name, fine in candidates(rows, recipe).items()}


def coarsen(fine: Tally, max_bins: int) -> Tally:
    """Merge ordinary bins. Numbers keep their order; levels are first sorted by good rate."""
    k = fine.bins.ordinary
    if fine.stated or k < 2:
        return fine
    order = np.arange(k) if fine.ordered == k else np.argsort(fine.woe[:k], kind="stable")
    good, count = fine.good[order], fine.count[order]
    rates = straight(good, count - good).nearest(good / count, count)
    overall = good.sum() / count.sum()
    price = PRICE * overall * (1 - overall)
    return fine.merged(order, cut(rates, count, rows=count, least=0, most=max_bins, price=price))
