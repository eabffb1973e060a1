"""Read text, workbook and Parquet files into Arrow tables of raw cells."""

import csv
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
from python_calamine import CalamineError, CalamineWorkbook

from creditstudy.errors import StudyError, count, listed, suggestion
from creditstudy.read.cells import as_text, from_arrow
from creditstudy.read.dialect import check_quotes, encoding_of, separator_of
from creditstudy.read.layout import Layout, Row, distinct, find_layout, is_footer

MAX_ROWS, MAX_COLUMNS, MAX_CELLS = 10_000_000, 2_000, 500_000_000
HEAD, FOOT = 100, 20  # How many rows are searched for the header and for totals.


class Source:
    """A data file: its column names, how it was read, and its rows in batches."""

    def __init__(
        self,
        path: Path,
        expected: Sequence[str],
        sheet: str = "",
        encoding: str = "",
        separator: str = "",
    ) -> None:
        self.path, self.sheet, self.encoding, self.separator = path, sheet, encoding, separator
        self.footers = 0
        if not path.is_file():
            raise StudyError(f"There is no file {path}. Check the path.")
        with self._explained(), path.open("rb") as file:
            magic = file.read(4)
            if magic == b"PAR1":
                self._batches = self._open_parquet()
            elif magic in (b"PK\x03\x04", b"\xd0\xcf\x11\xe0"):
                self._batches = self._open_workbook(expected)
            else:
                self._batches = self._open_text(expected)

    def batches(self) -> Iterator[pa.Table]:
        """The rows, without empty ones, repeated headers and totals, in one batch or more."""
        held = None
        with self._explained():
            for batch in map(self._without_fillers, self._batches):
                held = batch if held is None else pa.concat_tables([held, batch])
                if len(held) > 50_000:
                    yield held[:-FOOT].rename_columns(self.layout.names)
                    held = held[-FOOT:]
        if held is None:
            held = _table([], len(self.layout.names))
        for row in reversed(held[-FOOT:].to_pylist() if self.encoding or self.sheet else []):
            cells = [cell or "" for cell in row.values()]
            level = cells[0] and pc.sum(pc.equal(held[0], cells[0])).as_py() > 1  # As "Average" is.
            if level or not is_footer(cells):
                break
            self.footers += 1
        yield held[: len(held) - self.footers].rename_columns(self.layout.names)

    def read(self) -> pa.Table:
        check_size(0, len(self.layout.names))
        batches, rows = [], 0
        for batch in self.batches():
            batches.append(batch)
            check_size(rows := rows + len(batch), batch.num_columns)
        return pa.concat_tables(batches)

    def description(self) -> list[str]:
        """How the file was read, in phrases."""
        marks = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars", " ": "spaces"}
        text = f"{self.encoding} text separated by {marks.get(self.separator, self.separator)}"
        if self.sheet:
            kind = f"sheet “{self.sheet}” of a workbook"
        else:
            kind = text if self.encoding else "Parquet"
        return [kind, "with a header" if self.layout.header else "with no header", *self.skipped()]

    def skipped(self) -> list[str]:
        above = self.layout.start - 1 if self.layout.header else self.layout.start
        places = [(above, "above the data"), (self.footers, "of totals or notes below the data")]
        return [f"skipping {count(n, 'line')} {place}" for n, place in places if n > 0]

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (UnicodeError, LookupError) as error:
            problem = f"it is not {self.encoding} text ({error}). Save it as CSV UTF-8"
            raise StudyError(f"Cannot read {self.path.name}: {problem}.") from None
        except (StudyError, csv.Error, CalamineError, pa.ArrowException) as error:
            raise StudyError(f"Cannot read {self.path.name}: {str(error).rstrip('.')}.") from None

    def _open_parquet(self) -> Iterator[pa.Table]:
        from pyarrow.parquet import ParquetFile

        file = ParquetFile(self.path)
        names = distinct([name.strip() for name in file.schema_arrow.names])
        self.layout, self.sheet, self.encoding = Layout(0, names, names, 0), "", ""
        return (pa.table([*map(from_arrow, batch.columns)], names) for batch in file.iter_batches())

    def _open_workbook(self, expected: Sequence[str]) -> Iterator[pa.Table]:
        with self.path.open("rb") as file:
            book = CalamineWorkbook.from_filelike(file)
        if self.sheet and self.sheet not in book.sheet_names:
            raise StudyError(f"no sheet “{self.sheet}”. {suggestion(self.sheet, book.sheet_names)}")
        options = []
        for name in [self.sheet] if self.sheet else book.sheet_names:
            rows = book.get_sheet_by_name(name, load_merged_cells=False).to_python()
            if rows:
                layout = find_layout([[*map(as_text, row)] for row in rows[:HEAD]], expected)
                options.append((layout, name, rows))
        if not options:
            raise StudyError("it is empty. Export the table again")
        self.layout, self.sheet, rows = max(options, key=lambda o: (o[0].found, len(o[2])))
        rivals = [name for layout, name, _ in options if layout.found == self.layout.found > 0]
        if len(rivals) > 1:
            raise StudyError(
                f"the sheets {listed(rivals)} all look like the table. Name one with `sheet`"
            )
        return self._from_rows([*map(as_text, row)] for row in rows[self.layout.start :])

    def _open_text(self, expected: Sequence[str]) -> Iterator[pa.Table]:
        self.encoding = self.encoding or encoding_of(self.path)
        with self.path.open(encoding=self.encoding, newline="") as file:
            sample = file.readlines(2_000_000)[: 5 * HEAD]
        self.separator = self.separator or separator_of(sample[:HEAD])
        reader = self._reader(sample)
        head = [(row, reader.line_num) for row in islice(reader, HEAD)]
        self.layout = find_layout([row for row, _ in head], expected)
        skip = head[self.layout.start - 1][1] if self.layout.start else 0
        padded = self.separator == " " or any(f'{self.separator} "' in line for line in sample)
        return self._text_batches(skip, fast=not padded)

    def _reader(self, lines: Iterable[str]) -> Any:
        if self.separator == " ":
            lines = (line.strip() + "\n" for line in lines)
        return csv.reader(lines, delimiter=self.separator, skipinitialspace=True)

    def _text_batches(self, skip: int, fast: bool) -> Iterator[pa.Table]:
        """Arrow reads regular rows quickly. From the first irregular one, `csv` takes over."""
        names, done = [str(j) for j in range(len(self.layout.names))], 0
        try:
            if fast:
                for batch in pyarrow.csv.open_csv(
                    self.path,
                    pyarrow.csv.ReadOptions(
                        column_names=names,
                        skip_rows=skip,
                        encoding=self.encoding,
                        block_size=4 << 20,
                    ),
                    pyarrow.csv.ParseOptions(delimiter=self.separator, newlines_in_values=True),
                    pyarrow.csv.ConvertOptions(
                        column_types=dict.fromkeys(names, pa.string()),
                        null_values=[""],
                        strings_can_be_null=True,
                    ),
                ):
                    done += len(batch)
                    yield pa.table(batch)
                return
        except pa.ArrowInvalid:
            pass
        with self.path.open(encoding=self.encoding, newline="") as file:
            reader = self._reader(islice(file, skip, None))
            rows = islice(filter(None, reader), done, None)
            yield from self._from_rows(self._fitted(row, skip + reader.line_num) for row in rows)

    def _fitted(self, row: list[str], line: int) -> Row:
        width = len(self.layout.names)
        if len(row) == width:
            return row
        fitted = (row + [""] * width)[:width]
        if "".join(row[width:]).strip() or (1 < len(row) < width and not is_footer(fitted)):
            raise StudyError(
                f"line {line:,} has {len(row)} cells where the table has {width}. "
                f"Look there for a missing or stray “{self.separator}” or quotation mark"
            )
        return fitted

    def _from_rows(self, rows: Iterator[Row]) -> Iterator[pa.Table]:
        width = len(self.layout.names)
        while chunk := list(islice(rows, 500_000 // width + 1)):
            yield _table(chunk, width)

    def _without_fillers(self, batch: pa.Table) -> pa.Table:
        if not (self.encoding or self.sheet):
            return batch
        if self.separator:
            check_quotes(batch, self.separator)
        filler = _all(batch, ["" for _ in batch.columns])
        if self.layout.header:
            filler = pc.or_(filler, _all(batch, self.layout.header))
        return batch.filter(pc.invert(filler)) if pc.any(filler).as_py() else batch


def _all(batch: pa.Table, cells: Row) -> Any:
    """Which rows hold just these cells. Few do, so this usually stops at the first column."""
    same = True
    for column, cell in zip(batch.columns, cells, strict=False):
        same = pc.and_(same, pc.equal(pc.utf8_trim_whitespace(column.fill_null("")), cell.strip()))
        if not pc.any(same).as_py():
            break
    return same


def check_size(rows: int, columns: int) -> None:
    for size, most, what in [
        (rows, MAX_ROWS, "rows"),
        (columns, MAX_COLUMNS, "columns"),
        (rows * columns, MAX_CELLS, "cells"),
    ]:
        if size > most:
            raise StudyError(
                f"The table has more than the limit of {most:,} {what}. Use a part of it."
            )


def _table(rows: Sequence[Row], width: int) -> pa.Table:
    columns = [pa.array([row[j] or None for row in rows], pa.string()) for j in range(width)]
    return pa.table(columns, [str(j) for j in range(width)])
