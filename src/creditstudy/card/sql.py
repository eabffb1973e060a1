"""The table of points as one SQL query of plain CASE expressions, over typed columns."""

import re
import string
import unicodedata
from collections.abc import Iterable, Iterator

from creditstudy.bins import exact
from creditstudy.card.card import Card
from creditstudy.card.characteristic import Characteristic, Line
from creditstudy.read.numbers import INFINITE
from creditstudy.read.spelling import MISSING, key

ASCII_LOWER = str.maketrans(string.ascii_uppercase, string.ascii_lowercase)
QUERY = """\
-- Scores the table or view `applications`: one row each, with p_good, points and decision.
-- Numbers must be in numeric columns. NULL points mean that the table cannot score the answer,
-- so it is referred. The LIMITs stop SQLite from working out each step several times.
WITH lines AS (
  SELECT
    {lines}
  FROM applications AS a LIMIT 1000000000000000 OFFSET 0
), totals AS (
  SELECT
    id,
    {total} AS points,
    ({refer}) AS refer
  FROM lines LIMIT 1000000000000000 OFFSET 0
)
SELECT{identifier}
  1 / (1 + EXP(({base} - points) * {slope}) / {odds}) AS p_good,
  points,
  CASE WHEN refer THEN 'refer' WHEN points >= {cutoff} THEN 'approve' ELSE 'decline' END AS decision
FROM totals;
"""


def to_sql(card: Card) -> str:
    unnamed = re.fullmatch(r"(column \d+)?", card.identifier)  # Each database names it differently.
    lines = ["1 AS id" if unnamed else f"a.{_name(card.identifier)} AS id"]
    total, refer = [str(card.base_points)], []
    for j, each in enumerate(card.characteristics, 1):
        lines.append(f"{_points(each)} AS points{j}")
        total.append(f"COALESCE(points{j}, 0)")
        refer.append(f"points{j} IS NULL")
        if each.limits:
            lines.append(f"{_beyond(each, *each.limits)} AS beyond{j}")
            refer.append(f"beyond{j}")
    return QUERY.format(
        lines=",\n    ".join(lines),
        total="\n      + ".join(total),
        refer="\n      OR ".join(refer or ["1 = 0"]),
        identifier="" if unnamed else f"\n  id AS {_name(card.identifier)},",
        base=_float(card.scale.base),
        slope=_float(1 / card.scale.per_log_odds),
        odds=_float(card.scale.odds),
        cutoff=card.cutoff,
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
    """DuckDB reads 0.1 as a decimal, which suits any column. A long number needs an exponent."""
    text = exact(number)
    return text if len(text) <= 16 or "e" in text else f"{text}e0"


def _points(each: Characteristic) -> str:
    cases = _number_cases(each) if each.numeric else _level_cases(each)
    whens = (
        f"\n      WHEN {test} THEN {'NULL' if line.points is None else line.points}"
        for test, line in cases
    )
    return f"CASE{''.join(whens)}\n    END"


def _number_cases(each: Characteristic) -> Iterator[tuple[str, Line]]:
    x, refer = f"a.{_name(each.name)}", Line(points=None)
    yield f"{x} IS NULL", each.lines[-1]
    for line in each.lines:
        if isinstance(line.code, str):
            yield f"RTRIM({_lowered(each)}, '.') IN {_list(_spellings(each, (line.code,)))}", line
    # SQLite lets text into any column. No text equals a number once + has stripped its affinity.
    yield f"+{x} <> {x} + 0 OR ABS({x}) > {INFINITE}", refer
    if each.unit == "%":
        yield f"{x} <> 0 AND ABS({x}) <= {_float(each.fraction)}", refer
    for line in each.lines:
        if isinstance(line.code, int | float):
            yield f"{x} = {_float(line.code)}", line
    for edge, line in zip([*each.bins.edges, INFINITE], each.lines, strict=False):
        yield f"{x} <= {_float(edge)}", line


def _level_cases(each: Characteristic) -> Iterator[tuple[str, Line]]:
    text = _lowered(each)
    for line in each.lines:
        if line.levels:
            yield f"RTRIM({text}, '.') IN {_list(_spellings(each, line.levels))}", line
    yield f"{text} IN {_list(MISSING)}", each.lines[each.bins.blank]
    if each.lines[-1].other:
        yield "1 = 1", each.lines[-1]


def _lowered(each: Characteristic) -> str:
    return f"LOWER(TRIM(COALESCE(CAST(a.{_name(each.name)} AS VARCHAR), '')))"


def _spellings(each: Characteristic, levels: tuple[str, ...]) -> Iterator[str]:
    """A level and its codes, in each letter case."""
    for level in [*levels, *(code for code, level in each.codes.items() if level in levels)]:
        for text in (level, level.lower(), level.upper(), level.title(), level.capitalize()):
            yield text.translate(ASCII_LOWER).rstrip(".")
        yield from (key(level), unicodedata.normalize("NFD", level.lower()))
        if level.lstrip("-").isdigit():
            yield level + ".0"


def _beyond(each: Characteristic, low: float, high: float) -> str:
    x = f"a.{_name(each.name)}"
    tests = [f"+{x} = {x} + 0", f"{x} NOT BETWEEN {_float(low)} AND {_float(high)}"]
    codes = [f"{x} <> {_float(code)}" for code in each.bins.special if not isinstance(code, str)]
    return " AND ".join(tests + codes)
