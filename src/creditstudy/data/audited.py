"""The groups that the audit compares: protected columns as they are, and age in bands."""

import re
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from creditstudy.common.arrays import Array
from creditstudy.data.book import Book
from creditstudy.data.detect.protected import ADULT, OLDEST, is_birth
from creditstudy.read.columns import Column
from creditstudy.read.dates import years_of
from creditstudy.read.names import named
from creditstudy.read.numbers import is_ordinary, stand_in
from creditstudy.study.settings import Study

AGE_BANDS = {24: "up to 24", 34: "25 to 34", 49: "35 to 49", 61: "50 to 61", np.inf: "62 or more"}
DAYS, MONTHS = 5000, 200  # A median age above these is in days, or in months: 14 and 17 years.


def audited(book: Book, columns: dict[str, Column], study: Study) -> pd.DataFrame:
    frame, groups = book.values, {}
    dates = (n for n, c in columns.items() if c.kind == "date" and named(c, "applied"))
    applied = study.holdout.date or next(dates, "")
    for name, column in columns.items():
        if is_birth(column, frame.get(name)):
            title = f"{name} (age in the year of {applied})" if applied else name
            groups[title] = _birth(book.cells(name), book.cells(applied) if applied else None)
        elif name in frame and name in (study.age or []):
            groups[name] = _age(frame[name], study.codes(name))
        elif name in frame and name in study.protected:
            groups[name] = frame[name]
    return pd.DataFrame(groups, frame.index)


def _in_years(x: Array) -> Array:
    """Ages in years, from years, months or days."""
    middle = np.nanmedian(np.abs(x)) if np.isfinite(x).any() else 0
    return np.abs(x) / (365.25 if middle > DAYS else 12 if middle > MONTHS else 1)


def _age_bands(years: Array) -> pd.Series:
    return pd.Series(pd.cut(np.floor(years), [0, *AGE_BANDS], labels=list(AGE_BANDS.values())))


def _age(values: pd.Series, codes: tuple[float | str, ...]) -> pd.Series:
    """Ages in bands, unless the values are bands already or too small to be years."""
    if values.dtype == "category":
        return values
    years = _in_years(np.where(is_ordinary(values, codes), values, np.nan))
    for code in codes:
        if isinstance(code, str) and (number := re.search(r"\d+", code)):  # As in "65 or older".
            years[values == stand_in(code)] = float(number[0])
    return _age_bands(years) if np.mean(years >= ADULT) > 0.25 else values


def _birth(cells: Any, applied: Any | None) -> pd.Series:
    """A year or day of birth in bands: of age, if the file says when the application was made.

    Otherwise the bands are of years of birth. The youngest was an adult, so each has a least age.
    """
    x = pd.to_numeric(pd.Series(cells.cast(pa.string()), dtype="str"), errors="coerce")
    if x.median() < OLDEST:  # Days before the application, or an age after all.
        return _age_bands(_in_years(x.to_numpy()))
    born = years_of(cells)
    if applied is not None and (then := years_of(applied)).count() > len(then) / 2:
        age = then - born
        return _age_bands(age.where(age > 0, age + 100).to_numpy())  # Born in '30 is 1930.
    if not born.count():
        return _age_bands(born.to_numpy())
    earliest = int(born.quantile(0.995)) + ADULT  # No application was made before this year.
    ages = [int(age) for age in list(AGE_BANDS)[:-1]]
    names = [f"born {earliest - ages[0]} or later"]
    names += [f"born {earliest - b} to {earliest - a - 1}" for a, b in pairwise(ages)]
    names += [f"born {earliest - ages[-1] - 1} or earlier (62 or more)"]
    return _age_bands(np.maximum(earliest - born, 1).to_numpy()).cat.rename_categories(names)
