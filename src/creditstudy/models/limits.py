"""The numbers that a characteristic accepts. An application beyond them is referred."""

import math

import numpy as np

from creditstudy.common.arrays import Array
from creditstudy.data.detect.protected import ADULT, OLDEST
from creditstudy.features.bins import Bins
from creditstudy.features.edges import roundest
from creditstudy.read.columns import Column
from creditstudy.read.names import named
from creditstudy.study.settings import Recipe

NEAR_ZERO = 5  # Low values within a fifth of half the range from 0 are a count that is seldom 0.


def limits_of(
    column: Column, x: Array, once: Array, bins: Bins, recipe: Recipe
) -> tuple[float, float]:
    """Round numbers beyond the data, but for its few most extreme values.

    `x` holds the column's ordinary values, and `once` those of one record per applicant. The
    margin is half the range or, behind a long tail, three times that tail, and up to twice as
    much. Below data that is not negative, the limit is a tenth to a fifth of its low values.
    """
    few = min(max(recipe.rare_rows - 1, len(once) // 10_000), len(once) // 20)
    places = [few, len(once) // 10, -1 - len(once) // 10, -1 - few]
    low, lowish, highish, high = np.sort(once)[places].tolist() if len(once) else [0.0] * 4
    low, high = min([low, *bins.edges]), max([high, *bins.edges])
    if column.name in (recipe.age or []) and ADULT - 4 <= low < high < OLDEST:
        return min(ADULT - 2, math.floor(low)), OLDEST
    half = (high - low or abs(low) or 1) / 2
    below, above = max(half, 3 * (lowish - low)), max(half, 3 * (high - highish))
    floor = roundest(low - 2 * below, low - below)
    ceiling = roundest(high + above, high + 2 * above)
    if low < 0 or not len(x):
        return floor, ceiling
    if full := _full_share(column, x):
        return 0.0, min(ceiling, full) if max(x.max(), high) <= full else ceiling
    if low <= half / NEAR_ZERO and (x == 0).any():
        return 0.0, ceiling
    return max(floor, roundest(low / 10, low / 5)), ceiling


def _full_share(column: Column, x: Array) -> float:
    """What stands for 100% if the column is a share: 1 or 100. Otherwise 0."""
    if column.unit == "%":
        return 100.0
    if x.max() <= 1:
        return 1.0
    if x.max() == 100:
        return 100.0
    if "%" in column.name + column.label or named(column, "percent"):
        return 1.0 if np.median(x) <= 1 and (x % 1).any() else 100.0
    return 0.0
