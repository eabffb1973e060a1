"""Round fitted log-odds to a table of whole points."""

from typing import Any

import numpy as np
import pandas as pd
from msgspec.structs import asdict

from creditstudy.arrays import Array
from creditstudy.bins import Bin, Bins
from creditstudy.card.card import Card
from creditstudy.card.characteristic import Band, Characteristic, Line, reason_for
from creditstudy.data.rows import Rows
from creditstudy.features.fine import is_short, roundest
from creditstudy.features.tally import Tally, counted
from creditstudy.settings import Recipe
from creditstudy.solvers.metrics import cuts


def tabulate(
    model: str,
    rows: Rows,
    recipe: Recipe,
    intercept: float,
    effects: dict[str, tuple[Tally, Array]],
) -> Card:
    """Columns that round to nothing go; the most telling come first. The cut-off is still unset."""
    characteristics, spread = [], {}
    for name, (tally, effect) in effects.items():
        average = np.average(effect, weights=tally.count)
        intercept += average
        points = np.round((effect - average) * recipe.points.per_log_odds).astype(int)
        spread[name] = np.average(points**2, weights=tally.count)
        if np.ptp(points[tally.count > 0]):
            characteristics.append(_characteristic(rows, name, recipe, *_joined(tally, points)))
    return Card(
        model=model,
        scale=recipe.points,
        base_points=round(recipe.points.points(intercept)),
        cutoff=0,
        characteristics=tuple(sorted(characteristics, key=lambda each: -spread[each.name])),
    )


def _joined(tally: Tally, points: Array) -> tuple[Tally, Array]:
    """Neighbours with equal points share a line. Levels with no order are sorted by points."""
    k = tally.bins.ordinary
    if tally.stated or not k:
        return tally, points
    order = np.arange(k) if tally.ordered else np.argsort(points[:k], kind="stable")
    starts = np.flatnonzero(np.r_[True, np.diff(points[order]) != 0])
    return tally.merged(np.split(order, starts[1:])), np.r_[points[order[starts]], points[k:]]


def _characteristic(
    rows: Rows, name: str, recipe: Recipe, tally: Tally, points: Array
) -> Characteristic:
    """An answer that no training row gave gets no points."""
    bins, sources, limits, whole = tally.bins, list(range(tally.bins.unknown)), None, False
    if rows.columns[name].numeric:
        x = bins.plain(rows.X[name].to_numpy())
        limits = low, high = (float(x.min()), float(x.max())) if len(x) else (0.0, 0.0)
        ends = tuple(dict.fromkeys(limits if len(x) else ()))
        only_ends = ((x == low) | (x == high)).all() and len(ends) <= bins.ordinary
        if only_ends and not tally.stated and all(map(is_short, ends)):  # As 0 and 1: no range.
            sources = [bins.unknown, *range(len(ends)), *sources[bins.ordinary :]]
            bins = Bins(special=(*ends, *bins.special))
        else:
            limits = _limits(low, high)
            whole = bool((x == np.floor(x)).all()) and all(map(float.is_integer, bins.edges))
    counts = np.array([tally.rows, tally.good, tally.bad])
    if name in rows.never_blank:
        counts[:, tally.bins.blank] = 0
    lines = tuple(
        Line(**_counted(each, counts[:, k]), points=int(points[k]) if counts[0, k] else None)
        for each, k in zip(bins, sources, strict=True)
    )
    fields = asdict(rows.columns[name])
    levels = {level for line in lines for level in line.levels}
    fields["codes"] = {code: level for code, level in fields["codes"].items() if level in levels}
    reason = reason_for(name, recipe.reasons)
    return Characteristic(**fields, reason=reason, whole=whole, limits=limits, lines=lines)


def _counted(answers: Bin, counts: Array) -> dict[str, Any]:
    rows, good, bad = (int(n) if n.is_integer() else n for n in counts.tolist())
    return asdict(answers) | {"rows": rows, "good": good, "bad": bad}


def _limits(low: float, high: float) -> tuple[float, float]:
    """Round numbers one to two training ranges beyond the data.

    Below data that was never negative, the limit is a tenth to a fifth of its least value.
    """
    span = high - low or abs(low)
    floor = roundest(low - 2 * span, low - span)
    if low >= 0:
        floor = max(floor, roundest(low / 10, low / 5))
    return floor, roundest(high + span, high + 2 * span)


def score_bands(rows: Rows, points: Array) -> tuple[Band, ...]:
    """The rows by tenths of their points, as nearly as ties allow."""
    bins = Bins(
        tuple(
            float(edge) for edge in np.unique(cuts(points, 10, rows.weight)) if edge < points.max()
        )
    )
    tally = counted(bins, pd.Series(points, dtype=float), rows)
    counts = np.array([tally.rows, tally.good, tally.bad]).T
    return tuple(
        Band(**_counted(*band)) for band in zip(bins, counts[: bins.ordinary], strict=False)
    )
