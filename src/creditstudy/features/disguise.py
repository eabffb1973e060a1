"""Count outcomes for showing, so that no table of a column gives away those of a few applicants."""

from dataclasses import replace

import numpy as np
import pandas as pd

from creditstudy.common.arrays import Array
from creditstudy.common.few import are_few, with_neighbours
from creditstudy.data.rows import Rows
from creditstudy.features.binning import Tally, counted
from creditstudy.features.bins import Bins
from creditstudy.features.edges import level_bins
from creditstudy.study.settings import Recipe


def disguised(rows: Rows, recipe: Recipe) -> Rows:
    """The rows as charts and tables count them. No model learns from these."""
    X = pd.DataFrame({name: _disguised(rows, name, recipe) for name in rows.X}, copy=False)
    return replace(rows, X=X)


def _disguised(rows: Rows, name: str, recipe: Recipe) -> pd.Series:
    """A column with its usual answer in place of a blank, a code or rare levels that a few gave.

    That is the median or the commonest level. It is the same in every table of the column, so no
    table can be subtracted from another to find them.
    """
    values, numeric = rows.X[name], rows.columns[name].numeric
    if numeric:
        bins = Bins(special=recipe.codes(name))
    else:
        bins = level_bins(values, recipe.rare_rows, heads=rows.heads)
    where = bins.assign(values)
    people = np.bincount(where, rows.heads)
    if not (few := are_few(people, recipe.rare_rows)).any():
        return values
    most = values[where == people.argmax()]
    usual = np.quantile(most, 0.5, method="lower") if numeric else most.iloc[0]
    return values.mask(few[where], usual)


def shown_counts(tally: Tally, rows: Rows, name: str, recipe: Recipe) -> Array:
    """The rows, good and bad of a characteristic's bins. A few applicants' outcomes are NaN.

    The bin that they are counted with keeps its own rows, and has the bad rate of them all.
    """
    private = tally.private(recipe.rare_rows)
    if not (private.any() or tally.stated):  # A stated group may hold rare levels.
        return tally.counts
    seen = counted(tally.bins, _disguised(rows, name, recipe), rows)
    number, k = np.arange(tally.bins.size), tally.bins.ordinary
    number[:k] = with_neighbours(seen.people[:k], recipe.rare_rows)
    size, good, bad = (np.bincount(number, each)[number] for each in seen.counts)
    good, bad = np.array([good, bad]) * (tally.rows / np.maximum(size, 1))
    if not rows.weighted:
        bad = bad.round()
        good = tally.rows - bad
    return np.vstack([tally.rows, np.where(private, np.nan, [good, bad])])
