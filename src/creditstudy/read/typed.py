"""Files whose columns have names and types: Parquet, SAS, SPSS and Stata."""

from collections.abc import Iterator, Sequence
from itertools import chain, count
from typing import Any

import pyarrow as pa

from creditstudy.errors import StudyError
from creditstudy.read.cells import as_text, from_arrow, from_series
from creditstudy.read.formats import File, Opened
from creditstudy.read.layout import Layout, distinct

STATISTICAL = {"SAS": "sas7bdat", "SAS transport": "xport", "SPSS": "sav", "Stata": "dta"}
CHUNK = 200_000  # Rows.


def open_typed(file: File, kind: str) -> Opened:
    batches = _parquet(file) if kind == "Parquet" else _statistical(file, STATISTICAL[kind])
    first = next(batches)
    names = first.column_names
    return Opened(Layout(0, names, names, 0), chain([first], batches), kind)


def _table(columns: Sequence[Any], names: Sequence[str]) -> pa.Table:
    return pa.table(columns, distinct([name.strip() for name in names]))


def _parquet(file: File) -> Iterator[pa.Table]:
    from pyarrow.parquet import ParquetFile

    with file.open() as stream:
        parquet = ParquetFile(stream, pre_buffer=False)
        empty = [] if parquet.metadata.num_rows else [parquet.schema_arrow.empty_table()]
        for batch in empty or parquet.iter_batches():
            yield _table([*map(from_arrow, batch.columns)], batch.column_names)


def _statistical(file: File, ending: str) -> Iterator[pa.Table]:
    """A value that has a label is read as its label."""
    import pyreadstat

    for offset in count(0, CHUNK):
        try:
            with file.open() as stream:
                read = getattr(pyreadstat, f"read_{ending}")
                frame, about = read(stream, row_offset=offset, row_limit=CHUNK)
        except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError) as error:
            raise StudyError(str(error)) from None
        columns = []
        for name, values in frame.items():
            if labels := about.variable_value_labels.get(name):
                texts = values.map(labels).astype(object)
                values = texts.fillna(values.map(as_text, na_action="ignore")).astype("str")
            columns.append(from_series(values))
        if len(frame) or not offset:
            yield _table(columns, list(frame))
        if len(frame) < CHUNK:
            return
