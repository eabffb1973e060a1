"""The scorecard: a few monotone bins per column, and one weight on each column's WoE."""

import numpy as np

from creditstudy.data.rows import Rows
from creditstudy.features.candidates import candidates
from creditstudy.features.monotone import coarsen
from creditstudy.features.tally import Tally, likelihood_ratio
from creditstudy.memory import remembered
from creditstudy.models.additive import Additive, Curves, finish
from creditstudy.settings import DEFAULTS, Recipe
from creditstudy.solvers.descent import descend
from creditstudy.solvers.design import from_bins

L2 = 4.0  # A prior standard deviation of 0.5 on each weight; it also keeps the optimum finite.


@remembered
def fit(rows: Rows, recipe: Recipe = DEFAULTS) -> Additive:
    tallies = {}
    for name, fine in candidates(rows, recipe).items():
        coarse = coarsen(fine, recipe.max_bins)
        if _earns_its_place(coarse, fine):
            tallies[name] = coarse
    while True:
        # WoE at unit variance gives a round valley, which gradient descent crosses quickly.
        means = [np.average(t.woe, weights=t.count) for t in tallies.values()]
        scales = np.sqrt([np.cov(t.woe, aweights=t.count, ddof=0) for t in tallies.values()])
        blocks = {
            name: (t.woe[:, None] - mean) / scale
            for (name, t), mean, scale in zip(tallies.items(), means, scales, strict=True)
        }
        design = from_bins([t.codes for t in tallies.values()], list(blocks.values()), len(rows))
        l2 = np.r_[0, L2 / scales**2]
        descent = descend(design, rows.y, l2=l2, row_weight=rows.weight)
        # A negative weight would award points against the column's own evidence.
        if (descent.weights[1:] > 0).all():
            break
        tallies = {
            n: t for (n, t), w in zip(tallies.items(), descent.weights[1:], strict=True) if w > 0
        }
    bins = {name: t.bins for name, t in tallies.items()}
    curves = Curves(bins, blocks, l2 / rows.weight.sum(), descent.weights)
    return finish("scorecard", curves, tallies, rows, recipe)


def _earns_its_place(coarse: Tally, fine: Tally) -> bool:
    """AIC against a constant, with a further charge for having searched among the fine bins."""
    df = np.count_nonzero(coarse.count) - 1
    charge = 2 * df + np.log(max(fine.bins.ordinary, 1))
    return bool(df and likelihood_ratio(coarse.good, coarse.bad) > charge)
