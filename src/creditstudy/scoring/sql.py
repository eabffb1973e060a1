"""The table of points as one SQL query, which DuckDB and SQLite both run."""

import math
import re
import string
import unicodedata
from collections.abc import Iterable

from creditstudy.features.bins import exact
from creditstudy.scoring.card import Card, Characteristic, Line
from creditstudy.table.numbers import CURRENCIES, INFINITE
from creditstudy.table.spelling import MISSING, MISSING_NUMBER, key

ASCII_LOWER = str.maketrans(string.ascii_uppercase, string.ascii_lowercase)
FENCE = f"LIMIT {10**15} OFFSET 0"
HEADER = """\
-- Scores the table or view `applications`: one row each, with p_good, points and decision.
-- In `lines`, NULL points mean that the table cannot score the answer, so it is referred.
-- The LIMITs stop SQLite from merging the steps, which would repeat each one many times over.
"""


def to_sql(card: Card) -> str:
    """A chain of steps, each of which adds columns to the one before."""
    unnamed = re.fullmatch(r"column \d+", card.identifier)  # Each database names it differently.
    identifier = "" if unnamed else card.identifier
    each = list(enumerate(card.characteristics, 1))
    numbers = [(j, c) for j, c in each if c.kind == "number"]
    total = " + ".join([str(card.base_points), *(f"COALESCE(points{j}, 0)" for j, _ in each)])
    refer = [f"points{j} IS NULL" for j, _ in each] + [_beyond(c, j) for j, c in numbers]
    steps = {
        "cells": [f"a.{_name(identifier)} AS id" if identifier else "1 AS id"]
        + [column for j, c in each for column in _cell(c, j)],
        "bare": ["*", *(f"{_bare(c, j)} AS bare{j}" for j, c in numbers)],
        "signs": ["*", *(f"{_signed(j)} AS signed{j}" for j, _ in numbers)],
        "digits": ["*", *(f"{_digits(c, j)} AS digits{j}" for j, c in numbers)],
        "numbers": ["*", *(f"{_number(c, j)} AS number{j}" for j, c in numbers)],
        "lines": ["*", *(f"{_points(c, j)} AS points{j}" for j, c in each)],
        "totals": [
            "id",
            f"{total} AS points",
            "(" + "\n      OR ".join(refer or ["1 = 0"]) + ") AS refer",
        ],
    }
    queries = [
        f"{step} AS (\n  SELECT\n    " + ",\n    ".join(columns) + f"\n  FROM {source} {FENCE}\n)"
        for (step, columns), source in zip(
            steps.items(), ["applications AS a", *steps], strict=False
        )
    ]
    scale = card.scale
    log_odds = (
        f"(points - {_float(scale.base)}) * {_float(math.log(2) / scale.double)} + "
        f"{_float(math.log(scale.odds))}"
    )
    results = [f"id AS {_name(identifier)}"] * bool(identifier) + [
        f"1 / (1 + EXP(-({log_odds}))) AS p_good",
        "points",
        f"CASE WHEN refer THEN 'refer' WHEN points >= {card.cutoff} THEN 'approve' ELSE 'decline' "
        "END AS decision",
    ]
    return (
        f"{HEADER}WITH {', '.join(queries)}\nSELECT\n  "
        + ",\n  ".join(results)
        + "\nFROM totals;\n"
    )


