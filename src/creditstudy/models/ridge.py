"""Ridge on thresholds: many fine bins per column, held close to their neighbours by a penalty."""

import numpy as np
from scipy.special import ndtri

from creditstudy.arrays import Array
from creditstudy.bins import Bins
from creditstudy.data.rows import Rows
from creditstudy.features.candidates import candidates
from creditstudy.features.fine import CLOSE_QUANTILES, QUANTILES
from creditstudy.features.tally import Tally
from creditstudy.memory import remembered
from creditstudy.models.additive import Additive, Curves, design, finish
from creditstudy.settings import DEFAULTS, Recipe
from creditstudy.solvers.design import from_bins
from creditstudy.solvers.evidence import learn_penalties
from creditstudy.solvers.newton import newton

# How large each kind of effect is expected to be, against a step between neighbouring bins.
TREND, BEND, LEVEL, BLANK = 1.0, 0.3, 1.5, 2.0
FEW_NUMBERS = 15  # Up to this many numeric columns, twice as many bins are affordable.


@remembered
def fit(rows: Rows, recipe: Recipe = DEFAULTS) -> Additive:
    quantiles = CLOSE_QUANTILES if len(rows.numbers) <= FEW_NUMBERS else QUANTILES
    tallies = candidates(rows, recipe, quantiles=quantiles)
    bins = {name: fine.bins for name, fine in tallies.items()}
    blocks = {name: features(fine) for name, fine in tallies.items()}
    X = from_bins([fine.codes for fine in tallies.values()], list(blocks.values()), len(rows))
    distinct = rows.one_each()  # Copies of a row would pass for further evidence.
    once = X if distinct is rows else design(bins, blocks, distinct)
    l2, start = learn_penalties(once, distinct.y, _groups(bins, blocks), distinct.weight)
    l2 /= distinct.weight.sum()
    weights = newton(X, rows.y, l2 * rows.weight.sum(), start, rows.weight).weights
    return finish("ridge", Curves(bins, blocks, l2, weights), tallies, rows, recipe)


def _groups(bins: dict[str, Bins], blocks: dict[str, Array]) -> Array:
    """Each weight's penalty: a column's steps share one, and its other weights another."""
    sizes = []
    for name, block in blocks.items():
        steps = len(bins[name].edges)
        sizes += [size for size in (steps, block.shape[1] - steps) if size]
    return np.repeat(np.arange(len(sizes)), sizes)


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
