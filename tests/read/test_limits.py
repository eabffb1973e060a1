"""A small file that unfolds without end is read or refused, within a limit on memory."""

import gzip
import json
import subprocess
import sys
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet
import pytest
import xlwt
from support import applications

import creditstudy
from creditstudy import StudyError
from creditstudy.read import text
from creditstudy.read.files import Source

TABLE = applications(100)[["months", "home", "age", "status"]]
ROWS = [list(TABLE), *TABLE.to_numpy().tolist()]
CSV = TABLE.to_csv(index=False).encode()
MOST_KB = 800_000
MEASURED = """
import json, resource, sys, creditstudy
try:
    said = str(len(creditstudy.load(sys.argv[1], target="status", good="Y").train))
except creditstudy.StudyError as error:
    said = str(error)
who = resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN
print(json.dumps([said, max(resource.getrusage(each).ru_maxrss for each in who)]))
"""


def xlsx(path, address, value=" "):
    book = openpyxl.Workbook()
    for row in ROWS:
        book.active.append(row)
    book.active[address] = value
    book.save(path)


def wide_sheets(path):
    book = openpyxl.Workbook()
    for sheet in [book.create_sheet() for _ in range(9)]:
        sheet["A1"] = sheet["XFD1"] = "a"
    book.save(path)


def xls(path):
    book = xlwt.Workbook()
    sheet = book.add_sheet("Loans")
    sheet.write(0, 0, "status")
    sheet.write(65_535, 255, " ")
    book.save(path)


def ods(path):
    cell = '<table:table-cell table:number-columns-repeated="50" office:value-type="float" '
    row = f'<table:table-row table:number-rows-repeated="1000000">{cell}office:value="1"/>'
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        table = f'<table:table table:name="a">{row}</table:table-row></table:table>'
        archive.writestr("content.xml", f"<office:spreadsheet>{table}</office:spreadsheet>")


def packed(path, piece, start=CSV):
    path.write_bytes(gzip.compress(start) + gzip.compress(piece * (10**7 // len(piece))) * 100)


def zipped(path, *others):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a", b" " * 60_000_000)
        for name in others:
            archive.writestr(name, "")


def parquet(path):
    long = pa.DictionaryArray.from_arrays(np.zeros(20_000, np.int32), ["a" * 100_000])
    pyarrow.parquet.write_table(pa.table({"status": long}), path, store_schema=False)


def wide_parquet(path, rows):
    zeros = pa.array(np.zeros(rows))
    pyarrow.parquet.write_table(pa.table([zeros] * 1900, ["status", *map(str, range(1899))]), path)


def stata(path):
    labels = {"status": {1: "a" * 30_000}}
    frame = pd.DataFrame({"status": np.ones(60_000, np.int8)})
    frame.to_stata(path, version=118, value_labels=labels, write_index=False)


FILES = {
    "a stray space in xlsx": (lambda path: xlsx(path, "AZ1048576"), "stray cell"),
    "in the last cell": (lambda path: xlsx(path, "XFD1048576"), "stray cell"),
    "on many sheets": (wide_sheets, "columns in all"),
    "in xls": (xls, "stray cell"),
    "repeated cells in ods": (ods, "spans more cells"),
    "a padded workbook": (lambda path: zipped(path, "[Content_Types].xml"), "unpacks to more"),
    "zip": (zipped, "unpacks to more"),
    "gzip of one line": (lambda path: packed(path, b"a", b""), "unpacks to more"),
    "gzip of empty rows": (lambda path: packed(path, b",,,\n"), "unpacks to more"),
    "a long line": (lambda path: path.write_bytes(b"a" * 30_000_000), "line is longer"),
    "a late one": (lambda path: path.write_bytes(CSV * 9 + b"a" * 30_000_000), "line is longer"),
    "many columns": (lambda path: path.write_bytes(b"a," * 400_000), "16,384 columns"),
    "one long word": (lambda path: path.write_bytes(b"a." * 25_000), "no rows"),
    "a long name": (lambda path: path.write_bytes(b"a" * 120_000 + CSV), "100"),
    "a long text in Parquet": (parquet, "MB of memory"),
    "many zeros in Parquet": (lambda path: wide_parquet(path, 250_000), "MB of memory"),
    "a long label in Stata": (stata, "MB of memory"),
}


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="memory is measured as Linux counts it")
@pytest.mark.parametrize("name", FILES)
def test_it_is_read_or_refused_in_little_memory(name, tmp_path):
    write, words = FILES[name]
    write(tmp_path / "a.data")
    command = [sys.executable, "-c", MEASURED, tmp_path / "a.data"]
    said, peak = json.loads(subprocess.check_output(command, timeout=120))
    assert words in said and peak < MOST_KB


@pytest.mark.parametrize(("address", "value"), [("A200000", " "), ("AZ2000", " "), ("B9999", "=1")])
def test_a_nearer_stray_cell_is_read_past(address, value, tmp_path):
    xlsx(tmp_path / "a.xlsx", address, value)
    assert len(creditstudy.load(tmp_path / "a.xlsx", target="status", good="Y").train) == 100


def test_a_damaged_workbook_is_named(tmp_path):
    (tmp_path / "a.xls").write_bytes(b"\xd0\xcf\x11\xe0" + bytes(600))
    with pytest.raises(StudyError, match=r"Cannot read a\.xls: Cannot detect file format"):
        Source(tmp_path / "a.xls", [])


def test_a_block_that_ends_inside_a_letter_is_still_utf8(tmp_path, monkeypatch):
    monkeypatch.setattr(text, "LONGEST_LINE", 1000)
    (tmp_path / "a.csv").write_bytes(("home,status\r" + "自有住房自有住房,好\r" * 2000).encode())
    monkeypatch.setattr(text.chardet, "detect", pytest.fail)
    assert Source(tmp_path / "a.csv", ["status"]).encoding == "utf-8"