def _name(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def _text(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def _list(texts: Iterable[str]) -> str:
    """The database lowers what is not ASCII itself, since each does that in its own way."""
    items = (_text(t) if t.isascii() else f"LOWER({_text(t)})" for t in sorted(set(texts)))
    return f"({', '.join(items)})"


def _float(number: float) -> str:
    """With an exponent, so that DuckDB reads a double and not a decimal."""
    return exact(number) + "e0" * ("e" not in exact(number) and not float(number).is_integer())


def _cell(c: Characteristic, j: int) -> list[str]:
    """The cell as lower-case text and, if the database holds it as one, as a number."""
    cell = f"a.{_name(c.name)}"
    text = f"COALESCE(CAST({cell} AS VARCHAR), '')"
    if c.kind == "number":  # No-break spaces, of both widths.
        text = f"REPLACE(REPLACE({text}, '\xa0', ' '), '\u202f', ' ')"
    columns = [f"LOWER(TRIM({text})) AS text{j}"]
    if c.kind == "number":
        columns.append(
            f"CASE WHEN LOWER(TYPEOF({cell})) NOT IN ('text', 'varchar', 'boolean', 'float') THEN "
            f"CAST({cell} AS DOUBLE) END AS typed{j}"
        )
    return columns


def _bare(c: Characteristic, j: int) -> str:
    """Text without its unit, and with one kind of thousands separator."""
    text = f"RTRIM(text{j}, 's')" if c.unit.isalpha() else f"text{j}"
    for mark in [c.unit] if c.unit else CURRENCIES:
        text = f"REPLACE({text}, {_text(mark)}, '')"
    thousands = "," if c.decimal == "." else "."
    return f"REPLACE(REPLACE(TRIM({text}), ' ', '{thousands}'), '''', '{thousands}')"


def _signed(j: int) -> str:
    """(40) and 40- as -40, and 3+ as 3."""
    bare = f"bare{j}"
    shorter = f"SUBSTR({bare}, 1, LENGTH({bare}) - 1)"
    return (
        f"CASE WHEN {bare} LIKE '(%)' THEN '-' || SUBSTR({shorter}, 2)\n"
        f"      WHEN {bare} LIKE '%-' THEN '-' || {shorter}\n"
        f"      WHEN {bare} LIKE '%+' THEN {shorter} ELSE {bare} END"
    )


def _digits(c: Characteristic, j: int) -> str:
    """With a decimal point, and without thousands separators if they stand where they should."""
    text, point, thousands = f"signed{j}", c.decimal, "," if c.decimal == "." else "."
    grouped = (
        f"{text} || '{point}' GLOB '*[0-9]{thousands}[0-9][0-9][0-9]{point}*'\n"
        f"      AND {text} NOT LIKE '%{point}%{thousands}%' AND LTRIM({text}, '+-') NOT LIKE '0%'"
    )
    other = (
        f"CASE WHEN {text} LIKE '%e%' THEN '{thousands}' ELSE '?' END" if point == "," else "'?'"
    )
    text = f"REPLACE({text}, '{thousands}', CASE WHEN {grouped} THEN '' ELSE {other} END)"
    return text if point == "." else f"REPLACE({text}, ',', '.')"


def _number(c: Characteristic, j: int) -> str:
    """The number, or NULL. Text is cast only if it is a well-formed decimal number."""
    digits = f"digits{j}"
    rest = f"LTRIM(LTRIM({digits}, '+-'), '0123456789.')"
    valid = (
        f"RTRIM({digits}, '.') GLOB '*[0-9]' AND {digits} NOT LIKE '%.%.%' AND {digits} NOT GLOB "
        "'[+-][+-]*'\n"
        f"      AND ({rest} = '' OR {digits} GLOB '*[0-9]e*[0-9]' AND RTRIM({rest}, '0123456789') "
        "IN ('e', 'e+', 'e-'))"
    )
    return f"COALESCE(typed{j}, CASE WHEN {valid}\n      THEN CAST({digits} AS DOUBLE) END)"


def _points(c: Characteristic, j: int) -> str:
    cases, bins = [], c.bins
    if c.kind == "number":
        cases.append((f"text{j} IN {_list(MISSING_NUMBER)}", c.lines[-1]))
        unreadable = f"number{j} IS NULL OR ABS(number{j}) > {INFINITE}"
        if c.unit == "%":
            unreadable += f" OR ABS(number{j}) <= {_float(c.fraction)} AND number{j} <> 0"
            unreadable += f" AND INSTR(text{j}, '%') = 0"
        cases.append((unreadable, Line(points=None)))
        cases += [
            (f"number{j} = {_float(line.code)}", line) for line in c.lines if line.code is not None
        ]
        cases += [
            (f"number{j} <= {_float(edge)}", line)
            for edge, line in zip(bins.edges, c.lines, strict=False)
        ]
        otherwise = c.lines[bins.ordinary - 1]
    else:
        cases += [
            (f"RTRIM(text{j}, '.') IN {_list(_spellings(c, line.levels))}", line)
            for line in c.lines
            if line.levels
        ]
        cases.append((f"text{j} IN {_list(MISSING)}", c.lines[-1]))
        otherwise = Line(points=None)

    def points(line: Line) -> str:
        return "NULL" if line.points is None else str(line.points)

    whens = "".join(f"\n      WHEN {test} THEN {points(line)}" for test, line in cases)
    return f"CASE -- {c.name!r}{whens}\n      ELSE {points(otherwise)} END"


def _spellings(c: Characteristic, levels: list[str]) -> Iterable[str]:
    """A level and its codes, in each letter case."""
    for level in [*levels, *(code for code, level in c.codes.items() if level in levels)]:
        for text in (level, level.lower(), level.upper(), level.title(), level.capitalize()):
            yield text.translate(ASCII_LOWER).rstrip(".")
        yield from (key(level), unicodedata.normalize("NFD", level.lower()))
        if level.lstrip("-").isdigit():
            yield level + ".0"


def _beyond(c: Characteristic, j: int) -> str:
    low, high = map(_float, c.limits or (-1e308, 1e308))
    exempt = "".join(f" AND number{j} <> {_float(code)}" for code in c.bins.special)
    return f"number{j} NOT BETWEEN {low} AND {high}{exempt} AND text{j} <> 'nan'"
