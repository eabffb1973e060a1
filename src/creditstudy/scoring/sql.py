"""The table of points as one SQL query, which DuckDB and SQLite both run."""

import math
import string
import unicodedata
from collections.abc import Iterable

from creditstudy.features.bins import exact
from creditstudy.scoring.card import Card, Characteristic, Line
from creditstudy.table.numbers import CURRENCIES
from creditstudy.table.spelling import MISSING, MISSING_NUMBER, key

ASCII_LOWER = str.maketrans(string.ascii_uppercase, string.ascii_lowercase)
HEADER = """\
-- Scores the table or view `applications`: one row each, with p_good, points and decision.
-- In `lines`, NULL points mean that the table cannot score the answer, so it is referred.
"""


def to_sql(card: Card) -> str:
    """A chain of steps, each of which adds columns to the one before."""
    each = list(enumerate(card.characteristics, 1))
    numbers = [(j, c) for j, c in each if c.kind == "number"]
    total = " + ".join([str(card.base_points), *(f"COALESCE(points{j}, 0)" for j, _ in each)])
    refer = [f"points{j} IS NULL" for j, _ in each] + [_beyond(c, j) for j, c in numbers]
    steps = {
        "cells": [f"a.{_name(card.identifier)} AS id" if card.identifier else "1 AS id"]
        + [column for j, c in each for column in _cell(c, j)],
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
        f"{step} AS (\n  SELECT\n    " + ",\n    ".join(columns) + f"\n  FROM {source}\n)"
        for (step, columns), source in zip(
            steps.items(), ["applications AS a", *steps], strict=False
        )
    ]
    scale = card.scale
    log_odds = (
        f"(points - {_float(scale.base)}) * {_float(math.log(2) / scale.double)} + "
        f"{_float(math.log(scale.odds))}"
    )
    results = [f"id AS {_name(card.identifier)}"] * bool(card.identifier) + [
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
    return f"({', '.join(map(_text, sorted(set(texts))))})"


def _float(number: float) -> str:
    """With an exponent, so that DuckDB reads a double and not a decimal."""
    return exact(number) + "e0" * ("e" not in exact(number) and not float(number).is_integer())


def _cell(c: Characteristic, j: int) -> list[str]:
    """The cell as lower-case text and, if the database holds it as one, as a number."""
    cell = f"a.{_name(c.name)}"
    columns = [f"LOWER(TRIM(REPLACE(COALESCE(CAST({cell} AS VARCHAR), ''), '  ', ' '))) AS text{j}"]
    if c.kind == "number":
        columns.append(
            f"CASE WHEN LOWER(TYPEOF({cell})) NOT IN ('text', 'varchar', 'boolean', 'float') THEN "
            f"CAST({cell} AS DOUBLE) END AS typed{j}"
        )
    return columns


def _digits(c: Characteristic, j: int) -> str:
    """Text without its unit and thousands separators, and with a decimal point."""
    marks = f"{c.unit}{'s' * c.unit.isalpha()} " if c.unit else CURRENCIES + " "
    text = f"RTRIM(TRIM(text{j}, {_text(marks)}), '+')"
    thousands = "," if c.decimal == "." else "."
    grouped = f"{text} || '{c.decimal}' LIKE '%_{thousands}___{c.decimal}%'"
    grouped += f" AND {text} NOT LIKE '%{c.decimal}%{thousands}%'"
    text = f"REPLACE({text}, '{thousands}', CASE WHEN {grouped} THEN '' ELSE '?' END)"
    return text if c.decimal == "." else f"REPLACE({text}, ',', '.')"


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
        unreadable = f"number{j} IS NULL OR ABS(number{j}) > 1e308"
        if c.unit == "%":
            unreadable += f" OR ABS(number{j}) <= 1 AND number{j} <> 0 AND INSTR(text{j}, '%') = 0"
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
    """What LOWER makes of a level in each letter case. SQLite's lowers ASCII only."""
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
