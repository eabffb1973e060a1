"""Round fitted log-odds to a table of whole points."""

from collections.abc import Iterable
from itertools import groupby
from typing import Any

import numpy as np
import pandas as pd
from msgspec.structs import asdict

from creditstudy.card.bands import Band
from creditstudy.card.card import Card
from creditstudy.card.characteristic import Characteristic, Line, reason_for
from creditstudy.common.arrays import Array
from creditstudy.common.few import FEW
from creditstudy.data.rows import Rows
from creditstudy.features.binning import Tally, counted
from creditstudy.features.bins import Bin, Bins
from creditstudy.features.disguise import shown_counts
from creditstudy.features.edges import is_short
from creditstudy.models.limits import limits_of
from creditstudy.read.numbers import ordinary
from creditstudy.solvers.metrics import cuts
from creditstudy.study.settings import Recipe

OTHER_SHARE = 0.01  # Where rare levels hold this share of the rows, any other level gets points.


def tabulate(
    model: str,
    rows: Rows,
    recipe: Recipe,
    intercept: float,
    effects: dict[str, tuple[Tally, Array]],
) -> Card:
    """Columns that round to nothing go. The cut-off is still unset."""
    characteristics = []
    for name, (tally, effect) in effects.items():
        effect = tally.evened(effect, recipe.rare_rows)
        average = np.average(effect, weights=tally.count)
        intercept += average
        points = np.round((effect - average) * recipe.points.per_log_odds).astype(int)
        if len(set(points[with_points(tally, rows, recipe)])) > 1:
            characteristics.append(characteristic(rows, name, recipe, *_joined(tally, points)))
    return Card(
        model=model,
        scale=recipe.points,
        base_points=round(recipe.points.points(intercept)),
        cutoff=0,
        characteristics=most_telling_first(characteristics),
    )


def most_telling_first(table: Iterable[Characteristic]) -> tuple[Characteristic, ...]:
    def spread(each: Characteristic) -> float:
        weight = [(line.good or 0) + (line.bad or 0) + 1e-9 for line in each.lines]
        return float(np.cov(each.points[:-1], aweights=weight, ddof=0))

    return tuple(sorted(table, key=spread, reverse=True))


def with_points(tally: Tally, rows: Rows, recipe: Recipe) -> Array:
    """Which bins get points. All but ranges need enough applicants of their own."""
    ranges = tally.bins.ordinary if tally.bins.groups is None else 0
    scored = tally.rows > 0
    scored[ranges:] &= ~tally.private(recipe.rare_rows)[ranges:]
    scored[-1] &= tally.people[-1] >= OTHER_SHARE * rows.people
    return scored


def _joined(tally: Tally, points: Array) -> tuple[Tally, Array]:
    """Neighbours with equal points share a line. Levels with no order are sorted by points."""
    k = tally.bins.ordinary
    if tally.stated or not k:
        return tally, points
    order = np.arange(k) if tally.ordered else np.argsort(points[:k], kind="stable")
    starts = np.flatnonzero(np.r_[True, np.diff(points[order]) != 0])
    return tally.merged(order, starts), np.r_[points[order[starts]], points[k:]]


def characteristic(
    rows: Rows, name: str, recipe: Recipe, tally: Tally, points: Array
) -> Characteristic:
    """One column's lines in the table, with no outcomes where they would be a few people's."""
    bins, counts = tally.bins, shown_counts(tally, rows, name, recipe)
    scored = with_points(tally, rows, recipe)
    sources = list(range(bins.unknown))  # For each line, the bin whose counts and points it takes.
    limits, whole = None, False
    if rows.columns[name].numeric:
        x, once = ordinary(rows.X[name], bins.special), ordinary(rows.once(name), bins.special)
        ends = _only_values(x, once, recipe.rare_rows)
        if ends is not None and len(ends) <= bins.ordinary and not tally.stated:
            limits = (min(ends, default=0.0), max(ends, default=0.0))
            sources = [bins.unknown, *range(len(ends)), *sources[bins.ordinary :]]
            bins = Bins(special=(*ends, *bins.special))  # As with 0 and 1: there is no range.
        else:
            limits = limits_of(rows.columns[name], x, once, bins, recipe)
            whole = bool((x == np.floor(x)).all()) and all(map(float.is_integer, bins.edges))
    blank = tally.bins.blank
    if name in rows.unreadable and rows.unreadable[name].sum() == counts[0, blank]:
        counts[:, blank], scored[blank] = 0, False  # None was really blank.

    def line(answers: Bin, k: int) -> Line:
        fields = with_counts(answers, counts[:, k])
        return Line(**fields, points=int(points[k]) if scored[k] else None)

    lines = [line(answers, k) for answers, k in zip(bins, sources, strict=True)]
    if scored[-1]:
        lines.append(line(Bin(other=True), bins.unknown))
    fields = asdict(rows.columns[name])
    levels = {level for each in lines for level in each.levels}
    fields["codes"] = {code: level for code, level in fields["codes"].items() if level in levels}
    order = (level if level in levels else "" for level in recipe.order.get(name, []))
    return Characteristic(
        **fields,
        reason=reason_for(name, recipe.reasons),
        whole=whole,
        limits=limits,
        order=tuple(level for level, _ in groupby(order)),
        lines=tuple(lines),
    )


def _only_values(x: Array, once: Array, rare: int) -> tuple[float, ...] | None:
    """The values of a column that has at most two, if they are plain and common."""
    ends = tuple(sorted({float(x.min()), float(x.max())})) if len(x) else ()
    only = sum(np.count_nonzero(x == end) for end in ends) == len(x)
    common = all(np.count_nonzero(once == end) >= rare for end in ends)
    return ends if only and common and all(map(is_short, ends)) else None


def with_counts(answers: Bin, counts: Array) -> dict[str, Any]:
    """The fields of a line or a band. A count that is NaN is not to be shown."""
    whole = (int(n) if n.is_integer() else n for n in counts.tolist())
    rows, good, bad = (None if np.isnan(n) else n for n in whole)
    return asdict(answers) | {"rows": rows, "good": good, "bad": bad}


def score_bands(rows: Rows, points: Array) -> tuple[Band, ...]:
    """The rows by tenths of their points, as nearly as ties allow. None is just a few people."""
    values = pd.Series(points, dtype=float)
    edges = np.unique(cuts(points, 10, rows.weight)).astype(float)
    tally = counted(Bins(tuple(edges[edges < points.max()].tolist())), values, rows)
    tally = tally.widened(FEW)
    counts = tally.counts.T[: tally.bins.ordinary]
    return tuple(Band(**with_counts(*band)) for band in zip(tally.bins, counts, strict=False))
