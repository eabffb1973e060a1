"""Parquet files, a batch at a time."""

from collections.abc import Iterator
from itertools import chain
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from creditstudy.read.cells import from_arrow
from creditstudy.read.formats import File, Opened
from creditstudy.read.layout import Layout, distinct
from creditstudy.read.limits import NUMBER_BYTES, check_memory

BATCH_ROWS, BATCH_CELLS = 65_536, 10_000_000  # A wide table's batch has fewer rows.
LEAST_BYTES = 4  # Of a cell once it is read, even an empty one.


def open_parquet(file: File) -> Opened:
    batches = _batches(file)
    first = next(batches)
    names = first.column_names
    layout = Layout(start=0, names=names, header=names, found=0)
    return Opened(layout, chain([first], batches), "Parquet")


def _batches(file: File) -> Iterator[pa.Table]:
    """Text is read as a dictionary, so that its size is known before it is written out."""
    from pyarrow.parquet import ParquetFile, read_metadata

    with file.open() as stream:
        about = read_metadata(stream)
        check_memory(about.num_rows * about.num_columns * LEAST_BYTES, file.path)
        for k in range(about.num_row_groups):
            check_memory(_unpacked_size(about.row_group(k)), file.path)
        leaves = [about.schema.column(j) for j in range(about.num_columns)]
        texts = [leaf.path for leaf in leaves if leaf.path == leaf.name and _is_text(leaf)]
        parquet = ParquetFile(stream, metadata=about, pre_buffer=False, read_dictionary=texts)
        rows = min(BATCH_ROWS, BATCH_CELLS // max(len(leaves), 1) + 1)
        empty = [parquet.schema_arrow.empty_table()]
        for batch in parquet.iter_batches(rows) if about.num_rows else empty:
            check_memory(sum(map(_written_size, batch.columns)), file.path)
            yield pa.table([*map(from_arrow, batch.columns)], distinct(batch.column_names))


def _is_text(leaf: Any) -> bool:
    return bool(leaf.physical_type == "BYTE_ARRAY" and leaf.logical_type.type in ("STRING", "NONE"))


def _unpacked_size(group: Any) -> int:
    """The bytes of a row group's pages, and of the items in its lists."""
    items = sum(group.column(j).num_values - group.num_rows for j in range(group.num_columns))
    return group.total_byte_size + items * NUMBER_BYTES


def _written_size(column: Any) -> int:
    if not isinstance(column, pa.DictionaryArray):
        return column.nbytes
    lengths = pc.binary_length(column.dictionary)
    return pc.sum(lengths.take(column.indices)).as_py() or 0
