"""From probabilities to decisions: approve when p_good is at least the cut-off."""

from collections.abc import Callable

import numpy as np

from creditstudy.arrays import Array
from creditstudy.models.protocol import Predictions
from creditstudy.settings import Recipe


def choose_cutoff(
    recipe: Recipe, fitted: Callable[[], Predictions], left_out: Callable[[], Predictions]
) -> float:
    """By the study's approval rate, else its costs, else the accuracy of the rows left out."""
    if recipe.approval_rate:
        _, p, weight = fitted()
        cutoffs, above = _gaps(p, weight)
        return float(cutoffs[np.abs(above / weight.sum() - recipe.approval_rate).argmin()])
    if recipe.costs:  # Break even: (1 - p) * approve_bad = p * decline_good.
        return recipe.costs.approve_bad / (recipe.costs.approve_bad + recipe.costs.decline_good)
    y, p, weight = left_out()
    cutoffs, gain = _gaps(p, np.where(y == 1, weight, -weight))
    best = cutoffs[gain == gain.max()]
    return float(best[np.abs(best - 0.5).argmin()])


def _gaps(p: Array, values: Array) -> tuple[Array, Array]:
    """A cut-off inside each gap between probabilities, and the sum of the values above it."""
    distinct, where = np.unique(p, return_inverse=True)
    low, high = np.r_[0, distinct], np.r_[distinct, 1]
    cutoffs = np.where((low < 0.5) & (high > 0.5), 0.5, (low + high) / 2)
    return cutoffs, np.r_[np.cumsum(np.bincount(where, values)[::-1])[::-1], 0]


def policy(recipe: Recipe) -> str:
    """How the cut-off is chosen, to follow "The cut-off …"."""
    if recipe.approval_rate:
        return f"comes closest to the study's target of approving {recipe.approval_rate:.0%}"
    if recipe.costs:
        return (
            f"breaks even when approving a bad applicant costs {recipe.costs.approve_bad:g} "
            f"and declining a good one costs {recipe.costs.decline_good:g}"
        )
    return "gives the best leave-one-out accuracy, as the study states no costs or approval rate"
