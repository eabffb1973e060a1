"""A data file of any format as Arrow tables of raw cells."""

import csv
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from zipfile import BadZipFile

import pyarrow as pa

from creditstudy.common.errors import StudyError, count
from creditstudy.read.cells import joined
from creditstudy.read.formats import READABLE, unwrapped
from creditstudy.read.layout import FOOT, find_layout, footers, without_fillers
from creditstudy.read.limits import check_memory, check_size
from creditstudy.read.parquet import open_parquet
from creditstudy.read.statistical import STATISTICAL, open_statistical
from creditstudy.read.text import check_quotes, open_text
from creditstudy.read.variables import Variable
from creditstudy.read.workbook import open_workbook

# Smaller batches are joined, since each has a fixed cost. A wide table's have fewer rows.
BATCH_ROWS, BATCH_CELLS = 50_000, 10_000_000
DAMAGE = (csv.Error, pa.ArrowException, BadZipFile, EOFError, zlib.error, OSError)


class Source:
    """A data file: its column names, how it was read, and its rows in batches.

    With `every_row`, a row below the header that is even remotely like data is kept. `levels` are
    those that a model knows in each of its columns, and its words for missing values.
    """

    def __init__(
        self,
        path: Path,
        expected: Sequence[str],
        sheet: str = "",
        encoding: str = "",
        separator: str = "",
        every_row: bool = False,
        levels: Mapping[str, Sequence[str]] = {},
    ) -> None:
        if not path.is_file():
            raise StudyError(f"There is no file {path}. Check the path.")
        self.path = path
        self.footers = 0
        self.variables: list[Variable] = []  # What a SAS, SPSS or Stata file says of each column.
        lay_out = partial(find_layout, expected=expected, every_row=every_row)
        with self._explained():
            file = unwrapped(path)
            kind = file.format
            if kind == "text":
                opened = open_text(file, encoding, separator, lay_out)
            elif kind == "workbook":
                opened = open_workbook(file, sheet, lay_out)
            elif kind == "Parquet":
                opened = open_parquet(file)
            elif kind in STATISTICAL:
                all_special = not every_row  # Training has yet to choose among them.
                opened, self.variables = open_statistical(file, kind, encoding, levels, all_special)
            else:
                raise StudyError(f"its format is {kind}, which is not supported. {READABLE}")
        self.layout, self._batches, self._kind, self.sheet, self.encoding, self.separator = opened

    def batches(self) -> Iterator[pa.Table]:
        """The rows, without empty ones, repeated headers and totals, in one batch or more."""
        names = self.layout.names
        laid_out = bool(self.separator or self.sheet)  # Typed files hold nothing but the table.
        enough = min(BATCH_ROWS, BATCH_CELLS / max(len(names), 1))
        held = None
        with self._explained():
            for batch in self._batches:
                if self.separator:
                    check_quotes(batch, self.separator)
                if laid_out:
                    batch = without_fillers(batch, self.layout.header)
                held = batch if held is None else joined([held, batch])
                check_memory(held.nbytes, self.path)
                if len(held) > enough:  # The last rows wait, since they may be totals.
                    yield held[:-FOOT].rename_columns(names)
                    held = held[-FOOT:]
        if held is None:
            held = pa.table([pa.array([], pa.string()) for _ in names], names)
        self.footers = footers(held) if laid_out else 0
        yield held[: len(held) - self.footers].rename_columns(names)

    def read(self) -> pa.Table:
        check_size(0, len(self.layout.names))
        batches, rows, size = [], 0, 0
        for batch in self.batches():
            batches.append(batch)
            rows += len(batch)
            size += batch.nbytes
            check_size(rows, batch.num_columns)
            with self._explained():
                check_memory(size, self.path)
        return joined(batches)

    def description(self) -> list[str]:
        """How the file was read, in phrases."""
        header = "with a header" if self.layout.header else "with no header"
        return [self._kind, header, *self.skipped()]

    def skipped(self) -> list[str]:
        above = self.layout.start - 1 if self.layout.header else self.layout.start
        places = [(above, "above the data"), (self.footers, "of totals or notes below the data")]
        return [f"skipping {count(n, 'line')} {place}" for n, place in places if n > 0]

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (StudyError, *DAMAGE) as error:
            message = f"Cannot read {self.path.name}: {str(error).rstrip('.')}."
            raise StudyError(message, getattr(error, "setting", "")) from None
