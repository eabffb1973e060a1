"""Columns as the terms of a classical regression: numbers, indicators and single thresholds."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from operator import eq, ge, gt, le, lt

import numpy as np
import pandas as pd
import pyarrow as pa
from msgspec import structs
from scipy.special import chdtrc

from creditstudy.common.arrays import Array
from creditstudy.common.errors import StudyError, shortened
from creditstudy.common.few import are_few
from creditstudy.data.rows import Rows
from creditstudy.features.binning import candidates, counted, fine_bins
from creditstudy.features.bins import Bins
from creditstudy.features.edges import quantile_bins, roundest
from creditstudy.read import spelling
from creditstudy.read.numbers import exact, is_ordinary, ordinary, read_numbers
from creditstudy.solvers.shapes import likelihood_ratio
from creditstudy.study.settings import Recipe

COMPARE = {"<=": le, ">=": ge, "==": eq, "<": lt, ">": gt}
FAR = 1e4  # Numbers so many standard deviations from zero are measured from a nearer origin.
ZEROS = 0.2  # Where this share of the values are zero, the question is whether there is any.
SIMPLE_COLUMNS, SIGNIFICANT = 20, 0.05  # How many columns are tried, and the p-value to beat.


@dataclass(frozen=True)
class Term:
    """A column as it is: its number, if it has one, and an indicator for each flagged bin."""

    column: str
    bins: Bins
    flagged: tuple[int, ...]  # The bins with an indicator. All others count as the reference level.
    mean: float | None = None  # Stands in for a blank number or a special code.
    origin: float = 0.0  # Subtracted from numbers so large that products would lose their digits.

    @property
    def names(self) -> list[str]:
        labels = self.bins.labels()
        flags = [f"{self.column} = {shortened(labels[k], 59)}" for k in self.flagged]
        if self.mean is None:
            return flags
        return [f"{self.column} − {exact(self.origin)}" if self.origin else self.column, *flags]

    def level(self, X: pd.DataFrame) -> Array:
        """Each row's flagged bin, or 0 for the reference level."""
        codes = self.bins.assign(X[self.column])
        return np.where(np.isin(codes, self.flagged), codes, 0).astype(int)

    def encode(self, X: pd.DataFrame) -> Array:
        codes = self.bins.assign(X[self.column])
        flags = (codes[:, None] == np.array(self.flagged)).astype(float)
        if self.mean is None:
            return flags
        number = np.where(codes == 0, X[self.column].to_numpy(), self.mean) - self.origin
        return np.column_stack([number, flags])


def linear_term(rows: Rows, column: str, recipe: Recipe, flag_blanks: bool = True) -> Term:
    """The first level is the reference, and so is any bin too rare for a weight of its own."""
    values, numeric = rows.X[column], rows.columns[column].numeric
    if numeric:
        tally = counted(Bins(special=recipe.codes(column)), values, rows)
    else:
        tally = fine_bins(rows, column, structs.replace(recipe, order={}))
    common = np.flatnonzero(tally.people.round(6) >= recipe.rare_rows)
    flagged = tuple(int(k) for k in common if k and (flag_blanks or k != tally.bins.blank))
    if not numeric or not tally.count[0]:
        return Term(column, tally.bins, flagged)
    plain = tally.bins.assign(values) == 0
    x, weight = values.to_numpy()[plain], rows.weight[plain]
    unusual = plain & (values.to_numpy() != np.median(x))
    if are_few(_people(unusual, rows)[1], recipe.rare_rows):  # The number's weight would be theirs.
        return Term(column, tally.bins, flagged)
    origin = roundest(x.min(), x.max()) if abs(x.mean()) > FAR * x.std() else 0.0
    return Term(column, tally.bins, flagged, float(np.average(x, weights=weight)), origin)


def _people(some: Array, rows: Rows) -> Array:
    """The applicants outside these rows, and in them."""
    return np.bincount(some, rows.heads, 2)


