"""One column of the table of points: its lines, and the line that each answer falls on."""

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from creditstudy.arrays import Array
from creditstudy.bins import Bin, Bins, exact
from creditstudy.read.columns import Column


class Line(Bin, frozen=True, kw_only=True, omit_defaults=True):
    points: int | None  # None: training had no such row, so the application is referred.


class Answers(NamedTuple):
    """Each row's line in one characteristic, and whether that answer must be referred."""

    line: Array
    refer: Array


class Characteristic(Column, frozen=True, kw_only=True, omit_defaults=True, dict=True):
    """A column and its points. They are centred: the average applicant scores 0."""

    limits: tuple[float, float] | None = None  # Numbers beyond these are referred.
    lines: tuple[Line, ...]  # In the order of Bins.

    @cached_property
    def bins(self) -> Bins:
        return Bins.of(self.lines, self.numeric)

    @property
    def points(self) -> Array:
        """By bin. What the table cannot score counts as average."""
        return np.array([line.points or 0 for line in self.lines] + [0], np.int32)

    @property
    def two_valued(self) -> bool:
        """Whether only exact numbers have points, as with 0 and 1."""
        return self.numeric and self.lines[0].points is None

    @property
    def fraction(self) -> float:
        return max(1, self.limits[1] / 100) if self.limits else 1

    def answers(self, values: pd.Series, unreadable: Array | None = None) -> Answers:
        """The lines of values that have been read. A line without points refers, as do limits."""
        line = self.bins.assign(values)
        if unreadable is not None:
            line[unreadable] = self.bins.unknown
        refer = line == self.bins.unknown
        for k, each in enumerate(self.lines):
            if each.points is None:
                refer |= line == k
        if self.limits:
            x, (low, high) = values.to_numpy(), self.limits
            refer |= ((x < low) | (x > high)) & (line < self.bins.ordinary)
        return Answers(line, refer)

    def answers_in(self, cells: Any) -> Answers:
        """The lines of cells as a file holds them."""
        return self.answers(*self.read(cells, [v for line in self.lines for v in line.levels]))

    def printed(self) -> list[tuple[str, int | None]]:
        """Each answer in words, with its points. The last stands for all that is left."""
        printed = list(zip(self.bins.labels(), (line.points for line in self.lines), strict=True))
        if self.two_valued:
            return [*printed[1:], printed[0]]
        if not self.limits:
            return [*printed, ("any other level", None)]
        low, high = map(exact, self.limits)
        return [*printed, (f"below {low}, above {high}, or not a number", None)]
