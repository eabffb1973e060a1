"""Columns as the terms of a classical regression: numbers as they are, levels as indicators."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from msgspec.structs import replace

from creditstudy.arrays import Array
from creditstudy.bins import Bins, exact
from creditstudy.data.rows import Rows
from creditstudy.errors import shortened
from creditstudy.features.candidates import candidates, fine_bins
from creditstudy.features.fine import roundest
from creditstudy.features.tally import counted
from creditstudy.features.thresholds import Threshold, single_threshold
from creditstudy.read import spelling
from creditstudy.settings import Recipe


@dataclass(frozen=True)
class Term:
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
    binned, numeric = (
        fine_bins(rows, column, replace(recipe, order={})),
        rows.columns[column].numeric,
    )
    if numeric:
        binned = counted(Bins(special=binned.bins.special), rows.X[column], rows)
    common = np.flatnonzero(binned.rows >= recipe.rare_rows)
    flagged = tuple(int(k) for k in common if k and (flag_blanks or k != binned.bins.blank))
    if not numeric or not binned.count[0]:
        return Term(column, binned.bins, flagged)
    plain = binned.bins.assign(rows.X[column]) == 0
    x, weight = rows.X[column].to_numpy()[plain], rows.weight[plain]
    origin = roundest(x.min(), x.max()) if abs(x.mean()) > 1e4 * x.std() else 0.0
    return Term(column, binned.bins, flagged, float(np.average(x, weights=weight)), origin)


def simple_terms(
    rows: Rows, recipe: Recipe, features: list[str] | None, blanks: str
) -> list[Term | Threshold]:
    """Yes-or-no features: levels, and thresholds that pass their test, of the 20 strongest columns.

    Listed `features` are taken untested: by their stated threshold, or else as they are.
    """
    names = [spelling.column(name, list(rows.X.columns), "in features") for name in features or []]
    terms: list[Term | Threshold] = []
    for name in names or candidates(rows, recipe, 20):
        if not rows.columns[name].numeric or (names and name not in recipe.thresholds):
            terms.append(linear_term(rows, name, recipe, blanks == "flag"))
        elif (threshold := single_threshold(rows, name, recipe)).p_value(rows) < 0.05 or names:
            terms.append(threshold)
    return terms


def encode(terms: Iterable[Term | Threshold], X: pd.DataFrame) -> Array:
    return np.hstack([np.empty((len(X), 0)), *(term.encode(X) for term in terms)])
