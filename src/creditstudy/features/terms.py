"""Columns as the terms of a classical regression: numbers as they are, levels as indicators."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from creditstudy.arrays import Array
from creditstudy.errors import StudyError
from creditstudy.features.bins import Bins, exact, roundest, tally
from creditstudy.features.candidates import candidates, fine_bins
from creditstudy.features.thresholds import Threshold, single_threshold
from creditstudy.table import spelling
from creditstudy.table.rows import Rows


@dataclass(frozen=True)
class Term:
    column: str
    bins: Bins
    flagged: tuple[int, ...]  # The bins with an indicator. All others count as the reference level.
    mean: float | None = None  # Stands in for a blank number or a special code.
    origin: float = 0.0  # Subtracted from numbers so large that products would lose their digits.

    @property
    def names(self) -> list[str]:
        labels = [label if len(label) < 60 else label[:59] + "…" for label in self.bins.labels()]
        number = f"{self.column} − {exact(self.origin)}" if self.origin else self.column
        return [number] * (self.mean is not None) + [
            f"{self.column} = {labels[k]}" for k in self.flagged
        ]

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


def linear_term(rows: Rows, column: str, flag_blanks: bool = True) -> Term:
    """The first level is the reference, and so is any bin too rare for a weight of its own."""
    values, binned = rows.X[column], fine_bins(rows, column)
    if values.dtype == float:
        binned = tally(Bins((), binned.bins.special), values, rows.y)
    common = np.flatnonzero(binned.count >= rows.study.rare_rows)
    flagged = tuple(int(k) for k in common if k and (flag_blanks or k != binned.bins.blank))
    x = values.to_numpy()[binned.codes == 0]
    if values.dtype != float or not len(x):
        return Term(column, binned.bins, flagged)
    origin = roundest(x.min(), x.max()) if abs(x.mean()) > 1e4 * x.std() else 0.0
    return Term(column, binned.bins, flagged, float(x.mean()), origin)


def simple_terms(rows: Rows, features: list[str] | None, blanks: str) -> list[Term | Threshold]:
    """Yes-or-no features: levels, and thresholds that pass their test, of the 20 strongest columns.

    Listed `features` are taken untested: by their stated threshold, or else as they are.
    """
    if blanks not in ("flag", "reference"):
        raise StudyError(f'`blanks` is "flag" or "reference", not “{blanks}”.')
    names = [spelling.column(name, list(rows.X.columns), "in features") for name in features or []]
    terms: list[Term | Threshold] = []
    for name in names or candidates(rows, 20):
        if rows.X[name].dtype != float or (names and name not in rows.study.thresholds):
            terms.append(linear_term(rows, name, blanks == "flag"))
        elif (threshold := single_threshold(rows, name)).p_value(rows) < 0.05 or names:
            terms.append(threshold)
    return terms


def encode(terms: Iterable[Term | Threshold], X: pd.DataFrame) -> Array:
    return np.hstack([np.empty((len(X), 0)), *(term.encode(X) for term in terms)])
