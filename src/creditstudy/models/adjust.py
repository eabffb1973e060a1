"""An analyst's adjustments, made to the automatic table so that all other lines hold still.

1. Each characteristic is kept, removed, or given new lines.
2. New lines with no stated points get theirs from one regression, beside the kept characteristics.
3. With all new points fixed, each kept characteristic's points are multiplied by a fitted weight.
"""

from dataclasses import dataclass, replace

import numpy as np
from msgspec import structs

from creditstudy.card.characteristic import Characteristic
from creditstudy.common.arrays import Array
from creditstudy.data.rows import Rows
from creditstudy.features.binning import Tally, counted
from creditstudy.models import regroup
from creditstudy.models.additive import Additive, Curves, design, with_cutoff
from creditstudy.models.ladders import ladder
from creditstudy.models.points import characteristic, most_telling_first
from creditstudy.solvers.distil import PRIOR
from creditstudy.solvers.newton import newton
from creditstudy.study.settings import Adjustment, Recipe

UNCHANGED = Adjustment()


@dataclass(frozen=True)
class Draft:
    """A characteristic whose points are still open. The arrays go by its bins."""

    each: Characteristic
    tally: Tally
    points: Array
    follows: Array  # Whose points each bin takes: its own, or for a stated `blank` that answer's.
    stated: int = 0  # So many of the first lines have the analyst's points.

    @property
    def scored(self) -> Array:
        """Which bins have points."""
        own = np.array([line.points is not None for line in self.each.lines] + [False])
        own[: self.stated] = True
        return own[self.follows]

    def rounded(self, points: Array) -> "Draft":
        """With whole points. Unless some are stated, the average applicant scores 0."""
        points = points[self.follows]
        if not self.stated and self.tally.count @ self.scored:
            points = points - np.average(points, weights=self.tally.count * self.scored)
        return replace(self, points=np.round(points) * self.scored)

    def finished(self) -> Characteristic:
        lines = (
            structs.replace(line, points=int(points) if scored else None)
            for line, points, scored in zip(self.each.lines, self.points, self.scored, strict=False)
        )
        weight = self.tally.count * self.scored + 1e-9
        average = round(np.average(self.points, weights=weight)) if self.stated else 0
        return structs.replace(self.each, lines=tuple(lines), average=average)


def adjusted(automatic: Additive, rows: Rows, recipe: Recipe) -> Additive:
    regroup.check(rows, recipe)
    table = {each.name: each for each in automatic.card.characteristics}
    omitted, kept, new = dict(automatic.omitted), {}, {}
    for name in table | recipe.adjust:
        change = recipe.adjust.get(name, UNCHANGED)
        if change.remove:
            omitted |= {name: "removed"} if name in rows.X else {}
        elif name in table and not (change.edges or change.groups):
            kept[name] = _draft(table[name], rows, recipe)
        else:
            omitted.pop(name, None)
            new[name] = _with_new_lines(name, table.get(name), rows, recipe)
    penalties = dict(zip(automatic.curves.tallies, automatic.curves.l2[1:], strict=True))
    turns = {name: "turn" for name in new if name in table and table[name].turns}
    shapes = structs.replace(recipe, direction=turns | recipe.direction)
    new = _with_fitted_lines(kept, new, penalties, rows, shapes)
    while True:
        curves = _regression(kept, new, {}, penalties, rows, recipe)
        weights = dict(zip(kept, curves.weights[1:], strict=True))
        if not (contrary := [name for name in kept if weights[name] <= 0]):
            break
        omitted |= dict.fromkeys(contrary, "contrary")
        kept = {name: kept[name] for name in kept if name not in contrary}

    scale, intercept = recipe.points, curves.weights[0]
    for name, effect in curves.effects().items():
        kept[name] = kept[name].rounded(effect * scale.per_log_odds)
    card = structs.replace(
        automatic.card,
        base_points=round(scale.points(intercept)),
        characteristics=most_telling_first(each.finished() for each in (kept | new).values()),
    )
    return replace(with_cutoff(card, curves, rows, recipe), omitted=omitted)


def _draft(each: Characteristic, rows: Rows, recipe: Recipe) -> Draft:
    bins, change = each.bins, recipe.adjust.get(each.name, UNCHANGED)
    follows, points = np.arange(bins.size), each.points[: bins.size].astype(float)
    if change.blank is not None:
        follows[bins.blank] = bins.assign(regroup.blank_answer(rows, each.name, recipe))[0]
    tally = counted(bins, rows.X[each.name], rows)
    if change.points:  # Its other lines start from the average of these.
        own = slice(len(change.points))
        points[:] = np.average(change.points, weights=tally.count[own] + 1e-9)
        points[own] = change.points
    return Draft(each, tally, points, follows, len(change.points)).rounded(points)


def _with_new_lines(name: str, now: Characteristic | None, rows: Rows, recipe: Recipe) -> Draft:
    tally = regroup.regrouped(rows, name, recipe, now)
    each = characteristic(rows, name, recipe, tally, np.zeros(tally.bins.size))
    draft = _draft(each, rows, recipe)
    return draft if each.numeric else replace(draft, tally=tally)  # It knows the levels' order.


def _with_fitted_lines(
    kept: dict[str, Draft],
    new: dict[str, Draft],
    penalties: dict[str, float],
    rows: Rows,
    recipe: Recipe,
) -> dict[str, Draft]:
    """Ranges and ordered levels are then held to a shape, as in the automatic table."""
    free = {}
    for name, draft in new.items():
        lines = [k for k in np.unique(draft.follows[draft.scored]) if k >= draft.stated]
        free[name] = np.equal.outer(draft.follows, lines).astype(float)
    if not any(block.size for block in free.values()):
        return new
    effects, done = _regression(kept, new, free, penalties, rows, recipe).effects(), {}
    for name, draft in new.items():
        points = draft.points + effects[name] * recipe.points.per_log_odds
        if draft.tally.ordered > 1 and not draft.stated:
            steps = ladder(name, draft.tally, points, rows, recipe)
            if steps.shape:
                weight = draft.tally.count[steps.order]
                points[steps.order] = steps.shape.nearest(points[steps.order], weight)
            points = draft.tally.evened(points, recipe.rare_rows)
        done[name] = draft.rounded(points)
    return done


def _regression(
    kept: dict[str, Draft],
    new: dict[str, Draft],
    free: dict[str, Array],
    penalties: dict[str, float],
    rows: Rows,
    recipe: Recipe,
) -> Curves:
    """A weight for each kept characteristic and each `free` line, around the new ones' points."""
    blocks, l2 = {}, [0.0]
    for name, draft in kept.items():  # At unit variance, which is what their penalties are for.
        spread = np.sqrt(np.average(draft.points**2, weights=draft.tally.count))
        blocks[name] = draft.points[:, None] / (spread or 1)
        l2.append(penalties[name] + 1e-9)
    for name, block in free.items():
        blocks[name] = block
        l2 += [PRIOR / rows.weight.sum()] * block.shape[1]
    tallies = {name: (kept | new)[name].tally for name in blocks}
    given = {
        name: (draft.tally.bins, draft.points / recipe.points.per_log_odds)
        for name, draft in new.items()
    }
    curves = Curves(tallies, blocks, np.array(l2), np.zeros(len(l2)), given)
    X, offset = design(tallies, blocks, rows), curves.offset(rows)
    fit = newton(X, rows.y, curves.l2 * rows.weight.sum(), row_weight=rows.weight, offset=offset)
    return replace(curves, weights=fit.weights)
