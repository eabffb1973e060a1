"""Ridge on thresholds: many fine bins per column, held close to their neighbours by a penalty."""

import numpy as np
from scipy.special import ndtri

from creditstudy.arrays import Array
from creditstudy.cache import shared
from creditstudy.features.bins import CLOSE_QUANTILES, QUANTILES, Tally
from creditstudy.features.candidates import candidates
from creditstudy.models.additive import Additive
from creditstudy.solvers.design import from_bins
from creditstudy.solvers.evidence import learn_penalties
from creditstudy.solvers.newton import newton
from creditstudy.table.rows import Rows

# How large each kind of effect is expected to be, against a step between neighbouring bins.
TREND, BEND, LEVEL, BLANK = 1.0, 0.3, 1.5, 2.0
FEW_NUMBERS = 15  # Up to this many numeric columns, twice as many bins are affordable.


@shared
def fit(rows: Rows) -> Additive:
    few = rows.X.select_dtypes(float).shape[1] <= FEW_NUMBERS
    tallies = candidates(rows, quantiles=CLOSE_QUANTILES if few else QUANTILES)
    blocks = {name: features(fine) for name, fine in tallies.items()}
    sizes = [  # A column's steps share one penalty, and its other weights another.
        size
        for name, fine in tallies.items()
        for size in (len(fine.bins.edges), blocks[name].shape[1] - len(fine.bins.edges))
        if size
    ]
    group = np.repeat(np.arange(len(sizes)), sizes)
    bins = {name: fine.bins for name, fine in tallies.items()}
    model = Additive(bins, blocks, np.empty(0), np.empty(0))
    design = from_bins([fine.codes for fine in tallies.values()], list(blocks.values()), len(rows))
    distinct = rows.one_each()  # Copies of a row would pass for further evidence.
    l2, start = learn_penalties(
        design if distinct is rows else model.design(distinct), distinct.y, group
    )
    model.l2 = l2 / len(distinct)
    model.weights = newton(design, rows.y, model.l2 * len(rows), start).weights
    return model.finish("ridge", rows, tallies)


def features(fine: Tally) -> Array:
    """Each bin's features. For numbers: a step at each edge, and a trend and a bend overall."""
    k, indicator = fine.bins.ordinary, np.eye(fine.bins.size)
    apart = BLANK * indicator[:, k:][:, fine.count[k:] > 0]  # Special codes and blanks.
    if fine.bins.groups is not None:
        return np.hstack([LEVEL * indicator[:, :k], apart])
    share = (fine.count[:k] + 0.5) / (fine.count[:k] + 0.5).sum()
    position = ndtri(np.cumsum(share) - share / 2)  # Where the bin sits, on a normal scale.
    steps = np.tri(k, k - 1, -1) * np.sqrt(np.diff(position))
    ordered = np.column_stack([steps, TREND * position, BEND * position**2])
    return np.hstack([indicator[:, :k] @ (ordered - share @ ordered), apart])
