"""Fine bins: cut a column at round quantiles, or give each common level a bin of its own."""

import math
from collections.abc import Sequence

import numpy as np
import pandas as pd

from creditstudy.arrays import Array
from creditstudy.bins import Bins

QUANTILES = np.r_[0.01, np.arange(1, 16) / 16, 0.97, 0.99]
CLOSE_QUANTILES = np.r_[0.002, 0.005, 0.015, np.arange(1, 32) / 32, 0.985, 0.995, 0.998]
MAX_LEVELS = 50
END_ROWS = 5  # The two end bins get at least this many rows, where there are enough.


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
    if len(x) < 2:
        return Bins(special=tuple(special))
    end = min(END_ROWS - 1, len(x) // 4)
    places = np.clip(quantiles * (len(x) - 1), end, len(x) - end - 2).astype(int)
    edges: dict[int, float] = {}  # By the number of rows at or below, so that no bin is empty.
    for edge in (_edge_near(x, i) for i in places.tolist()):
        edges.setdefault(int(x.searchsorted(edge, "right")), edge)
    edges.pop(len(x), None)
    return Bins(tuple(sorted(edges.values())), tuple(special))


def _edge_near(x: Array, i: int) -> float:
    if x[i] == x[-1]:  # The largest value is common: cut just below it.
        i = max(int(x.searchsorted(x[-1])) - 1, 0)
    slack = min(len(x) // 200, i // 4, (len(x) - 1 - i) // 4)
    low, high = x[i - slack], x[i + slack]
    if not slack and (not i or x[i - 1] < low):  # One applicant's value: cut beside it.
        high = max(low, np.nextafter(x[i + 1], low))
    return roundest(low, high) if high < x[-1] else float(x[i])


def level_bins(values: pd.Series, rare: int) -> Bins:
    """A bin for each of the commonest levels, and one for all with fewer than `rare` rows."""
    levels = values.cat.categories.to_numpy()
    counts = np.bincount(values.cat.codes.to_numpy() + np.intp(1), minlength=len(levels) + 1)[1:]
    common = counts >= max(rare, 1)
    common[np.argsort(-counts, kind="stable")[MAX_LEVELS:]] = False
    groups = [(level,) for level in levels[common]]
    if pooled := tuple(levels[~common & (counts > 0)]):
        groups.append(pooled)
    return Bins(groups=tuple(groups))
