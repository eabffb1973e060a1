"""The columns a model may use, each in fine bins."""

from dataclasses import replace

import numpy as np

from creditstudy.arrays import Array
from creditstudy.bins import Bins
from creditstudy.data.rows import Rows
from creditstudy.features.fine import QUANTILES, level_bins, quantile_bins
from creditstudy.features.tally import Tally, counted
from creditstudy.settings import Recipe

MAX_COLUMNS = 60


def fine_bins(rows: Rows, column: str, recipe: Recipe, quantiles: Array = QUANTILES) -> Tally:
    values = rows.X[column]
    if column in recipe.edges:
        bins = Bins(tuple(sorted(set(recipe.edges[column]))), recipe.codes(column))
        return replace(counted(bins, values, rows), stated=True)
    if rows.columns[column].numeric:
        bins = quantile_bins(values.to_numpy(), recipe.codes(column), quantiles)
        return counted(bins, values, rows)
    order = recipe.order.get(column, [])
    fine = counted(level_bins(values, recipe.rare_rows, order), values, rows)
    return replace(fine, ordered=sum(group[0] in order for group in fine.bins.groups or ()))


def candidates(
    rows: Rows, recipe: Recipe, most: int = MAX_COLUMNS, quantiles: Array = QUANTILES
) -> dict[str, Tally]:
    """The columns that vary, in their own order. Of more than `most`, the strongest."""
    columns = {name: fine_bins(rows, name, recipe, quantiles) for name in rows.X.columns}
    varying = [name for name, fine in columns.items() if np.count_nonzero(fine.count) > 1]
    if len(varying) > most:
        varying = sorted(varying, key=lambda name: -columns[name].evidence)[:most]
    return {name: fine for name, fine in columns.items() if name in varying}
