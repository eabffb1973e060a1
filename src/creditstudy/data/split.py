"""Which rows are held out, and which rows are one applicant and so must stay together."""

import numpy as np
import pandas as pd
import pyarrow as pa
from scipy import sparse

from creditstudy.arrays import Array
from creditstudy.errors import StudyError
from creditstudy.read.dates import on_or_after
from creditstudy.read.numbers import encode
from creditstudy.read.spelling import MISSING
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
        return on_or_after(table[holdout.date], holdout.since, holdout.date, study.day_first)
    return numbered(holdout.rows, len(table), "rows") | (position >= first_file - holdout.last)


def duplicates(frame: pd.DataFrame) -> tuple[Array, int]:
    """Links from each copied row to its first copy, and how many rows repeat an earlier one.

    Rows are copies if they agree in every column where chance would hardly make them:
    with three yes-or-no columns, equal rows are different people.
    """
    n = len(frame)
    codes = (
        pd.factorize(pd.util.hash_pandas_object(frame, index=False))[0]
        if frame.shape[1]
        else np.arange(n)
    )
    first = np.unique(codes, return_index=True)[1][codes]
    copies = np.flatnonzero(first != np.arange(n))
    chance = np.full(len(copies), float(n))
    for name in frame if len(copies) else ():
        values = pd.factorize(frame[name], use_na_sentinel=False)[0]
        chance *= np.bincount(values)[values[copies]] / n
    certain = copies[chance < 0.01]
    return np.array([certain, first[certain]]), len(copies)


def applicants(identifiers: pa.Table, copies: Array, n: int) -> Array:
    """Number the applicants: rows that share an identifier or are copies get the same number."""
    links = [copies]
    for cells in identifiers.columns:
        where, written = encode(cells)
        text = pd.Series(written.cast(pa.string()), dtype="str").str.strip().str.lower()
        codes = np.append(pd.factorize(text.mask(text.isin(MISSING)))[0], -1)[where]
        real = np.bincount(codes + 1)[codes + 1] <= max(n / 20, 25)  # Not a placeholder such as 0.
        rows = np.flatnonzero((codes >= 0) & real)
        _, where, same = np.unique(codes[rows], return_index=True, return_inverse=True)
        first = rows[where][same]
        links.append(np.array([rows, first])[:, rows != first])
    pairs = np.hstack(links)
    if not pairs.size:
        return np.arange(n)
    graph = sparse.coo_array((np.ones(pairs.shape[1]), tuple(pairs)), (n, n))
    return np.asarray(sparse.csgraph.connected_components(graph, directed=False)[1])
