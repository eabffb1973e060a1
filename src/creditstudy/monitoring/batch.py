"""Read a batch of any length into a checkup: its answers, outcomes, weights and segments."""

from collections.abc import Callable
from datetime import date
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from creditstudy.card.card import Card
from creditstudy.common.arrays import Array
from creditstudy.common.errors import StudyError
from creditstudy.common.few import FEW
from creditstudy.monitoring import thinning
from creditstudy.monitoring.checkup import Checkup, Reading
from creditstudy.monitoring.counts import Counts, guests_among
from creditstudy.monitoring.dates import Values, survey
from creditstudy.monitoring.loans import Loans
from creditstudy.monitoring.segments import Segments, has_periods
from creditstudy.read.columns import Column
from creditstudy.read.dates import stated_day
from creditstudy.read.intake import Applications, Batch, Intake, Known
from creditstudy.read.names import holds
from creditstudy.read.outcomes import outcome_levels, read_weights, rows_with
from creditstudy.read.window import named_as_booking
from creditstudy.study.settings import Window

AS_WRITTEN = np.ones(3)  # Factors for the weights of bad, good and unknown rows.


class Plan(NamedTuple):
    """What the first pass found."""

    dates: dict[str, Values]
    by: Values | None  # The segments to show.
    when: Values | None  # The periods: the same column if it has them, or else the booking date.
    as_of: str


def check(
    card: Card, batch: Applications, by: str = "", as_of: str | date = "", **reading: str
) -> Checkup:
    weight = Column(name=_weight_column(card), kind="number")
    opened = partial(card.intake, batch, Known(weight), **reading)
    if as_of:
        as_of = f"{stated_day(str(as_of), '--as-of'):%Y-%m-%d}"
    plan = _plan(card, opened(), by, str(as_of or ""))
    checkup = _counted(card, opened, plan, AS_WRITTEN)
    if checkup.reading.weight != thinning.WEIGHT and (found := thinning.thinning(checkup.counts)):
        if found.sure:
            checkup = _counted(card, opened, plan, found.factors)
        checkup.reading.thinned = "yes" if found.sure else "perhaps"
    return checkup


def _weight_column(card: Card) -> str:
    return card.origin.weight or (thinning.WEIGHT if thinning.sample_bad_rate(card) else "")


def _plan(card: Card, intake: Intake, by: str, as_of: str) -> Plan:
    """Find the batch's dates."""
    window = card.origin.window or Window()
    known = {intake.names[j] for j in intake.where.values()}
    spare = [name for name in intake.names if name not in known and not holds(name, "birth")]
    stated = [name for name in (window.booked, window.bad_on) if intake.take(name)]
    wanted = {name: Values(name, card.origin.day_first, window.format) for name in stated}
    bookings = [window.booked, *filter(named_as_booking, spare)]
    if by:
        by = intake.require([by], "in --by")[0]
        by = next((name for name in stated if intake.where[name] == intake.where[by]), by)
        wanted.setdefault(by, Values(by, card.origin.day_first))
    undated = window.booked in stated and not as_of and intake.take(card.target)
    perhaps = {
        name: Values(name, card.origin.day_first) for name in spare if undated or name in bookings
    }
    intake.where = {name: j for name, j in intake.where.items() if name in wanted}
    found = survey(intake, wanted, perhaps)
    dates = {name: each for name, each in found.items() if name in stated or name in perhaps}
    timed = (found[name] for name in [by, *bookings] if name in found)
    when = next((column for column in timed if has_periods(card, column)), None)
    return Plan(dates, found.get(by, when), when, as_of)


def _counted(card: Card, opened: Callable[[], Intake], plan: Plan, factors: Array) -> Checkup:
    intake = opened()
    loans = Loans(card, plan.dates, plan.as_of) if intake.take(card.target) else None
    splits = {column: Segments(card, column) for column in (plan.by, plan.when) if column}
    for name in [*(loans.dates if loans else []), *(column.name for column in splits)]:
        intake.take(name)
    exclude = {name: values for name, values in card.origin.exclude.items() if intake.take(name)}
    reading = Reading(weight=_weight_column(card) if _weight_column(card) in intake.known else "")
    whole = Counts(card)
    for everyone in intake:
        part = _without(everyone, exclude)
        reading.excluded += everyone.size - part.size
        answers = card.answers(part.values, part.unreadable)
        y, marks = loans.read(part.cells) if loans else (np.full(part.size, -1), {})
        weight = factors[y]
        if reading.weight:
            weight = weight * read_weights(reading.weight, part.values[reading.weight], y)
        whole.add(answers, y, weight, marks)
        for column, segments in splits.items():
            segments.add(part.cells[column.name], answers, y, weight, marks)
    if not whole.weight.any():
        if reading.excluded:
            raise StudyError("Every row of the batch has a value that the study's `exclude` names.")
        raise StudyError("The batch has no rows below its header. Export it again.")

    reading.notes = intake.notes()
    reading.as_of = plan.as_of
    if loans:
        reading.others, reading.new, reading.lacking = loans.others(), loans.new(), loans.lacking
        reading.bad_rows = loans.bad_rows
        if pd.notna(loans.as_of):
            reading.as_of, reading.windowed = f"{loans.as_of:%Y-%m-%d}", True
    reading.by = plan.by.name if plan.by else ""
    parts = _parts(splits[plan.by], reading) if plan.by else {}
    return Checkup(whole, reading, parts, _periods(splits[plan.when]) if plan.when else {})


def _without(part: Batch, exclude: dict[str, list[str]]) -> Batch:
    """Without the rows that training would have set aside for their values."""
    if not exclude:
        return part
    unwanted = [rows_with(outcome_levels(part.cells[name]), exclude[name]) for name in exclude]
    kept = ~np.any(unwanted, axis=0)
    return Batch(
        size=int(kept.sum()),
        values={name: values[kept] for name, values in part.values.items()},
        unreadable={name: cells[kept] for name, cells in part.unreadable.items()},
        cells={name: cells.filter(kept) for name, cells in part.cells.items()},
    )


def _periods(segments: Segments) -> dict[str, Counts]:
    counts = segments.counts
    return {name: counts[name] for name in segments.periods if counts[name].weight.any()}


def _parts(segments: Segments, whole: Reading) -> dict[str, Checkup]:
    reading = Reading(as_of=whole.as_of, windowed=whole.windowed)
    guests = guests_among(segments.counts)
    return {
        name: Checkup(counts, reading, apart=name not in segments.periods, guests=guests[name])
        for name, counts in segments.counts.items()
        if counts.rows.sum() >= FEW and counts.weight.any()
    }
