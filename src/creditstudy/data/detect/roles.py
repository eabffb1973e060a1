"""Tell predictors from columns that label a row or a person, by their names and their values."""

import re
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from creditstudy.common.arrays import Array
from creditstudy.data.detect.dates import are_dates
from creditstudy.read.columns import Column
from creditstudy.read.names import (
    begins,
    ends,
    holds,
    is_private,
    mentions,
    named,
    names_a_contact,
    spells,
    titles,
    words,
)
from creditstudy.read.numbers import encode, is_typed, read_numbers
from creditstudy.read.spelling import MISSING
from creditstudy.study.settings import Kind

UNNAMED = r"column \d+|unnamed: \d+(\.\d+)?|_*index(_level_\d+__)?|level_\d+|rownames|\.\.\.\d+"
# The shapes of American, British and Brazilian personal numbers.
OFFICIAL = r"^(\d{3}[- ]\d\d[- ]\d{4}|[A-Z]{2}( ?\d\d){3} ?[A-D]|\d{3}\.\d{3}\.\d{3}-\d\d)$"
REFERENCE = r"^[a-z]*[-_#/]?[0-9a-f-]*\d[\w-]*$"  # As in lp001002 or app-17.
EMAIL, FULL_NAME, SENTENCE = r"\w@\w+\.\w", r"^\pL+,? \pL", r"(\S+ +){4}"

FEWEST = 10  # Fewer values than this show no pattern.
FEW_LEVELS = 20  # Up to so many distinct values are ordinary in a category.
MAX_LEVELS = 1000  # More than so many are no category at all.
MOST, NEARLY_ALL = 0.8, 0.9  # Shares of the values that show a pattern, allowing for strays.
# A label's values seldom repeat. On average each has fewer rows than this, if the column...
ROWS_PER_SERIAL = 2  # is named like serial_no,
ROWS_PER_LABEL = 5  # holds codes or references,
ROWS_PER_PERSON = 10  # holds people's names,
ROWS_PER_INDEX = 20  # or has no name, as an index that restarts in each of several joined files.
SURELY = 10  # Where chance would give so many times the ties there are, values were handed out.
SHORTEST_PHONE = 100_000  # A shorter number under "phone" is a flag, a count or an area code.
SHORTEST_ACCOUNT = 100_000_000  # Numbers that are all so long may be accounts.
TAIL = 2.5  # Amounts span more interquartile ranges than this. Evenly spread numbers span 2.


def names_a_subject(name: str) -> bool:
    """Whether the name is that of a person's or an account's number, such as customer_id."""
    numbered = name.replace("#", " no")
    shapes = [
        ("person", "label?"),
        ("label", "of?", "person"),
        ("account", "label"),
        ("secret", "label?"),
    ]
    return any(spells(numbered, *kinds) for kinds in shapes)


def without_missing(cells: Any) -> Any:
    text = pc.utf8_lower(pc.utf8_trim_whitespace(cells.drop_null().cast(pa.string())))
    return text.filter(pc.invert(pc.is_in(text, pa.array(sorted(MISSING)))))


def role(column: Column, cells: Any) -> Kind:
    """What kind of column this is: say "number" for incomes, "identifier" for loan numbers."""
    if column.numeric:
        values, _ = read_numbers(cells, column.decimal, column.unit)
        return _of_numbers(column, values[~np.isnan(values)], _padded(cells))
    where, written = encode(without_missing(cells))
    return _of_text(column, np.bincount(where), written)


def _padded(cells: Any, first: int = 1000) -> bool:
    """Whether numbers are filled out to one length with zeros, as 00417 is."""
    if is_typed(cells):
        return False
    some = without_missing(cells[:first])
    return _share(some, r"^0\d") > 0 and len(pc.utf8_length(some).unique()) == 1


def _is_varied(rows: int, distinct: int) -> bool:
    """Whether values repeat too seldom to be the levels of a category."""
    return distinct > max(rows / ROWS_PER_LABEL, FEW_LEVELS)


def _named_as_identifier(column: Column, rows: int, distinct: int) -> bool:
    """Whether the name suggests an identifier, and the values vary enough to be one."""
    if any(map(names_a_subject, titles(column))):
        return distinct > min(FEW_LEVELS, rows / ROWS_PER_SERIAL)
    return any(map(_names_a_serial, titles(column))) and distinct > rows / ROWS_PER_SERIAL


def _names_a_serial(name: str) -> bool:
    """As index, id_op, numero_de_credito and serial_no do."""
    whole = spells(name, "serial") or spells(name, "label", "of?", "account?")
    return whole or words(name)[:1] == ("id",) or ends(name, "label")


def spread_like_an_amount(values: Array) -> bool:
    """Whether values crowd together and thin out in a tail. Labels lie evenly, or in blocks."""
    percentiles = np.quantile(values, np.arange(1, 100) / 100)
    middle = percentiles[74] - percentiles[24]
    widest_gap = np.diff(percentiles[9:80]).max()  # From the 10th to the 80th, short of the tail.
    return bool(np.ptp(percentiles) > TAIL * middle and widest_gap < middle / 4)


