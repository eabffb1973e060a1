"""How a text file is written: its encoding, its separator, and whether its quotes close."""

from pathlib import Path

import chardet
import pyarrow as pa
import pyarrow.compute as pc
from clevercsv import Detector

from creditstudy.errors import StudyError

SAMPLE = 8000  # Bytes. More take longer, and were no more accurate.


def encoding_of(path: Path) -> str:
    """chardet's answer for the first stretch of the file that is not plain ASCII."""
    with path.open("rb") as file:
        for block in iter(lambda: file.read(SAMPLE) + file.readline(SAMPLE), b""):
            if not block.isascii() or b"\0" in block:
                if found := chardet.detect(block)["encoding"]:
                    return found.lower()
                raise StudyError("it is not a CSV, Excel or Parquet file. Save it as one of those")
    return "utf-8"


def separator_of(lines: list[str]) -> str:
    """CleverCSV's answer. A file of one column has no separator, and any will do."""
    sample = "".join(lines)[:50_000].replace("\0", "")
    spaced = all(" " in line for line in sample.strip().splitlines()[-3:])  # Not just the names.
    dialect = Detector().detect(sample, delimiters=list(",;\t| " if spaced else ",;\t|"))
    return str(dialect.delimiter) if dialect and dialect.delimiter else ","


def check_quotes(batch: pa.Table, separator: str) -> None:
    """An unclosed quotation mark folds whole rows, separators and all, into one cell."""
    least = max(batch.num_columns - 1, 1)
    for j, column in enumerate(batch.columns, 1):
        long = column.filter(pc.greater(pc.binary_length(column), least + 1))
        breaks = pc.count_substring(pc.utf8_rtrim_whitespace(long), "\n")
        if pc.max(breaks).as_py():
            rows = pc.greater_equal(pc.count_substring(long, separator), pc.multiply(breaks, least))
            if pc.any(pc.and_(rows, pc.greater(breaks, 0))).as_py():
                raise StudyError(f"a quotation mark in column {j} is never closed. Close it")
