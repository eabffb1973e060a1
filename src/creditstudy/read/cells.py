"""Typed cells, from workbooks, Parquet and DataFrames, as the numbers or text that we read."""

from typing import Any

import pandas as pd
import pyarrow as pa

from creditstudy.errors import StudyError
from creditstudy.read.layout import distinct


def as_text(cell: object) -> str:
    """A fraction gets an exponent, so that no decimal setting misreads it."""
    if not isinstance(cell, float):
        return str(cell)
    if cell.is_integer():
        return f"{cell:.0f}"
    return repr(cell) if "e" in repr(cell) else f"{cell!r}e0"


def from_arrow(column: Any) -> Any:
    if pa.types.is_dictionary(column.type):
        column = column.cast(column.type.value_type)
    if pa.types.is_integer(column.type) or column.type in (pa.float64(), pa.large_string()):
        return column
    if pa.types.is_nested(column.type) or isinstance(column.type, pa.BaseExtensionType):
        return _one_by_one(column.to_pandas())
    text = column.cast(pa.string())  # By way of text, a 32-bit 0.1 stays 0.1.
    fraction = pa.types.is_floating(column.type) or pa.types.is_decimal(column.type)
    return text.cast(pa.float64()) if fraction else text


def from_series(series: pd.Series) -> Any:
    try:
        return from_arrow(pa.array(series, from_pandas=True))
    except (pa.ArrowException, OverflowError):  # Numbers and text mixed, intervals, and the like.
        return _one_by_one(series)


def _one_by_one(series: pd.Series) -> Any:
    blanks = series.isna().to_numpy(bool)
    return pa.array([as_text(cell) for cell in series], pa.string(), mask=blanks)


def names_of(frame: pd.DataFrame) -> list[str]:
    if not isinstance(frame, pd.DataFrame):
        raise StudyError(f"Expected a pandas DataFrame, not {type(frame).__name__}.")
    return distinct([str(name).strip() for name in frame.columns])
