"""From probabilities to decisions: approve when p_good is at least the cut-off."""

from collections.abc import Callable

import numpy as np

from creditstudy.arrays import Array
from creditstudy.study import Study


def choose_cutoff(
    study: Study, fitted: Array, left_out: Callable[[], tuple[Array, Array]]
) -> float:
    """By the study's approval rate, else its costs, else the accuracy of (y, p) left out."""
    if study.approval_rate:
        cutoffs, above = _gaps(fitted, np.ones(len(fitted)))
        return float(cutoffs[np.abs(above / len(fitted) - study.approval_rate).argmin()])
    if study.costs:  # Break even: (1 - p) * approve_bad = p * decline_good.
        return study.costs.approve_bad / (study.costs.approve_bad + study.costs.decline_good)
    y, p = left_out()
    cutoffs, gain = _gaps(p, 2.0 * y - 1)
    best = cutoffs[gain == gain.max()]
    return float(best[np.abs(best - 0.5).argmin()])


def _gaps(p: Array, values: Array) -> tuple[Array, Array]:
    """A cut-off inside each gap between probabilities, and the sum of the values above it."""
    distinct, where = np.unique(p, return_inverse=True)
    low, high = np.r_[0, distinct], np.r_[distinct, 1]
    cutoffs = np.where((low < 0.5) & (high > 0.5), 0.5, (low + high) / 2)
    return cutoffs, np.r_[np.cumsum(np.bincount(where, values)[::-1])[::-1], 0]


def policy(study: Study) -> str:
    """How the cut-off is chosen, to follow "The cut-off …"."""
    if study.approval_rate:
        return f"comes closest to the study's target of approving {study.approval_rate:.0%}"
    if study.costs:
        return (
            f"breaks even when approving a bad applicant costs {study.costs.approve_bad:g} "
            f"and declining a good one costs {study.costs.decline_good:g}"
        )
    return "gives the best leave-one-out accuracy, as the study states no costs or approval rate"
