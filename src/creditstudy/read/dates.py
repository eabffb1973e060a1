"""Dates: recognised so that they never become categories, and read for an out-of-time split."""

from datetime import date
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from creditstudy.arrays import Array
from creditstudy.errors import StudyError
from creditstudy.read.spelling import MISSING_NUMBER, key

_MONTH = r"(jan|feb|m[aä]r|apr|ma[yi]|jun|jul|aug|sep|o[ck]t|nov|de[cz])[a-z]*\.?"
_TIME = r"([ t]\d\d?:\d\d(:\d\d(\.\d+)?)? ?([ap]m)? ?(z|utc|[-+]\d\d:?\d\d)?)?"
_DAY = r"\d\d?(st|nd|rd|th)?"
_SHAPES = [
    r"(19|20)\d\d[-/.]\d\d?[-/.]\d\d?",
    r"\d\d?[-/.]\d\d?[-/.](\d\d|(19|20)\d\d)",
    r"(19|20)\d\d[-/](0[1-9]|1[0-2])|(0?[1-9]|1[0-2])/(19|20)\d\d|(19|20)\d\d-?q[1-4]",
    r"(19|20)\d\d(0[1-9]|1[0-2])[0-3]\d",
    r"\d{4}年\d\d?月(\d\d?日)?",
    rf"([a-z]+, )?({_DAY}\.?[-/ ]?)?{_MONTH}[-/ ]?({_DAY},? )?\d{{2,4}}",
    rf"\d{{1,4}}[-/ ]{_MONTH}",
]
_ORDERED = {True: ["%d-%m-%Y", "%d-%m-%y"], False: ["%m-%d-%Y", "%m-%d-%y"]}
_PLAIN = ["%Y-%m-%d", "%Y%m%d", "%Y-%m", "%m-%Y"] + [
    shape.replace("%b", month)
    for shape in ["%d-%b-%Y", "%d-%b-%y", "%d%b%Y", "%b-%d-%Y", "%b-%Y"]
    for month in ("%b", "%B")
]


def looks_like_dates(cells: Any) -> bool:
    pattern = rf"^\s*({'|'.join(_SHAPES)}){_TIME}\s*$"
    matches = pc.match_substring_regex(cells.cast(pa.string()), pattern, ignore_case=True)
    return bool((pc.mean(matches).as_py() or 0) >= 0.9)


def numbers_are_dates(x: Array, named: bool) -> bool:
    """Whether whole numbers are years, months or days. A name that says so needs less proof."""
    x = x[x > 0]  # 0 or -1 may stand for no date.
    if len(x) < 10 or np.ptp(x) == 0:
        return False
    low, high = np.quantile(x, [0.01, 0.99])
    if low < 1900:
        return False

    def valid(year: Array, month: Array, day: Array | int = 1) -> bool:
        parts = (
            (year >= 1900)
            & (year <= 2100)
            & (month >= 1)
            & (month <= 12)
            & (day >= 1)
            & (day <= 31)
        )
        return bool(parts.mean() > 0.98)

    a, b, c = x // 10_000, x // 100 % 100, x % 100  # For six digits, or a year and four more.
    day, month, year = x // 1_000_000, x // 10_000 % 100, x % 10_000
    varied = len(np.unique(x[:5000])) >= 20
    written = [
        valid(x, x * 0 + 1),
        valid(x // 100, c),
        valid(a, b, c),
        valid(year, month, day),
        valid(year, day, month),
    ]
    short = (
        varied
        and high < 1e6
        and (valid(2000 + a, b, c) or valid(2000 + c, b, a) or valid(2000 + c, a, b))
    )
    # Days since 1900, as in a spreadsheet, and seconds or milliseconds since 1970: 1990 to 2040.
    clocks = [(32_874, 51_136), (6.3e8, 2.2e9), (6.3e11, 2.2e12)]
    counted = any(
        first < low and high < last and high - low < (last - first) / 3 for first, last in clocks
    )
    return (
        any(written)
        or short
        or (counted and varied and np.mean(x % 10 == 0) < 0.5)
        or (named and low > 10_000)
    )


def on_or_after(cells: Any, since: str, name: str, day_first: bool | None, form: str) -> Array:
    """Which rows are dated `since` or later. Undated rows are not."""
    try:
        first = pd.Timestamp(date.fromisoformat(since))
    except ValueError:
        raise StudyError(f"Write the hold-out's `since` as 2024-06-30, not “{since}”.") from None
    codes, written = pd.factorize(pd.Series(cells.cast(pa.string()).fill_null(""), dtype="str"))
    text = pd.Series(written).str.strip().str.lower().str.replace(_TIME + "$", "", regex=True)
    text = text.str.replace(r"[-/., 年月日]+", "-", regex=True).str.strip("-")
    dated = pd.Series([key(cell) not in MISSING_NUMBER for cell in written])
    readings = [
        _parse(text, _PLAIN + _ORDERED[order])
        for order in ([True, False] if day_first is None else [day_first])
    ]
    if form:
        try:
            readings = [_parse(pd.Series(written).str.strip(), [form])]
        except ValueError as error:
            raise StudyError(f"The hold-out's `format` is wrong: {error}.") from None
    days = max(readings, key=pd.Series.count)
    if (unread := dated & days.isna()).any():
        raise StudyError(
            f"“{written[unread.argmax()]}” in “{name}” is not a date with a clear year, month and "
            "day, in the order of the others. Give the hold-out's `format`, such as %y-%b."
        )
    for other in readings:
        if other.count() == days.count() and (differs := dated & (other != days)).any():
            raise StudyError(
                f"The date “{written[differs.argmax()]}” in “{name}” is ambiguous. "
                "Set day_first = true or false in the study."
            )
    return (days >= first).to_numpy()[codes]


def _parse(text: pd.Series, formats: list[str]) -> pd.Series:
    days = pd.Series(pd.NaT, text.index, "datetime64[us]")
    for shape in formats:
        days = days.fillna(pd.to_datetime(text[days.isna()], format=shape, errors="coerce"))
    return days
