"""The columns a model may use, each in fine bins."""

import numpy as np

from creditstudy.arrays import Array
from creditstudy.features.bins import QUANTILES, Bins, Tally, level_bins, quantile_bins, tally
from creditstudy.features.monotone import coarsen, evidence
from creditstudy.table.rows import Rows

MAX_COLUMNS = 60


def fine_bins(rows: Rows, column: str, quantiles: Array = QUANTILES) -> Tally:
    study, values = rows.study, rows.X[column]
    special = tuple(dict.fromkeys(study.special.get(column, ())))
    if column in study.edges:
        return tally(Bins(tuple(sorted(set(study.edges[column]))), special), values, rows.y, True)
    if values.dtype == float:
        return tally(quantile_bins(values.to_numpy(), special, quantiles), values, rows.y)
    return tally(level_bins(values, study.rare_rows), values, rows.y)


def candidates(
    rows: Rows, most: int = MAX_COLUMNS, quantiles: Array = QUANTILES
) -> dict[str, Tally]:
    """The columns that vary, in their own order. Of more than `most`, the strongest."""
    columns = {name: fine_bins(rows, name, quantiles) for name in rows.X.columns}
    varying = [name for name, fine in columns.items() if np.count_nonzero(fine.count) > 1]
    if len(varying) > most:
        varying = sorted(varying, key=lambda name: -evidence(columns[name]))[:most]
    return {name: fine for name, fine in columns.items() if name in varying}


def monotone_bins(rows: Rows) -> dict[str, Tally]:
    return {name: coarsen(fine, rows.study.max_bins) for name, fine in candidates(rows).items()}
