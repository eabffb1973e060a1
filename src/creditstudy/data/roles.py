"""Tell predictors from columns that label a row or a person, by their names and their values."""

import re
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from creditstudy.read.columns import Column
from creditstudy.read.numbers import encode, read_numbers
from creditstudy.read.spelling import MISSING, name_key, words
from creditstudy.settings import Kind

MAX_LEVELS = 1000
_WHO = "applicant|borrower|client|cust|customer|member|person|user|kunden?|客户"
_WHAT = "account|acct|agreement|app|application|card|case|contract|loan"
_ID = r"[-.]?(id|no|nr|num|number|nummer|key|ref|code|#|编号)"
# These match a whole name. SUBJECT_ID and CONTACT can mark rows that belong together.
SUBJECT_ID = re.compile(rf"({_WHO})({_ID})?|({_WHAT}){_ID}|ssn|socialsecurity({_ID})?|iban")
CONTACT = re.compile(
    rf"({_WHO}|full|home|work)?(name|e-?mail(address)?|(cell|mobile|tele)?phone|tel|mobile|pan"
    rf"|passport|address|street)({_ID})?"
)
PRIVATE = re.compile(r"(first|last|given|family|sur)name|.*(comments?|notes?|remarks?|memo)")
SERIAL = re.compile(rf"account|application|index|reference|ref|uuid|guid|identifier|{_ID}")
ID_WORDS = {"id", "uuid", "no", "nr", "num", "number", "key", "ref", "reference"}


def without_missing(cells: Any) -> Any:
    text = pc.utf8_lower(pc.utf8_trim_whitespace(cells.drop_null().cast(pa.string())))
    return text.filter(pc.invert(pc.is_in(text, pa.array(sorted(MISSING)))))


def role(column: Column, cells: Any) -> Kind:
    if column.numeric:
        values, _ = read_numbers(cells, column.decimal, column.unit)
        return _of_numbers(column, values[~np.isnan(values)])
    where, written = encode(without_missing(cells))
    return _of_text(column.name, np.bincount(where), written)


def _named_as_identifier(name: str, rows: int, distinct: int) -> bool:
    if SUBJECT_ID.fullmatch(name_key(name)):
        return distinct > min(20, max(rows / 2, 9))
    ending = words(name)[-1:]
    serial = SERIAL.fullmatch(name_key(name)) or ID_WORDS.intersection(ending)
    if serial and distinct > max(rows / (5 if ending == ["id"] else 2), 9):
        return True
    return "id" in words(name) and distinct == rows > 100


def _of_numbers(column: Column, values: Any) -> Kind:
    if len(values) < 10 or column.unit or (values != np.floor(values)).any():
        return "number"
    name, rows, distinct = name_key(column.name), len(values), len(np.unique(values))
    dense = np.ptp(values) < (2 * rows if (np.diff(values) > 0).all() else rows)
    if distinct == rows and dense and not SUBJECT_ID.fullmatch(name):
        return "row number"
    low, high = (len(f"{end:.0f}") for end in (values.min(), values.max()))
    serial = 9 <= low == high <= 13 and distinct > 0.9 * rows and (values % 100 != 0).mean() > 0.9
    contact = CONTACT.fullmatch(name) and low >= 6 and distinct >= 10
    if serial or contact or _named_as_identifier(column.name, rows, distinct):
        return "identifier"
    return "category" if words(column.name)[-1:] == ["id"] and distinct <= MAX_LEVELS else "number"


def _of_text(name: str, counts: Any, written: Any) -> Kind:
    def share(pattern: str, among: Any = written) -> float:
        return float(pc.mean(pc.match_substring_regex(among[:5000], pattern)).as_py() or 0)

    rows, distinct, once = counts.sum(), len(counts), written.filter(counts == 1)
    if _named_as_identifier(name, rows, distinct):
        return "identifier"
    coded = share(r"^[a-z]*[-_#/]?[0-9a-f-]*\d[\w-]*$") > 0.9
    if coded and distinct > max(rows / 5, 20) and not re.search("zip|post", name_key(name)):
        return "identifier"
    thin = len(once) > distinct / 2 or counts[counts < 5].sum() > rows / 2
    varied = distinct > MAX_LEVELS or (distinct > 20 and thin) or len(once) == rows > 2
    named = CONTACT.fullmatch(name_key(name)) or PRIVATE.fullmatch(name_key(name))
    private = (named and distinct >= 10) or share(r"\w@\w+\.\w") > 0.5
    people = distinct > max(rows / 10, 20) and share(r"^\pL+,? \pL") > 0.8
    prose = len(once) >= 3 and share(r"(\S+ +){4}", once) > 0.5
    return "text" if varied or private or people or prose else "category"


def applicant_columns(table: pa.Table, columns: dict[str, Column]) -> list[str]:
    """The columns whose equal values mean one applicant. Not a branch's or an officer's code."""

    def few_repeats(name: str) -> bool:
        cells = without_missing(table[name])
        return bool(len(cells.unique()) > len(cells) / 5)

    labels = [c.name for c in columns.values() if c.kind in ("identifier", "text")]
    identifiers = [name for name in labels if columns[name].kind == "identifier"]
    contacts = [name for name in labels if CONTACT.fullmatch(name_key(name))]
    named = [name for name in identifiers if SUBJECT_ID.fullmatch(name_key(name))]
    if any(re.match(_WHO, name_key(name)) for name in named):
        return named
    return list(dict.fromkeys([*named, *filter(few_repeats, [*identifiers[:1], *contacts[:1]])]))