def _of_numbers(column: Column, values: Array, padded: bool) -> Kind:
    lettered = column.unit == "r"  # R1042 may be rands, or a reference.
    if len(values) < FEWEST or column.unit not in ("", "r"):
        return "number"
    if (values != np.floor(values)).any():
        return "date" if are_dates(column, values) else "number"
    rows, distinct = len(values), len(np.unique(values))
    if _named_as_identifier(column, rows, distinct) or _are_phones(column, values):
        return "identifier"
    unnamed = re.fullmatch(UNNAMED, column.name.lower())
    if _handed_out(values, distinct) or (unnamed and distinct > rows / ROWS_PER_INDEX):
        return "row number"
    if are_dates(column, values):
        return "date"
    if _is_varied(rows, distinct) and _shaped_like_accounts(column, values, padded or lettered):
        return "identifier"
    coded = any(map(_names_a_code, titles(column)))
    return _of_codes(column, values, distinct) if coded else "number"


def _are_phones(column: Column, values: Array) -> bool:
    return any(map(names_a_contact, titles(column))) and values.min() >= SHORTEST_PHONE


def _names_a_code(name: str) -> bool:
    """As occupation_code, tipo_vivienda and loan_purpose do. months_in_job counts something."""
    coded = begins(name, "code") or ends(name, "code") or spells(name, "nominal", "code")
    nominal = ends(name, "nominal") or spells(name, "nominal", "of?", "account")
    counting = mentions(name, "quantity") or holds(name, "age")
    return spells(name, "nominal", "label") or ((coded or nominal) and not counting)


def _of_codes(column: Column, values: Array, distinct: int) -> Kind:
    """Whole numbers that are named as codes are levels, unless they are a flag or an amount."""
    if np.isin(values, (0, 1)).all():
        return "number"
    if distinct > MAX_LEVELS or _is_varied(len(values), distinct):
        labels = any(map(_names_a_serial, titles(column)))  # Old dealers bring most loans.
        return "number" if spread_like_an_amount(values) and not labels else "text"
    return "category"


def _handed_out(values: Array, distinct: int) -> bool:
    """Whether whole numbers count the rows, or lack the ties that measuring would give."""
    rows = len(values)
    if distinct <= NEARLY_ALL * rows:
        return False
    ties_by_chance = rows**2 / 8 / np.ptp(np.quantile(values, [0.25, 0.75]))  # In the middle half.
    counting = distinct == rows == np.ptp(values) + 1  # A small file has few ties by chance.
    return bool(counting or ties_by_chance > SURELY * (rows - distinct + 1))


def _shaped_like_accounts(column: Column, values: Array, marked: bool) -> bool:
    """Whether whole numbers are long or `marked` by zeros or a letter, and are seldom round.

    Unless they are both, they must also be spread unlike an amount.
    """
    long = values.min() >= SHORTEST_ACCOUNT
    if not (long or marked) or named(column, "amount"):
        return False
    unrounded = (values % 100 != 0).mean() > NEARLY_ALL
    return bool(unrounded and ((long and marked) or not spread_like_an_amount(values)))


def _of_text(column: Column, counts: Array, written: Any) -> Kind:
    """`written` holds the distinct cells, and `counts` the rows of each."""
    rows, distinct = counts.sum(), len(counts)
    if _named_as_identifier(column, rows, distinct):
        return "identifier"
    references = _is_varied(rows, distinct) and _share(written, REFERENCE) > NEARLY_ALL
    if references and not named(column, "postcode"):
        return "identifier"
    once = written.filter(counts == 1)
    prose = len(once) >= 3 and _share(once, SENTENCE) > 0.5
    free = prose or _too_varied(counts) or _personal(column, rows, written)
    return "text" if free else "category"


def _too_varied(counts: Array) -> bool:
    """Whether levels with these numbers of rows are too many, or too thin, for a category."""
    distinct, once = len(counts), np.count_nonzero(counts == 1)
    mostly_once = 2 * once > max(distinct, FEW_LEVELS)
    return bool(distinct > MAX_LEVELS or mostly_once or _is_varied(counts.sum(), distinct))


def _personal(column: Column, rows: int, written: Any) -> bool:
    """Whether the distinct cells are people's names, e-mail addresses or other private details."""
    private = any(map(names_a_contact, titles(column))) or named(column, "private")
    if private and len(written) >= FEWEST:
        return True
    varied = len(written) > max(rows / ROWS_PER_PERSON, FEW_LEVELS)
    return _share(written, EMAIL) > 0.5 or (varied and _share(written, FULL_NAME) > MOST)


def _share(cells: Any, pattern: str, first: int = 5000) -> float:
    """The share of the first cells that match the pattern."""
    matches = pc.match_substring_regex(cells[:first].cast(pa.string()), pattern)
    return float(pc.mean(matches).as_py() or 0)


def identifier(columns: dict[str, Column], table: pa.Table) -> str:
    """The column that labels the application, if any. Never a phone or social security number."""
    kinds = ("identifier", "row number")
    labels = [c.name for kind in kinds for c in columns.values() if c.kind == kind]
    for name in sorted(labels, key=lambda name: not named(columns[name], "account")):
        private = any(map(is_private, titles(columns[name]))) or named(columns[name], "postcode")
        if not private and _share(table[name], OFFICIAL, first=1000) < 0.5:
            return name
    return ""
