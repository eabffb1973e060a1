"""Bands of points, and the gains table: what approving each band, and all above it, would bring."""

import math
from collections.abc import Sequence

import pandas as pd

from creditstudy.common.arrays import Array
from creditstudy.common.few import with_neighbours
from creditstudy.features.bins import Bin, Bins


class Band(Bin, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """A bin, its training rows, and the weight of the good and the bad ones among them."""

    rows: int | None = None
    good: int | float | None = None
    bad: int | float | None = None
    unjudged: int | float | None = None  # The weight of applications that had no outcome.

    @property
    def whole_label(self) -> str:
        """For a band of points."""
        if self.over is None:
            return "any" if self.up_to is None else f"up to {self.up_to:.0f}"
        if self.up_to is None:
            return f"{self.over + 1:.0f} or more"
        return " to ".join(f"{end:.0f}" for end in sorted({self.over + 1, self.up_to}))

    @property
    def bad_rate(self) -> float:
        return (self.bad or 0) / ((self.good or 0) + (self.bad or 0) or math.nan)


def band_of(bands: Sequence[Bin], points: Array) -> Array:
    """The number of the band that each total of points falls in."""
    return Bins.of(bands, numeric=True).assign(pd.Series(points, dtype=float))


def gains(bands: Sequence[Band], expected: Array | None = None) -> pd.DataFrame:
    """From the best band down. `expected` is the weight of bad rows predicted in each band.

    A band of a few rows is joined to its neighbour. A first band that is `other` is the referred.
    """
    counts = pd.DataFrame([(b.rows, b.good, b.bad) for b in bands], columns=["rows", "good", "bad"])
    counts = counts.assign(place=range(len(bands)), expected=expected).query("rows > 0")
    groups = counts.groupby(-with_neighbours(counts["rows"].to_numpy(float)))
    sums = groups.sum().reset_index(drop=True)
    good, bad = sums["good"].astype(float), sums["bad"].astype(float)
    both = good + bad
    table = pd.DataFrame(
        {
            "points": [_label([bands[k] for k in places]) for _, places in groups["place"]],
            "rows": sums["rows"].astype(int),
            "bad rate": bad / both,
            "approved": both.cumsum() / both.sum(),
            "bad among approved": bad.cumsum() / both.cumsum(),
            "bads declined": 1 - bad.cumsum() / bad.cumsum().max(),
        }
    )
    if expected is not None:
        table.insert(2, "expected", sums["expected"] / both)
    return table


def _label(neighbours: Sequence[Band]) -> str:
    ranges = [band for band in neighbours if not band.other]
    if not ranges:
        return "referred"
    label = Band(over=ranges[0].over, up_to=ranges[-1].up_to).whole_label
    return f"{label}, or referred" if neighbours[0].other else label
