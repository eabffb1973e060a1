"""Ridge on thresholds: many fine bins per column, held close to their neighbours by a penalty."""

import numpy as np
from scipy.special import ndtri

from creditstudy.arrays import Array
from creditstudy.cache import shared
from creditstudy.features.bins import Tally
from creditstudy.features.candidates import candidates
from creditstudy.models.additive import Additive
from creditstudy.solvers.design import from_bins
from creditstudy.solvers.evidence import learn_penalties
from creditstudy.solvers.newton import newton
from creditstudy.table.rows import Rows

# How large each kind of effect is expected to be, against a step between neighbouring bins.
TREND, LEVEL, BLANK = 1.5, 1.5, 2.0


@shared
def fit(rows: Rows) -> Additive:
    tallies = candidates(rows)
    blocks = {name: features(fine) for name, fine in tallies.items()}
    group = np.repeat(np.arange(len(blocks)), [block.shape[1] for block in blocks.values()])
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
    """Each bin's features. For numbers: a step at each edge, and a trend across all of them."""
    k, indicator = fine.bins.ordinary, np.eye(fine.bins.size)
    apart = BLANK * indicator[:, k:][:, fine.count[k:] > 0]  # Special codes and blanks.
    if fine.bins.groups is not None:
        return np.hstack([LEVEL * indicator[:, :k], apart])
    share = (fine.count[:k] + 0.5) / (fine.count[:k] + 0.5).sum()
    position = ndtri(np.cumsum(share) - share / 2)  # Where the bin sits, on a normal scale.
    steps = np.tri(k, k - 1, -1) * np.sqrt(np.diff(position))
    ordered = np.column_stack([steps, TREND * position])
    return np.hstack([indicator[:, :k] @ (ordered - share @ ordered), apart])
