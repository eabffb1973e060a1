"""Fine bins: cut a column at round quantiles, or give each common level a bin of its own."""

import math
from collections.abc import Sequence

import numpy as np
import pandas as pd

from creditstudy.common.arrays import Array
from creditstudy.common.few import FEW
from creditstudy.features.bins import Bins
from creditstudy.read.columns import level_rows
from creditstudy.read.numbers import ordinary

QUANTILES = np.r_[0.01, np.arange(1, 16) / 16, 0.97, 0.99]
CLOSE_QUANTILES = np.r_[0.002, 0.005, 0.015, np.arange(1, 32) / 32, 0.985, 0.995, 0.998]
MAX_LEVELS = 50  # With a bin each. Less common levels share one.
END_ROWS = 5  # The two end bins get at least this many rows, where there are enough.
NOISE = 2e-7  # The relative error of a number that has been stored in single precision.


def roundest(low: float, high: float) -> float:
    """The number with the fewest digits in [low, high]."""
    if low <= 0 <= high:
        return 0.0
    middle = float(low / 2 + high / 2)
    first = -math.ceil(math.log10(abs(middle)))
    rounded = (round(middle, digits) for digits in range(max(first, -307), first + 18))
    return next((number for number in rounded if low <= number <= high), float(low))


def is_short(number: float) -> bool:
    """Whether it is whole or has few digits: 0.3, but not 0.30000000000000004."""
    return float(number).is_integer() or float(f"{number:.6g}") == number


def quantile_bins(
    values: Array, special: tuple[float | str, ...] = (), quantiles: Array = QUANTILES
) -> Bins:
    """Cut near each quantile, at the roundest number that shifts under 0.5% of the rows."""
    x = np.sort(ordinary(values, special))
    if len(x) < 2:
        return Bins(special=special)
    end = min(END_ROWS - 1, len(x) // 4)
    whole = (x == np.floor(x)).all()
    places = np.clip(quantiles * (len(x) - 1), end, len(x) - end - 2).astype(int)
    edges: dict[int, float] = {}  # By the number of rows at or below, so that no bin is empty.
    for edge in (_edge_near(x, i) for i in places.tolist()):
        edge = float(math.floor(edge)) if whole else _clear_of_noise(x, edge)
        edges.setdefault(int(x.searchsorted(edge, "right")), edge)
    kept = (edge for below, edge in edges.items() if 0 < below < len(x))
    return Bins(tuple(sorted(kept)), special)


def _edge_near(x: Array, i: int) -> float:
    if x[i] == x[-1]:  # The largest value is common: cut just below it.
        i = max(int(x.searchsorted(x[-1])) - 1, 0)
    slack = min(len(x) // 200, i // 4, (len(x) - 1 - i) // 4)
    low, high = float(x[i - slack]), float(x[i + slack])
    if high == x[-1]:
        low = high = float(x[i])
    if low == high and x.searchsorted(low, "right") - x.searchsorted(low) < FEW:
        # The value is a few applicants' own, so cut beside it.
        beyond = x[min(int(x.searchsorted(low, "right")), len(x) - 1)]
        high = max(low, math.nextafter(beyond, low))
    return roundest(low, high)


def _clear_of_noise(x: Array, edge: float) -> float:
    """An edge with many digits, or with a value a rounding error above it, moves into a gap."""
    noise = NOISE * min(abs(edge), x[-1] - x[0])
    above = int(x.searchsorted(edge + noise, "right"))
    if above == len(x):
        return float(x[-1])
    short = edge if is_short(edge) else float(f"{edge:.6g}")  # 1 for 0.9999999.
    if x[above - 1] <= short <= edge + noise:
        return short
    margin = min(noise, (x[above] - x[above - 1]) / 4)
    return roundest(float(x[above - 1] + margin), float(x[above] - margin))


def level_bins(
    values: pd.Series, rare: int, order: Sequence[str] = (), heads: Array | None = None
) -> Bins:
    """A bin for each level in order or among the commonest, and one for the less common together.

    A level of fewer than `rare` applicants may describe one person, so no bin names it. `heads`
    is each row's share of its applicant.
    """
    levels = values.array.categories.tolist()
    counts = level_rows(values, heads).round(6)
    rows = {level: n for level, n in zip(levels, counts, strict=True) if n >= max(rare, 1)}
    ordered = [level for level in dict.fromkeys(order) if level in rows][: 2 * MAX_LEVELS]
    others = [level for level in rows if level not in ordered]
    commonest = set(sorted(others, key=lambda level: -rows[level])[:MAX_LEVELS])
    groups: list[tuple[str, ...]] = [(level,) for level in ordered]
    groups += [(level,) for level in others if level in commonest]
    if pooled := tuple(level for level in others if level not in commonest):
        groups.append(pooled)
    return Bins(groups=tuple(groups))
