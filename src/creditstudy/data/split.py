"""Which rows are held out, and which are set aside."""

import numpy as np
import pandas as pd
import pyarrow as pa

from creditstudy.arrays import Array
from creditstudy.errors import StudyError
from creditstudy.read.dates import on_or_after
from creditstudy.settings import Study


def numbered(rows: list[int], n: int, setting: str) -> Array:
    """A mask from 1-based row numbers."""
    if max(rows, default=0) > n:
        raise StudyError(f"`{setting}` lists row {max(rows):,}, but the table has {n:,} rows.")
    mask = np.zeros(n, bool)
    mask[np.array(rows, int) - 1] = True
    return mask


def held_out(table: pa.Table, first_file: int, study: Study) -> Array:
    """The hold-out. The rows of a second file come after the first file's."""
    holdout, position = study.holdout, np.arange(len(table))
    if holdout.date:
        return on_or_after(
            table[holdout.date], holdout.since, holdout.date, study.day_first, holdout.format
        )
    return numbered(holdout.rows, len(table), "rows") | (position >= first_file - holdout.last)


def usable_rows(
    X: pd.DataFrame, y: Array, applicant: Array, held: Array, study: Study
) -> tuple[Array, dict[str, int]]:
    """Which rows are used, and how many are set aside for each reason."""
    used, counts = np.ones(len(y), bool), {}

    def set_aside(mask: Array, reason: str) -> None:
        if count := int((used & mask).sum()):
            counts[reason] = count
            used[mask] = False

    set_aside(numbered(study.skip_rows, len(y), "skip_rows"), "skipped by the study")
    set_aside(y < 0, "outcome blank or indeterminate")
    if study.missing == "complete":
        blank = X.dropna(axis=1, how="all").isna().any(axis=1).to_numpy()
        set_aside(blank, "a blank cell (complete cases only)")
    met = np.isin(applicant, applicant[used & held])
    set_aside(met & ~held, "same applicant as a hold-out row")
    return used, counts
