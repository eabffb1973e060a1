"""Round fitted log-odds to a table of whole points."""

from itertools import compress

import numpy as np
from msgspec.structs import asdict

from creditstudy.arrays import Array
from creditstudy.bins import Bins
from creditstudy.card.card import Card
from creditstudy.card.characteristic import Characteristic, Line
from creditstudy.data.rows import Rows
from creditstudy.features.fine import roundest
from creditstudy.features.tally import Tally
from creditstudy.settings import Scale


def tabulate(
    model: str, rows: Rows, scale: Scale, intercept: float, effects: dict[str, tuple[Tally, Array]]
) -> Card:
    """Columns that round to nothing go; the most telling come first. The cut-off is still unset."""
    characteristics, spread = [], {}
    for name, (tally, effect) in effects.items():
        average = np.average(effect, weights=tally.count)
        intercept += average
        points = np.round((effect - average) * scale.per_log_odds).astype(int)
        spread[name] = np.average(points**2, weights=tally.count)
        if np.ptp(points[tally.count > 0]):
            characteristics.append(_characteristic(rows, name, tally, points))
    return Card(
        model=model,
        scale=scale,
        base_points=round(scale.points(intercept)),
        cutoff=0,
        characteristics=tuple(sorted(characteristics, key=lambda each: -spread[each.name])),
    )


def _characteristic(rows: Rows, name: str, tally: Tally, points: Array) -> Characteristic:
    """Bins with equal points share a line. An answer that no training row gave gets no points."""
    bins, limits = tally.bins, None
    known = (tally.count > 0) | (np.arange(bins.size) < bins.ordinary)
    known[bins.blank] &= name not in rows.never_blank
    scored = [int(p) if ok else None for p, ok in zip(points, known, strict=True)]
    ordinary, apart = scored[: bins.ordinary], scored[bins.ordinary : bins.unknown]
    if not rows.columns[name].numeric:
        merged, into = np.unique(points[: bins.ordinary], return_inverse=True)
        lines = _lines(bins.merged(into)[0], [*merged.tolist(), *apart])
    else:
        x = rows.X[name].to_numpy()[tally.codes < bins.ordinary]
        limits = low, high = (float(x.min()), float(x.max())) if len(x) else (0.0, 0.0)
        if not tally.stated and ((x == low) | (x == high)).all():  # As in 0 and 1: nothing between.
            ends = dict.fromkeys(limits if len(x) else ())
            values = [ordinary[np.searchsorted(bins.edges, end)] for end in ends]
            lines = _lines(Bins(special=(*ends, *bins.special)), [None, *values, *apart])
        else:
            jumps = np.r_[True, np.diff(points[: bins.ordinary]) != 0]
            lines = _lines(
                bins.merged(np.cumsum(jumps) - 1)[0], [*compress(ordinary, jumps), *apart]
            )
            limits = _limits(low, high)
    fields = asdict(rows.columns[name])
    levels = {level for line in lines for level in line.levels}
    fields["codes"] = {code: level for code, level in fields["codes"].items() if level in levels}
    return Characteristic(**fields, limits=limits, lines=lines)


def _lines(bins: Bins, points: list[int | None]) -> tuple[Line, ...]:
    return tuple(Line(**asdict(each), points=p) for each, p in zip(bins, points, strict=True))


def _limits(low: float, high: float) -> tuple[float, float]:
    """Round numbers one to two training ranges beyond the data.

    Below data that was never negative, the limit is a tenth to a fifth of its least value.
    """
    span = high - low
    floor = roundest(low - 2 * span, low - span)
    if low >= 0:
        floor = max(floor, roundest(low / 10, low / 5))
    return floor, roundest(high + span, high + 2 * span)
