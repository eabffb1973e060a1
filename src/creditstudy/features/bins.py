"""Fine bins: cut a column at round quantiles, or give each common level a bin of its own."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd

from creditstudy.arrays import Array

QUANTILES = np.r_[0.01, np.arange(1, 16) / 16, 0.97, 0.99]
CLOSE_QUANTILES = np.r_[0.002, 0.005, 0.015, np.arange(1, 32) / 32, 0.985, 0.995, 0.998]
MAX_LEVELS = 50


def exact(number: float) -> str:
    """The shortest text that reads back as this very number."""
    return repr(float(number) + 0.0).removesuffix(".0")


@dataclass(frozen=True)
class Bins:
    """The bins of one column, in order: ordinary ones, special codes, blank, unknown.

    A numeric bin holds edges[k - 1] < x <= edges[k]; a categorical one, a group of levels.
    """

    edges: tuple[float, ...] = ()
    special: tuple[float, ...] = ()
    groups: tuple[tuple[str, ...], ...] | None = None

    @property
    def ordinary(self) -> int:
        return len(self.edges) + 1 if self.groups is None else len(self.groups)

    @property
    def blank(self) -> int:
        return self.ordinary + len(self.special)

    @property
    def unknown(self) -> int:
        return self.blank + 1

    @property
    def size(self) -> int:
        return self.blank + 2

    def assign(self, values: pd.Series) -> Array:
        """Each value's bin number."""
        if self.groups is not None:
            where = {level: k for k, group in enumerate(self.groups) for level in group}
            table = [where.get(level, self.unknown) for level in values.cat.categories]
            return np.array([*table, self.blank], np.uint8)[values.cat.codes.to_numpy()]
        x, codes = values.to_numpy(), np.zeros(len(values), np.uint8)
        for i in range(0, len(x), 65536):  # In cache, this beats a binary search several times.
            part, out = x[i : i + 65536], codes[i : i + 65536]
            for edge in self.edges:
                out += (part > edge).view(np.uint8)
            out += np.isnan(part).view(np.uint8) * np.uint8(self.blank)
        for k, code in enumerate(self.special):
            codes[x == code] = self.ordinary + k
        return codes

    def labels(self) -> list[str]:
        """A description of every bin up to the blank one."""
        edges = [exact(edge) for edge in self.edges]
        if self.groups is not None:
            names = ["; ".join(group) for group in self.groups]
        elif edges:
            inner = [f"over {low}, up to {high}" for low, high in pairwise(edges)]
            names = [f"up to {edges[0]}", *inner, f"over {edges[-1]}"]
        else:
            names = ["any other number" if self.special else "any number"]
        return [*names, *(f"exactly {exact(code)}" for code in self.special), "(blank)"]

    def merged(self, into: Array) -> tuple["Bins", Array]:
        """Send ordinary bin k to into[k]. Returns the new bins and the map for every bin."""
        if self.groups is None:
            edges = tuple(e for e, jump in zip(self.edges, np.diff(into), strict=True) if jump)
            bins = Bins(edges, self.special)
        else:
            members = (np.flatnonzero(into == k) for k in np.unique(into))
            bins = Bins(groups=tuple(sum((self.groups[i] for i in m), ()) for m in members))
        return bins, np.r_[into, bins.ordinary : bins.size].astype(np.uint8)


@dataclass
class Tally:
    """A binned column: each row's bin, and the good and bad rows in each bin."""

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

    def merged(self, into: Array) -> "Tally":
        bins, to = self.bins.merged(into)
        good, bad = (np.bincount(to, counts, bins.size) for counts in (self.good, self.bad))
        return Tally(bins, to[self.codes], good, bad)


def tally(bins: Bins, values: pd.Series, y: Array, stated: bool = False) -> Tally:
    codes = bins.assign(values)
    counts = np.bincount(2 * codes.astype(np.intp) + y, minlength=2 * bins.size)
    return Tally(bins, codes, counts[1::2].astype(float), counts[::2].astype(float), stated)


def roundest(low: float, high: float) -> float:
    """The number with the fewest digits in [low, high]."""
    if low <= 0 <= high:
        return 0.0
    middle = float(low / 2 + high / 2)
    first = -math.ceil(math.log10(abs(middle)))
    rounded = (round(middle, digits) for digits in range(max(first, -307), first + 18))
    return next((number for number in rounded if low <= number <= high), float(low))


def quantile_bins(
    values: Array, special: Sequence[float] = (), quantiles: Array = QUANTILES
) -> Bins:
    """Cut near each quantile, at the roundest number that shifts under 0.5% of the rows."""
    x = np.sort(values[~np.isin(values, special)] if special else values)
    x = x[: np.searchsorted(x, np.inf)]  # Blanks sort last.
    edges: dict[int, float] = {}  # By the number of rows at or below, so that no bin is empty.
    end = min(4, len(x) // 4)  # The end bins get at least five rows, where there are enough.
    for i in (
        np.clip(quantiles * (len(x) - 1), end, len(x) - end - 2).astype(int) if len(x) > 1 else ()
    ):
        if x[i] == x[-1]:  # The largest value is common: cut just below it.
            i = max(np.searchsorted(x, x[-1]) - 1, 0)
        slack = min(len(x) // 200, i // 4, (len(x) - 1 - i) // 4)
        low, high = x[i - slack], x[i + slack]
        if not slack and (not i or x[i - 1] < low):  # One applicant's value: cut beside it.
            high = max(low, np.nextafter(x[min(i + 1, len(x) - 1)], low))
        edge = roundest(low, high) if high < x[-1] else float(x[i])
        edges.setdefault(int(np.searchsorted(x, edge, "right")), edge)
    edges.pop(len(x), None)
    return Bins(tuple(sorted(edges.values())), tuple(special))


def level_bins(values: pd.Series, rare: int) -> Bins:
    """A bin for each of the commonest levels, and one for all with fewer than `rare` rows."""
    levels = values.cat.categories.to_numpy()
    counts = np.bincount(values.cat.codes.to_numpy() + np.intp(1), minlength=len(levels) + 1)[1:]
    common = counts >= max(rare, 1)
    common[np.argsort(-counts, kind="stable")[MAX_LEVELS:]] = False
    pooled = tuple(levels[~common & (counts > 0)])
    return Bins(groups=tuple((level,) for level in levels[common]) + (pooled,) * bool(pooled))
