"""How a text file is written: its encoding, its separator, and whether its quotes close."""

import re

import chardet
import pyarrow as pa
import pyarrow.compute as pc

from creditstudy.errors import StudyError
from creditstudy.read.formats import READABLE, File

SAMPLE = 8000  # Bytes. More take longer, and were no more accurate.
NOT_PLAIN = "\ufffd\ufeff\0"  # An undecodable byte, a byte order mark, or half of UTF-16.


def encoding_of(file: File) -> str:
    """chardet's answer for the first stretch of the file that is not plain UTF-8."""
    with file.open() as stream:
        for block in iter(lambda: stream.read(SAMPLE) + stream.readline(), b""):
            text = block.decode(errors="replace")
            if any(sign in text for sign in NOT_PLAIN):
                if found := chardet.detect(block[: 2 * SAMPLE])["encoding"]:
                    return found.lower()
                raise StudyError(f"its format is unknown. {READABLE}")
    return "utf-8"


def separator_of(lines: list[str]) -> str:
    """CleverCSV's answer. A file of one column has no separator, and any will do."""
    from clevercsv import Detector  # Slow to import, and only text files need it.

    sample = "".join(lines)[:50_000].replace("\0", "")
    spaced = all(" " in line for line in sample.strip().splitlines()[-3:])  # Not just the names.
    dialect = Detector().detect(sample, delimiters=list(",;\t| " if spaced else ",;\t|"))
    return str(dialect.delimiter) if dialect and dialect.delimiter else ","


def check_quotes(batch: pa.Table, separator: str) -> None:
    """An unclosed quotation mark folds whole rows into one cell. An address is no such row."""
    width, piece = batch.num_columns, f"[^{re.escape(separator)}\\n]*"
    cell = piece + re.escape(separator)
    for j, column in enumerate(batch.columns):
        long = column.filter(pc.greater(pc.binary_length(column), width))
        if not pc.any(pc.match_substring(long, "\n")).as_py():
            continue
        # The rest of this row, and the next row as far as this column.
        shape = f"^{cell * (width - 1 - j)}{piece}\\n\\s*{cell * j}{piece}"
        for text in long.filter(pc.match_substring_regex(long, shape))[:100].to_pylist():
            first, second, *_ = (*re.split(r"\s*\n\s*", text), "")
            row = [*second.split(separator)[:j], *first.split(separator)]
            if second and _fits(row, batch, j):
                raise StudyError(f"a quotation mark in column {j + 1} is never closed. Close it")


def _fits(row: list[str], batch: pa.Table, skip: int) -> bool:
    """Whether most of the cells are like others in their columns."""
    alike = 0
    for j, (cell, column) in enumerate(zip(row, batch.columns, strict=False)):
        seen = {_shape(other or "") for other in column[:200].to_pylist()}
        alike += j != skip and _shape(cell) in seen
    return 2 * alike >= len(row) - 1


def _shape(cell: str) -> str:
    return re.sub(r"\d+", "0", cell.strip())
