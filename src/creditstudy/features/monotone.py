"""Supervised binning: merge fine bins until the good rate runs one way, in clear steps."""

import numpy as np

from creditstudy.data.rows import Rows
from creditstudy.features.candidates import candidates
from creditstudy.features.tally import Tally
from creditstudy.settings import Recipe
from creditstudy.solvers.shapes import cut, shape_of

PRICE = 4  # Of a bin, in chi-square: AIC's 2 for its rate, and as much for choosing its edge.


def monotone_bins(rows: Rows, recipe: Recipe) -> dict[str, Tally]:
    return {name: coarsen(fine, recipe.max_bins) for name, fine in candidates(rows, recipe).items()}


def coarsen(fine: Tally, max_bins: int) -> Tally:
    """Merge ordinary bins. Numbers keep their order; levels are first sorted by good rate."""
    k = fine.bins.ordinary
    if fine.stated or k < 2:
        return fine
    order = np.arange(k) if fine.ordered == k else np.argsort(fine.woe[:k], kind="stable")
    good, count = fine.good[order], fine.count[order]
    rates = shape_of(good, count - good, may_turn=False).nearest(good / count, count)
    overall = good.sum() / count.sum()
    starts = cut(rates, count, count, 0, max_bins, PRICE * overall * (1 - overall))
    return fine.merged(np.split(order, starts[1:]))
