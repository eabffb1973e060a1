"""Meet a target approval rate over everyone who applied, the declined included."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from msgspec.structs import replace

from creditstudy.card.card import Card
from creditstudy.card.characteristic import Characteristic, Line
from creditstudy.common.arrays import Array
from creditstudy.data.rows import Rows
from creditstudy.features.binning import counted
from creditstudy.features.bins import Bins
from creditstudy.features.disguise import shown_counts
from creditstudy.features.edges import roundest
from creditstudy.models.points import score_bands, with_counts
from creditstudy.study.settings import Recipe

CLOSE = 0.02  # A target that is met so nearly needs no extra line.


@dataclass(frozen=True)
class Everyone:
    parts: tuple[Rows, Rows]
    weight: Array  # Adding up to 1.

    def decided(self, card: Card) -> Array:
        """Each row's points, approval and referral, one above the other."""
        return np.hstack([card.decisions(rows.X, rows.unreadable) for rows in self.parts])

    def approved(self, card: Card) -> float:
        return float(self.weight @ self.decided(card)[1])


def for_everyone(card: Card, rows: Rows, others: Rows, recipe: Recipe, part: float = 1) -> Card:
    """The card whose approvals, of the rows and of `others`, come closest to the recipe's share.

    If the rows are a `part` of the training rows, the others count for that part too.
    """
    assert recipe.approval_rate
    rate, weight = recipe.approval_rate, np.r_[rows.weight, part * others.weight]
    everyone = Everyone((rows, others), weight / weight.sum())
    points, _, referred = everyone.decided(card)
    approved = (
        pd.Series(np.where(referred, 0, everyone.weight)).groupby(points).sum()[::-1].cumsum()
    )
    nearest = replace(card, cutoff=int((approved - rate).abs().idxmin()))
    if (approved - rate).abs().min() <= CLOSE or approved.max() < rate:
        return nearest
    generous = replace(card, cutoff=int((approved >= rate).idxmax()))
    options = [nearest, *_tie_breaks(generous, everyone, recipe)]
    misses = [max(abs(everyone.approved(each) - rate), CLOSE) for each in options]
    best = options[int(np.argmin(misses))]
    return replace(best, bands=score_bands(rows, best.decisions(rows.X).points))


def _tie_breaks(card: Card, everyone: Everyone, recipe: Recipe) -> Iterator[Card]:
    """Cards that approve fewer of those who tie at the cut-off.

    The declined lie beyond the training rows, so they pile up on few ranges. Cutting such a range
    in two, with one point less for its worse end, parts them.
    """
    points, approved, _ = everyone.decided(card)
    excess = everyone.weight @ approved - (recipe.approval_rate or 0)
    tied = (points == card.cutoff) & (approved == 1)
    for j, each in enumerate(card.characteristics):
        steps = np.diff(each.points[: each.bins.ordinary])
        rising = bool((steps > 0).all())
        if not each.bins.edges or each.name in recipe.edges or not (rising or (steps < 0).all()):
            continue
        values = pd.concat([rows.X[each.name] for rows in everyone.parts], ignore_index=True)
        line = each.bins.assign(values)
        k = int(np.bincount(line, everyone.weight * tied)[: each.bins.ordinary].argmax())
        piled = tied & (line == k)
        weights = pd.Series(everyone.weight[piled]).groupby(values.to_numpy()[piled]).sum()
        if len(weights) > 1:
            wanted_below = excess if rising else weights.sum() - excess
            below = int((weights.cumsum().iloc[:-1] - wanted_below).abs().argmin())
            edge = _edge(weights.index.to_numpy(), below)
            if cut := _cut(each, k, edge, rising, everyone.parts[0], recipe):
                table = (*card.characteristics[:j], cut, *card.characteristics[j + 1 :])
                yield replace(card, characteristics=table)


def _edge(values: Array, below: int) -> float:
    """A round number above about so many of these sorted values, and below the largest."""
    slack = len(values) // 50
    low, high = values[max(below - slack, 0)], values[min(below + 1 + slack, len(values) - 1)]
    return roundest(low, np.nextafter(high, low))


def _cut(
    each: Characteristic, k: int, edge: float, rising: bool, rows: Rows, recipe: Recipe
) -> Characteristic | None:
    """With line k in two. None if either part would describe just a few training rows."""
    line = each.lines[k]
    points = line.points or 0
    low = replace(line, up_to=edge, points=points - 1 if rising else points)
    high = replace(line, over=edge, points=points if rising else points - 1)
    lines = (*each.lines[:k], low, high, *each.lines[k + 1 :])
    tally = counted(Bins.of(lines, numeric=True), rows.X[each.name], rows)
    if tally.private(recipe.rare_rows)[k : k + 2].any():
        return None
    counts = shown_counts(tally, rows, each.name, recipe)
    low, high = (Line(**with_counts(lines[j], counts[:, j])) for j in (k, k + 1))
    return replace(each, lines=(*each.lines[:k], low, high, *each.lines[k + 1 :]))
