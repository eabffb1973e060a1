"""Split a batch by a column: into periods if its values tell the time, and else by its values."""

import calendar
import re
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from creditstudy.card.card import Card
from creditstudy.card.characteristic import Answers
from creditstudy.common.arrays import Array
from creditstudy.common.errors import StudyError
from creditstudy.common.few import FEW, with_the_largest
from creditstudy.monitoring.counts import Counts
from creditstudy.monitoring.dates import Values, unreadable
from creditstudy.read.columns import read_levels
from creditstudy.read.dates import DateError, looks_like_dates
from creditstudy.read.names import holds
from creditstudy.read.numbers import encode
from creditstudy.read.spelling import key

MOST_SEGMENTS = 120  # Ten years of months.
UNNAMED = SMALLER, BLANK = "(smaller segments)", "(blank)"
YEAR = r"(?:199|20[0-4])\d"
# A year, or a numbered part of one: 2024, FY24, 2024-W05, 2024M11, Q1 2024.
PART_OF_YEAR = (
    rf"(?:fy ?(?=\d)|(?={YEAR}))(?P<year>\d\d|{YEAR})(?:[-/_ ]?[qwhmpst](?P<part>\d\d?))?",
    rf"[qwhmpst](?P<part>\d\d?)[-/_ ]?(?P<year>{YEAR})",
)
MONTHS = {
    name.lower(): k % 13
    for k, name in enumerate([*calendar.month_name, *calendar.month_abbr])
    if name
}


class Segments:
    """Each segment's counts. `periods` names those that follow each other in time, oldest first."""

    def __init__(self, card: Card, column: Values) -> None:
        self.column = column
        names, periods = _named(column)
        if column.too_many or names.nunique() > MOST_SEGMENTS:
            raise StudyError(
                f"“{column.name}” has more than {MOST_SEGMENTS} segments. Give --by a "
                "coarser column."
            )
        if holds(column.name, "birth") or column.name in (c.name for c in card.characteristics):
            periods = []  # It describes the applicant, as a car's year does.
        self.periods = periods
        rows = pd.Series(column.rows)
        if not periods:
            names = names.mask(rows.groupby(names).transform("sum") < FEW, SMALLER)
        self.name_of = _none_left_over(names.fillna(BLANK), rows)
        others = sorted(set(self.name_of.values()) - set(periods), key=_in_order)
        self.counts = {name: Counts(card) for name in [*periods, *others]}

    def add(
        self,
        cells: Any,
        answers: list[Answers],
        y: Array,
        weight: Array | None,
        marks: Mapping[str, Array],
    ) -> None:
        where, written = encode(self.column.written(cells))
        names = pd.Categorical([self.name_of[value] for value in written.to_pylist()])[where]
        for name, rows in pd.Series(where).groupby(names).indices.items():
            self.counts[name].add(
                [answer.take(rows) for answer in answers],
                y[rows],
                None if weight is None else weight[rows],
                {mark: marked[rows] for mark, marked in marks.items()},
            )


def _none_left_over(names: pd.Series, rows: pd.Series) -> dict[str, str]:
    """Each cell's segment. Those too small to show join the largest, if they are few together."""
    sizes = rows.groupby(names).sum()
    joined = dict(zip(sizes.index, sizes.index[with_the_largest(sizes.to_numpy())], strict=True))
    return dict(names.map(joined))


def has_periods(card: Card, column: Values) -> bool:
    """Whether a column splits the batch in time. One that cannot be read does not."""
    try:
        return not column.too_many and len(Segments(card, column).periods) > 1
    except StudyError:
        return False


def _named(column: Values) -> tuple[pd.Series, list[str]]:
    """Each distinct cell's segment, and the segments in order of time if they have one."""
    cells = list(column.rows)
    names = pd.Series(read_levels(pa.array(cells, pa.string()), {}), cells).astype("str")
    levels = list(names.dropna().unique())
    if len(levels) < 2:
        return names, []
    if periods := _parts_of_years(levels) or _months(levels):
        return names, periods
    named = holds(column.name, "date") or holds(column.name, "period")
    dates = looks_like_dates(pa.array(levels))
    if dates or named or all(re.fullmatch(rf"{YEAR}\d\d", level) for level in levels):
        try:
            return _by_calendar(column.days())
        except DateError as error:
            if dates:
                raise unreadable(error) from None
    if named and all(re.fullmatch(r"[qwmp]?\d+", key(level)) for level in levels):
        return names, sorted(levels, key=lambda level: int(key(level).lstrip("qwmp")))
    return names, []


def _by_calendar(days: pd.Series) -> tuple[pd.Series, list[str]]:
    """By month, or by quarter or year where the months are too many."""
    for length in "MQY":
        periods = days.dt.to_period(length)
        if periods.nunique() <= MOST_SEGMENTS:
            break
    names = periods.astype("str").where(days.notna())
    return names, sorted(names.dropna().unique())


def _parts_of_years(levels: list[str]) -> list[str]:
    for shape in PART_OF_YEAR:
        found = {level: re.fullmatch(shape, key(level)) for level in levels}
        times = {level: (int(m["year"]), int(m["part"] or 0)) for level, m in found.items() if m}
        if len(times) == len(levels):
            return sorted(levels, key=lambda level: times[level])
    return []


def _months(levels: list[str]) -> list[str]:
    """Months with no year start after the longest gap: November, December, January."""
    if not all(key(level) in MONTHS for level in levels):
        return []
    levels = sorted(levels, key=lambda level: MONTHS[key(level)])
    numbers = np.array([MONTHS[key(level)] for level in levels])
    first = int(((numbers - np.roll(numbers, 1)) % 12).argmax())
    return levels[first:] + levels[:first]


def _in_order(name: str) -> tuple[bool, str]:
    text = key(name)
    return name in UNNAMED, text.zfill(20) if text.isdigit() else text
