"""Measures of probabilities p against outcomes y, where 1 is good."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import ndtri

from creditstudy.arrays import Array

Z95 = float(ndtri(0.975))


@dataclass(frozen=True)
class Interval:
    """An estimate with its 95% interval. A format applies to all three numbers."""

    value: float
    low: float
    high: float

    def __format__(self, spec: str) -> str:
        spec = spec or ".3f"
        return f"{self.value:{spec}} ({self.low:{spec}} to {self.high:{spec}})"


def _counts(y: Array, p: Array) -> tuple[Array, Array, Array]:
    """Each row's rank among the distinct probabilities, and the bads and goods at each rank."""
    rank = np.unique(p, return_inverse=True)[1]
    good = np.bincount(rank, y)
    return rank, np.bincount(rank) - good, good


def placements(y: Array, p: Array) -> Array:
    """For each row, the share of the other class that it is correctly ranked against."""
    rank, bad, good = _counts(y, p)
    bads_below = (np.cumsum(bad) - bad / 2) / bad.sum()
    goods_above = 1 - (np.cumsum(good) - good / 2) / good.sum()
    return np.where(y == 1, bads_below[rank], goods_above[rank])


def auc(y: Array, p: Array) -> float:
    """The chance that a good row outranks a bad one, ties counting half."""
    return float(placements(y, p)[y == 1].mean())


def auc_interval(y: Array, p: Array) -> Interval:
    """The AUC with DeLong's interval."""
    placed = placements(y, p)
    classes = [placed[y == k] for k in (0, 1)]
    fewest = min(map(len, classes))
    error = np.sqrt(sum(c.var(ddof=1) / len(c) for c in classes)) if fewest > 1 else np.inf
    return around_auc(float(classes[1].mean()), Z95 * error, fewest)


def around_auc(value: float, margin: float, fewest: int) -> Interval:
    """A perfect ranking has no variance, yet few rows prove little: hence the exact bound."""
    return Interval(
        value, max(min(value - margin, 0.025 ** (1 / fewest)), 0), min(value + margin, 1)
    )


def roc(y: Array, p: Array) -> tuple[Array, Array]:
    """The shares of bads and of goods approved as the cut-off falls."""
    _, bad, good = _counts(y, p)
    return np.r_[0, np.cumsum(bad[::-1])] / bad.sum(), np.r_[0, np.cumsum(good[::-1])] / good.sum()


def ks(y: Array, p: Array) -> float:
    bads, goods = roc(y, p)
    return float(np.abs(goods - bads).max())


def log_losses(y: Array, p: Array | float) -> Array:
    return -np.log(np.maximum(np.where(y == 1, p, 1 - p), 1e-15))


def share(hits: Array) -> Interval:
    """The share of true values, with Wilson's interval."""
    if not len(hits):
        return Interval(np.nan, np.nan, np.nan)
    rate, pull = float(np.mean(hits)), Z95**2 / len(hits)
    centre = (rate + pull / 2) / (1 + pull)
    margin = np.sqrt(pull * rate * (1 - rate) + pull**2 / 4) / (1 + pull)
    return Interval(rate, max(centre - margin, 0), min(centre + margin, 1))


def accuracy(y: Array, approved: Array) -> Interval:
    return share(approved == y)


def accuracy_curve(y: Array, p: Array, cutoffs: Array) -> Array:
    bads, goods = (np.searchsorted(np.sort(p[y == k]), cutoffs) for k in (0, 1))  # Declined.
    return np.asarray((bads + y.sum() - goods) / len(y))


def f1(y: Array, approved: Array) -> float:
    """The harmonic mean of precision and recall for the good class."""
    return float(2 * y[approved].sum() / (y.sum() + approved.sum()))


def confusion(y: Array, approved: Array) -> pd.DataFrame:
    counts = np.bincount(2 * (1 - y) + ~approved, minlength=4).reshape(2, 2)
    return pd.DataFrame(
        {"outcome": ["good", "bad"], "approved": counts[:, 0], "declined": counts[:, 1]}
    )


def calibration(y: Array, p: Array) -> list[tuple[float, Interval]]:
    """In up to ten equal groups by p: the mean prediction, and the share that was good."""
    group = _groups(p, p, int(np.clip(len(p) // 40, 2, 10)))
    return [(float(p[group == k].mean()), share(y[group == k])) for k in np.unique(group)]


def psi(before: Array, after: Array) -> tuple[float, float]:
    """The population stability index over tenths of `before`, and its value by chance alone."""
    groups = [np.bincount(_groups(before, p, 10), minlength=10) for p in (before, after)]
    used = groups[0] + groups[1] > 0
    a, b = ((counts[used] + 0.5) / (counts[used] + 0.5).sum() for counts in groups)
    return float((a - b) @ np.log(a / b)), float(
        (used.sum() - 1) * (1 / len(before) + 1 / len(after))
    )


def _groups(reference: Array, p: Array, count: int) -> Array:
    return np.searchsorted(np.quantile(reference, np.arange(1, count) / count, method="lower"), p)