@dataclass(frozen=True)
class Threshold:
    """A yes-or-no question about a number, such as income <= 3850."""

    column: str
    comparison: str
    value: float
    origin: str = "stated"
    special: tuple[float | str, ...] = ()  # The column's codes, which are no quantities.

    @classmethod
    def parse(cls, column: str, rule: str | float) -> "Threshold":
        """From "<= 3850", "== 0" and the like. A bare number means "<=" that number."""
        text = str(rule).strip()
        comparison = next((sign for sign in COMPARE if text.startswith(sign)), "")
        (value,), _ = read_numbers(pa.array([text.removeprefix(comparison)]))
        if np.isnan(value):
            raise StudyError(
                f'Write the threshold of “{column}” like "<= 3850" or "== 0", not “{rule}”.'
            )
        return cls(column, comparison or "<=", float(value))

    @property
    def rule(self) -> str:
        return f"{self.comparison} {exact(self.value)}"

    @property
    def names(self) -> list[str]:
        return [f"{self.column} {self.rule}"]

    def encode(self, X: pd.DataFrame) -> Array:
        """A column of ones where the answer is yes. A blank or a special code answers no."""
        values = X[self.column]
        yes = COMPARE[self.comparison](values.to_numpy(), self.value)
        if self.value not in self.special:  # Unless the question is about a code.
            yes &= is_ordinary(values, self.special)
        return yes[:, None].astype(float)

    def is_private(self, rows: Rows, recipe: Recipe) -> bool:
        """Whether just a few applicants give one of the two answers."""
        return bool(are_few(_people(self.encode(rows.X)[:, 0] == 1, rows), recipe.rare_rows).any())

    def p_value(self, rows: Rows) -> float:
        """The likelihood-ratio test of equal good rates on the two sides."""
        answer = self.encode(rows.X)[:, 0].astype(int)
        bad, good = np.bincount(2 * answer + rows.y, rows.weight, 4).reshape(2, 2).T
        return float(chdtrc(1, likelihood_ratio(good, bad)))


def single_threshold(rows: Rows, column: str, recipe: Recipe) -> Threshold:
    """The study's threshold; else zero, where a fifth of the values are zero; else the median.

    That is rounded as the edges of bins are, so it is no one applicant's value.
    """
    codes = recipe.codes(column)
    if column in recipe.thresholds:
        return replace(Threshold.parse(column, recipe.thresholds[column]), special=codes)
    x = ordinary(rows.X[column], codes)
    middle = quantile_bins(rows.once(column).to_numpy(), codes, np.array([0.5])).edges
    if not middle or (x == 0).mean() >= ZEROS:
        return Threshold(column, "==", 0, origin="zero", special=codes)
    return Threshold(column, "<=", middle[0], origin="median", special=codes)


def simple_terms(
    rows: Rows, recipe: Recipe, features: list[str] | None, blanks: str
) -> list[Term | Threshold]:
    """Yes-or-no features: levels, and thresholds that pass their test, of the strongest columns.

    Listed `features` are taken untested: by their stated threshold, or else as they are.
    """
    names = [spelling.column(name, list(rows.X.columns), "in features") for name in features or []]
    terms: list[Term | Threshold] = []
    for name in names or candidates(rows, recipe, most=SIMPLE_COLUMNS):
        if not rows.columns[name].numeric or (names and name not in recipe.thresholds):
            terms.append(linear_term(rows, name, recipe, flag_blanks=blanks == "flag"))
        else:
            threshold = single_threshold(rows, name, recipe)
            significant = threshold.p_value(rows) < SIGNIFICANT
            if names or (significant and not threshold.is_private(rows, recipe)):
                terms.append(threshold)
    return terms


def encode(terms: Iterable[Term | Threshold], X: pd.DataFrame) -> Array:
    return np.hstack([np.empty((len(X), 0)), *(term.encode(X) for term in terms)])
