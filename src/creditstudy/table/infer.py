"""Decide what each column is: number, category, date, identifier, row number or free text."""

import re
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from creditstudy.errors import StudyError
from creditstudy.study import Kind, Study
from creditstudy.table.columns import Column
from creditstudy.table.dates import looks_like_dates
from creditstudy.table.numbers import Spellings, encode, is_typed, read_numbers
from creditstudy.table.spelling import MISSING, name_key, words

SAMPLE = 5000  # Number formats are judged on this many cells, spread through the file.
MAX_LEVELS = 1000
PERSON = "applicant|borrower|client|cust|customer|member|person|user"
PERSON_ID = re.compile(rf"({PERSON})[-.]?(id|no\.?|nr|num|number|key|ref|code|#)")
ID_WORDS = {"id", "uuid", "guid", "identifier", "ssn", "iban", "passport"}
SERIAL_WORDS = {"no", "nr", "number", "key", "ref", "reference", "account", "acct", "index"}
SERIAL_WORDS |= {"phone", "telephone", "mobile", "loanid", "appid", "applicationid", "accountid"}
PRIVATE_WORDS = {
    "name",
    "surname",
    "firstname",
    "lastname",
    "email",
    "street",
    "comment",
    "comments",
}
PRIVATE_WORDS |= {"note", "notes", "remarks"}


def infer_columns(table: pa.Table, study: Study) -> dict[str, Column]:
    """Every column but the target. What the study says of a column overrides what it looks like."""
    names = [name for name in table.column_names if name != study.target]
    samples = {name: _sample(table[name]) for name in names}
    spellings = {name: Spellings(cells) for name, cells in samples.items() if not is_typed(cells)}
    numeric = {
        name: spelled
        for name, spelled in spellings.items()
        if study.types.get(name) == "number" or _mostly_numbers(spelled, samples[name])
    }
    marks = {mark for s in numeric.values() for mark in ".," if s.evidence()[mark].mean() > 0.01}
    usual = marks.pop() if len(marks) == 1 else "." if study.separator in ("", ",") else ""
    columns = {}
    for name in names:
        column = Column(name=name, kind="category", label=study.labels.get(name, ""))
        column.codes = study.levels.get(name, {})
        stated = study.types.get(name, "category" if column.codes else None)
        if name in study.keep and stated not in ("number", "category", "date"):
            stated = None
        if not stated and looks_like_dates(_without_missing(samples[name])):
            stated = "date"
        if stated in (None, "number") and (name in numeric or name not in spellings):
            column.kind = "number"
            if name in numeric:
                column.unit = numeric[name].usual_unit()
                if name not in study.drop:
                    column.decimal = _decimal(name, numeric[name], study.decimal, usual)
        if stated:
            column.kind = stated
        elif name not in study.keep:
            column.kind = _role(column, table[name])
        columns[name] = column
    return columns


def _sample(cells: Any) -> Any:
    cells = cells.drop_null()
    where = np.linspace(0, len(cells) - 1, min(len(cells), SAMPLE)).astype(int)
    return cells.take(where).combine_chunks()


def _without_missing(cells: Any) -> Any:
    text = pc.utf8_lower(pc.utf8_trim_whitespace(cells.drop_null().cast(pa.string())))
    return text.filter(pc.invert(pc.is_in(text, pa.array(sorted(MISSING)))))


def _mostly_numbers(spelled: Spellings, cells: Any) -> bool:
    """A few stray words, or a few kinds among many numbers, do not make a column categorical."""
    unit = spelled.usual_unit()
    number = np.isfinite(spelled.values(".", unit)) | np.isfinite(spelled.values(",", unit))
    stray = ~number & ~spelled.blank
    if stray.sum() <= max(0.05 * int(number.sum()), min(1, int(number.sum()) - 1)):
        return bool(number.any())
    return len(cells.filter(number).unique()) > 20 and len(cells.filter(stray).unique()) <= 5


def _decimal(name: str, spelled: Spellings, stated: str, usual: str) -> str:
    """The column's own evidence comes first, then the study's word, then the other columns'."""
    seen = spelled.evidence()
    example = {mark: spelled.digits[int(mask.argmax())] for mark, mask in seen.items()}
    points, commas = seen["."].sum(), seen[","].sum()
    if min(points, commas) > max(1, 0.02 * len(spelled.blank)):
        raise StudyError(
            f"“{name}” mixes decimal marks, as in {example['.']} and {example[',']}. "
            "Use one of them throughout, or leave the column out with --drop."
        )
    if points != commas and max(points, commas) > 0.02 * seen["?"].sum():
        return "." if points > commas else ","
    if seen["?"].any() and not (stated or usual):
        raise StudyError(
            f"{example['?']} in “{name}” is ambiguous: its mark may be a decimal or a thousands "
            "separator. Say which mark is the decimal one: --decimal . or --decimal ,"
        )
    return stated or usual or "."


def _role(column: Column, cells: Any) -> Kind:
    """Tell predictors from columns that label a row or a person."""
    named, person = words(column.name), PERSON_ID.fullmatch(name_key(column.name))
    if column.kind == "number":
        values, _ = read_numbers(cells, column.decimal, column.unit)
        values = values[~np.isnan(values)]
        if len(values) < 10 or (values != np.floor(values)).any():
            return "number"
        rows, distinct = len(values), len(np.unique(values))
        dense = np.ptp(values) < (2 * rows if (np.diff(values) > 0).all() else rows)
        if distinct == rows and dense and not person:
            return "row number"
    else:
        where, written = encode(_without_missing(cells))
        rows, distinct = len(where), len(written)
    if distinct > 20 and (person or (named & ID_WORDS and distinct > rows / 20)):
        return "identifier"
    if distinct > max(rows / 2, 9) and named & (ID_WORDS | SERIAL_WORDS):
        return "identifier"
    if column.kind == "number" or not rows:
        return column.kind

    def share(pattern: str) -> float:
        return float(pc.mean(pc.match_substring_regex(written[:SAMPLE], pattern)).as_py())

    coded = share(r"^[a-z]*[-_#/]?[0-9a-f-]*\d[\w-]*$") > 0.9 and not named & {
        "zip",
        "postcode",
        "postal",
        "zipcode",
    }
    if coded and distinct > max(min(rows / 2, 100), rows / 10, 20):
        return "identifier"
    once = (np.bincount(where) == 1).sum()
    varied = distinct > MAX_LEVELS or (once > distinct / 2 and (distinct > 20 or once == rows > 2))
    private = (distinct > 20 and named & PRIVATE_WORDS) or share(r"\w@\w+\.\w") > 0.5
    prose = distinct > 20 and share(r"(\S+ +){6}") > 0.5
    return "text" if varied or private or prose else "category"
