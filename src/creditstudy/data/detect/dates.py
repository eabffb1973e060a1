"""Dates that are written as numbers. A name raises the suspicion, and the values settle it."""

import numpy as np

from creditstudy.common.arrays import Array
from creditstudy.read.columns import Column
from creditstudy.read.dates import PARTS, numbers_are_dates
from creditstudy.read.decimal_marks import SAMPLE
from creditstudy.read.names import alone, named, spells, suggests, titles

_, FIRST_YEAR, LAST_YEAR = PARTS["Y"]
BOOK_YEARS = 15  # The loans of one file seldom span more years.
LAST_BIRTH = 2010  # Years that end by then may be those of the applicants' births.
# Whichever day they count from, the last dates are within so many times the median. Amounts reach
# further. The narrower reach is for a name that could be either, such as balance_date.
REACH, NARROW_REACH = 2, 1.2


def are_dates(column: Column, values: Array) -> bool:
    """Whether numbers are dates. A fraction may be a time of day or, as in 2018.03, a month."""
    dated = suggests(column, "date") or any(spells(title, "period") for title in titles(column))
    amount = named(column, "amount")
    given = values[values >= 1]
    given = given[:: len(given) // SAMPLE + 1]
    if (amount and not dated) or not len(given):
        return False
    first, middle, last = np.quantile(given, [0.01, 0.5, 0.99])
    years = FIRST_YEAR <= first <= last <= LAST_YEAR
    if years and _years_of_something(column, first, last):
        return False
    dated = dated and last < middle * (NARROW_REACH if amount else REACH)
    whole = (given == np.floor(given)).all()
    return (whole or dated or years) and numbers_are_dates(np.floor(values), dated)


def _years_of_something(column: Column, first: float, last: float) -> bool:
    """Whether years are an answer, as a vehicle's is, rather than the loan's own or a birth's."""
    just_the_year = any(alone(title, "year", "account") for title in titles(column))
    if just_the_year or named(column, "applied", "booked"):
        return False
    return named(column, "thing") or (last - first > BOOK_YEARS and last > LAST_BIRTH)
