"""The columns a model may use, each in fine bins."""

import numpy as np

from creditstudy.arrays import Array
from creditstudy.bins import Bins
from creditstudy.data.rows import Rows
from creditstudy.features.fine import QUANTILES, level_bins, quantile_bins
from creditstudy.features.tally import Tally, tally
from creditstudy.settings import Recipe

MAX_COLUMNS = 60


def fine_bins(rows: Rows, column: str, recipe: Recipe, quantiles: Array = QUANTILES) -> Tally:
    special = tuple(dict.fromkeys(recipe.special.get(column, ())))
    if column in recipe.edges:
        bins = Bins(tuple(sorted(set(recipe.edges[column]))), special)
    elif rows.columns[column].numeric:
        bins = quantile_bins(rows.X[column].to_numpy(), special, quantiles)
    else:
        bins = level_bins(rows.X[column], recipe.rare_rows)
    return tally(rows, column, bins, stated=column in recipe.edges)


def candidates(
    rows: Rows, recipe: Recipe, most: int = MAX_COLUMNS, quantiles: Array = QUANTILES
) -> dict[str, Tally]:
    """The columns that vary, in their own order. Of more than `most`, the strongest."""
    columns = {name: fine_bins(rows, name, recipe, quantiles) for name in rows.X.columns}
    varying = [name for name, fine in columns.items() if np.count_nonzero(fine.count) > 1]
    if len(varying) > most:
        varying = sorted(varying, key=lambda name: -columns[name].evidence)[:most]
    return {name: fine for name, fine in columns.items() if name in varying}
