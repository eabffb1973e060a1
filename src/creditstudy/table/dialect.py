"""How a text file is written: its encoding, its separator, and whether its quotes close."""

import re
from pathlib import Path

import chardet
import pyarrow as pa
import pyarrow.compute as pc

from creditstudy.errors import StudyError

ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp932", "cp949", "gb18030"]
ENCODINGS += ["big5", "cp874", *(f"cp{page}" for page in range(1250, 1257))]


def encoding_of(path: Path) -> str:
    """chardet's answer. It is shown the cells that tell: a lone £ or é fits any code page."""
    with path.open("rb") as file:
        start = block = file.read(1 << 20) + file.readline(1 << 20)
        while block and block.isascii():
            block = file.read(1 << 20) + file.readline(1 << 20)
    cells = dict.fromkeys(re.split(rb'[,;\t"\r\n]', block))
    telling = b" ".join(cell for cell in cells if re.search(rb"[\x80-\xff]{2}", cell))
    found = chardet.detect(
        start if start.count(0) > len(start) / 8 else telling,
        include_encodings=ENCODINGS,
        empty_input_encoding="cp1252" if block else "utf-8",
        compat_names=False,
    )["encoding"]
    if found is None:
        raise StudyError("it is not a CSV, Excel or Parquet file. Save it as one of those")
    return found


def separator_of(lines: list[str]) -> str:
    """The mark that most lines have. CleverCSV decides between several."""
    lines = [line.replace("\0", "") for line in lines if line.strip()]
    common = [mark for mark in ",;\t|" if sum(mark in line for line in lines) * 2 >= len(lines)]
    if len(common) < 2:
        return common[0] if common else " " if all(" " in line for line in lines[-3:]) else ","
    from clevercsv import Detector

    dialect = Detector().detect("".join(lines)[:50_000], delimiters=common)
    return str((dialect and dialect.delimiter) or common[0])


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
