"""Text files of separated cells."""

import csv
import io
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from typing import Any

import pyarrow as pa
import pyarrow.csv

from creditstudy.errors import StudyError
from creditstudy.read.cells import batched
from creditstudy.read.dialect import encoding_of, separator_of
from creditstudy.read.formats import File, Opened
from creditstudy.read.layout import HEAD, Layout, Row, is_footer

SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars", " ": "spaces"}


def open_text(
    file: File, encoding: str, separator: str, lay_out: Callable[[list[Row]], Layout]
) -> Opened:
    encoding = encoding or encoding_of(file)
    with _lines(file, encoding) as lines:
        sample = lines.readlines(2_000_000)[: 5 * HEAD]
    separator = separator or separator_of(sample[:HEAD])
    reader = _reader(sample, separator)
    head = [(row, reader.line_num) for row in islice(reader, HEAD)]
    layout = lay_out([row for row, _ in head])
    skip, width = head[layout.start - 1][1] if layout.start else 0, len(layout.names)
    padded = separator == " " or any(f'{separator} "' in line for line in sample)

    def batches() -> Iterator[pa.Table]:
        """Arrow reads regular rows quickly. From the first irregular one, `csv` takes over."""
        done = 0
        try:
            if not padded:
                for batch in _regular(file, encoding, separator, skip, width):
                    done += len(batch)
                    yield batch
                return
        except (pa.ArrowInvalid, UnicodeError):
            pass
        with _lines(file, encoding) as lines:
            reader = _reader(islice(lines, skip, None), separator)
            rows = islice(filter(None, reader), done, None)
            fitted = (_fitted(row, width, skip + reader.line_num, separator) for row in rows)
            yield from batched(fitted, width)

    description = f"{encoding} text separated by {SEPARATORS.get(separator, separator)}"
    return Opened(layout, batches(), description, "", encoding, separator)


@contextmanager
def _lines(file: File, encoding: str) -> Iterator[Any]:
    try:
        with file.open() as stream:
            yield io.TextIOWrapper(stream, encoding, newline="")
    except (UnicodeError, LookupError) as error:
        raise StudyError(
            f"it is not {encoding} text ({error}). Save it as CSV UTF-8, or name its encoding "
            "with `encoding`"
        ) from None


def _reader(lines: Iterable[str], separator: str) -> Any:
    if separator == " ":
        lines = (line.strip() + "\n" for line in lines)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def _regular(
    file: File, encoding: str, separator: str, skip: int, width: int
) -> Iterator[pa.Table]:
    names, packing = [str(j) for j in range(width)], "gzip" if file.gzipped else None
    for batch in pyarrow.csv.open_csv(
        file.open() if file.member else pa.input_stream(file.path, packing),
        pyarrow.csv.ReadOptions(
            column_names=names, skip_rows=skip, encoding=encoding, block_size=4 << 20
        ),
        pyarrow.csv.ParseOptions(delimiter=separator, newlines_in_values=True),
        pyarrow.csv.ConvertOptions(
            column_types=dict.fromkeys(names, pa.string()),
            null_values=[""],
            strings_can_be_null=True,
        ),
    ):
        yield pa.table(batch)


def _fitted(row: list[str], width: int, line: int, separator: str) -> Row:
    if len(row) == width:
        return row
    fitted = (row + [""] * width)[:width]
    if "".join(row[width:]).strip() or (1 < len(row) < width and not is_footer(fitted)):
        raise StudyError(
            f"line {line:,} has {len(row)} cells where the table has {width}. "
            f"Look there for a missing or stray “{separator}” or quotation mark"
        )
    return fitted
