"""Single thresholds: one yes-or-no question about a numeric column, and a test of its worth."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pyarrow as pa
from scipy.special import chdtrc

from creditstudy.arrays import Array
from creditstudy.bins import Bins, exact
from creditstudy.data.rows import Rows
from creditstudy.errors import StudyError
from creditstudy.features.fine import roundest
from creditstudy.read.numbers import read_numbers
from creditstudy.settings import Recipe
from creditstudy.solvers.shapes import likelihood_ratio

COMPARE = {
    "<=": np.less_equal,
    ">=": np.greater_equal,
    "==": np.equal,
    "<": np.less,
    ">": np.greater,
}


@dataclass(frozen=True)
class Threshold:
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
            yes &= Bins(special=self.special).assign(values) == 0
        return yes[:, None].astype(float)

    def counts(self, rows: Rows) -> Array:
        """Rows by answer (no, yes) and outcome (bad, good)."""
        answer = self.encode(rows.X)[:, 0].astype(int)
        return np.bincount(2 * answer + rows.y, rows.weight, 4).reshape(2, 2)

    def p_value(self, rows: Rows) -> float:
        """The likelihood-ratio test of equal good rates on the two sides."""
        bad, good = self.counts(rows).T
        return float(chdtrc(1, likelihood_ratio(good, bad)))


def single_threshold(rows: Rows, column: str, recipe: Recipe) -> Threshold:
    """The study's threshold; else zero, where a fifth of the values are zero; else the median."""
    codes = recipe.codes(column)
    if column in recipe.thresholds:
        return replace(Threshold.parse(column, recipe.thresholds[column]), special=codes)
    x = Bins(special=codes).plain(rows.X[column].to_numpy())
    if not len(x) or (x == 0).mean() >= 0.2:
        return Threshold(column, "==", 0, "zero", codes)
    middle = float(np.quantile(x, 0.5, method="lower"))
    if np.count_nonzero(x == middle) < recipe.rare_rows:  # Not one applicant's value, but near it.
        middle = roundest(*np.quantile(x, [0.49, 0.51]))
    return Threshold(column, "<" if middle == x.max() else "<=", middle, "median", codes)
