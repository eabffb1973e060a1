"""Read a batch of any length into a checkup: its answers, outcomes, weights and segments."""

import calendar
from collections import Counter
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from creditstudy.arrays import Array
from creditstudy.card.card import Card
from creditstudy.card.intake import Applications, Intake
from creditstudy.errors import StudyError, listed
from creditstudy.monitoring.checkup import Checkup
from creditstudy.monitoring.counts import Counts
from creditstudy.names import holds
from creditstudy.read.cells import plain_text
from creditstudy.read.columns import read_levels
from creditstudy.read.dates import days_of, looks_like_dates, without_time
from creditstudy.read.marks import Usual
from creditstudy.read.numbers import encode, read_numbers
from creditstudy.read.spelling import ERRORS, MISSING, TRUTHS, key

MOST_SEGMENTS, MOST_VALUES = 120, 20_000  # Ten years of months; and of days, with room to spare.
SMALLEST = 10  # A smaller segment or kind of outcome could describe one person.


def check(card: Card, batch: Applications, by: str = "", **reading: str) -> Checkup:
    intake, whole, seen = card.intake(batch, **reading), Counts(card), Counter[str]()
    judged, weighted = intake.take(card.target), intake.take(column := card.origin.weight)
    if weighted:
        intake.other_numbers[column] = Usual(".", thousands=False, largest=np.inf)
    segment_of, segments = {}, {}
    if by:
        (by,) = intake.require([by], "in --by")[:1]
        segment_of = _segments(Intake(batch, [], intake.headers, **reading), by)
        segments = {name: Counts(card) for name in sorted(set(segment_of.values()), key=_in_order)}
    for size, answers, cells in intake:
        y = _outcomes(card, cells[card.target], seen) if judged else np.full(size, -1)
        weight = None
        if weighted:
            weight = _weights(column, cells[column], intake.other_numbers[column].decimal, y)
        whole.add(answers, y, weight)
        if by:
            where, written = encode(_segment_cells(cells[by]))
            places = np.array([[*segments].index(segment_of[cell]) for cell in written.to_pylist()])
            for place, rows in pd.Series(where).groupby(places[where]).indices.items():
                some = [a._replace(line=a.line[rows], refer=a.refer[rows]) for a in answers]
                part = None if weight is None else weight[rows]
                [*segments.values()][place].add(some, y[rows], part)
    if not whole.weight.any():
        raise StudyError("The batch has no rows below its header. Export it again.")
    notes = intake.notes() + ([f"weighted by “{column}”"] if weighted else [])
    periods = (
        holds(by, "date")
        or holds(by, "period")
        or looks_like_dates(pa.array([n for n in segments if n[0] != "("], pa.string()))
    )
    parts = {
        name: Checkup(counts, apart=not periods)
        for name, counts in segments.items()
        if counts.rows.sum() >= SMALLEST
    }
    return Checkup(whole, parts, _others(card, seen, whole), notes)


def _meaning(card: Card, value: str) -> int:
    """A model that stored no bad values takes any other answer for one."""
    for y, values in [(1, card.good), (0, card.origin.bad)]:
        if {key(value), TRUTHS.get(key(value))} & set(map(key, values)):
            return y
    return -1 if card.origin.bad or key(value) in MISSING | ERRORS else 0


def _outcomes(card: Card, cells: Any, seen: Counter[str]) -> Array:
    values = read_levels(cells, {}, frozenset([""]))
    seen.update(pd.Series(values).value_counts().to_dict())
    bad = {key(value): value for value in seen if _meaning(card, value) == 0}
    if len(seen) > MOST_SEGMENTS or (len(bad) > 1 and not card.origin.bad):
        raise StudyError(
            f"“{card.target}” holds {listed(seen)}, and the model knows only that "
            f"{listed(card.good)} is good. Blank out the outcomes that are neither good nor bad."
        )
    return np.array([*(_meaning(card, value) for value in values.categories), -1])[values.codes]


def _others(card: Card, seen: Counter[str], counts: Counts) -> dict[str, int]:
    """Outcomes that are neither. New ones in place of good or bad may be those, respelled."""
    others = {v: n for v, n in seen.items() if _meaning(card, v) < 0 and key(v) not in MISSING}
    others = {value: rows for value, rows in others.items() if rows >= SMALLEST}
    new = [value for value in others if key(value) not in map(key, card.origin.neither)]
    if len(new) >= np.count_nonzero(counts.rows[:2].sum(axis=1) == 0) > 0:
        raise StudyError(
            f"“{card.target}” holds {listed(new)}, but the model's good is {listed(card.good)} "
            f"and its bad is {listed(card.origin.bad)}. Write them so, or remove the column."
        )
    return others


def _weights(name: str, cells: Any, decimal: str, y: Array) -> Array:
    weight, unreadable = read_numbers(cells, decimal)
    weight = np.where(np.isnan(weight) & ~unreadable & (y < 0), 1, weight)
    if not (weight >= 0).all():
        raise StudyError(
            f"The weight “{name}” is blank, negative or unreadable in some rows. "
            "Fill it in, or remove the column."
        )
    return weight


def _segment_cells(cells: Any) -> Any:
    return without_time(plain_text(cells).fill_null(""))


def _segments(intake: Intake, by: str) -> dict[str, str]:
    """From a first pass over the batch, each value's segment: a date's month, or else itself."""
    intake.require([by], "in --by")
    rows = Counter[str]()
    for batch in intake:
        counts = pc.value_counts(_segment_cells(batch.cells[by])).to_pylist()
        rows.update({each["values"]: each["counts"] for each in counts})
        if len(rows) > MOST_VALUES:
            break
    written = pa.array(list(rows), pa.string())
    names = pd.Series(read_levels(written, {}), list(rows)).astype("str")
    if names.nunique() > 1 and looks_like_dates(written.filter(names.notna().to_numpy())):
        form = "%b-%y" if names.dropna().str.fullmatch(r"(?i)[a-z]{3}-\d\d").all() else ""
        try:
            names[:] = days_of(written, by, None, form).dt.strftime("%Y-%m").to_numpy()
        except StudyError as error:
            if names.nunique() > MOST_SEGMENTS:  # Fewer, such as quarters, do as they are.
                problem = str(error).rsplit(". ", 1)[0]
                raise StudyError(f"{problem}. Write the dates as 2024-06-30.") from None
    if names.nunique() > MOST_SEGMENTS or len(rows) > MOST_VALUES:
        raise StudyError(
            f"“{by}” has more than {MOST_SEGMENTS} segments. Give --by a coarser column."
        )
    sizes = pd.Series(rows).groupby(names).transform("sum")
    return dict(names.mask(sizes < SMALLEST, "(smaller segments)").fillna("(blank)"))


def _in_order(name: str) -> tuple[bool, str]:
    months = [month.lower() for month in (*calendar.month_name, *calendar.month_abbr)]
    text = str(months.index(key(name)) % 13) if key(name) in months else key(name)
    return name.startswith("("), text.zfill(20) if text.isdigit() else text
