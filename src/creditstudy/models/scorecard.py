"""The scorecard: a few monotone bins per column, and one weight on each column's WoE."""

import numpy as np

from creditstudy.cache import shared
from creditstudy.features.bins import Tally
from creditstudy.features.candidates import candidates
from creditstudy.features.monotone import coarsen, likelihood_ratio
from creditstudy.models.additive import Additive
from creditstudy.solvers.descent import descend
from creditstudy.solvers.design import from_bins
from creditstudy.table.rows import Rows

L2 = 4.0  # A prior standard deviation of 0.5 on each weight; it also keeps the optimum finite.


@shared
def fit(rows: Rows) -> Additive:
    tallies = {}
    for name, fine in candidates(rows).items():
        coarse = coarsen(fine, rows.study.max_bins)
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
        descent = descend(design, rows.y, l2=l2)
        # A negative weight would award points against the column's own evidence.
        if (descent.weights[1:] > 0).all():
            break
        tallies = {
            n: t for (n, t), w in zip(tallies.items(), descent.weights[1:], strict=True) if w > 0
        }
    bins = {name: t.bins for name, t in tallies.items()}
    model = Additive(bins, blocks, l2 / len(rows), descent.weights, descent.converged)
    return model.finish("scorecard", rows, tallies)


def _earns_its_place(coarse: Tally, fine: Tally) -> bool:
    """AIC against a constant, with a further charge for having searched among the fine bins."""
    df = np.count_nonzero(coarse.count) - 1
    charge = 2 * df + np.log(max(fine.bins.ordinary, 1))
    return bool(df and likelihood_ratio(coarse.good, coarse.bad) > charge)
