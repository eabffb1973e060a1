"""Rows below the header that are no data: empty ones, the header again, totals and notes."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from creditstudy.errors import StudyError, listed
from creditstudy.read.layout import Row, is_footer
from creditstudy.read.numbers import numbers_among
from creditstudy.read.spelling import name_key

FOOT = 20  # So many rows are searched for totals and notes.


def without_fillers(batch: pa.Table, header: Row) -> pa.Table:
    filler = np.ones(len(batch), bool)
    for column in batch.columns:  # Few rows are empty, so this usually stops at the first column.
        filler &= np.asarray(pc.equal(pc.utf8_trim_whitespace(column.fill_null("")), ""))
        if not filler.any():
            break
    filler[_headers(batch, header)] = True
    return batch.filter(~filler) if filler.any() else batch


def _headers(batch: pa.Table, header: Row) -> list[int]:
    """The rows that repeat the header. One that differs would put values under the wrong names."""
    names = {name.strip().lower() for name in set(header) - numbers_among(header)} - {""}
    wanted, first = pa.array(names, pa.string()), batch.columns[:3]
    hits = sum(
        np.asarray(pc.is_in(pc.utf8_lower(pc.utf8_trim_whitespace(c)), wanted)) * 1 for c in first
    )
    keys, found = [*filter(None, map(name_key, header))], []
    for i in np.flatnonzero(hits >= min(len(first), 2)).tolist():
        cells = [cell for column in batch.columns if (cell := column[i].as_py())]
        if [*filter(None, map(name_key, cells))] == keys:
            found.append(i)
        elif 2 * len(set(map(name_key, cells)) & set(keys)) > len(keys):
            raise StudyError(
                f"a second header, {listed(cells, 4)}, has other columns or another order than "
                "the first. Save each export as its own file"
            )
    return found


def footers(last: pa.Table) -> int:
    """How many of the last rows are totals or notes."""
    above = last[0][: max(len(last) - FOOT, len(last) // 2, 1)]
    named = bool(pc.any(pc.match_substring_regex(above[-1000:], r"\pL \pL")).as_py())
    found = 0
    for row in reversed(last[-FOOT:].to_pylist()):
        cells = [cell or "" for cell in row.values()]
        level = cells[0] and pc.sum(pc.equal(last[0], cells[0])).as_py() > 1  # As "Average" is.
        if level or not is_footer(cells, named):
            break
        found += 1
    return found
