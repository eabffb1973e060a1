"""What a rule does in business terms, for everyone and group by group."""

import numpy as np
import pandas as pd

from creditstudy.arrays import Array
from creditstudy.features.bins import Bins, level_bins, roundest
from creditstudy.study import Costs
from creditstudy.validation.metrics import Z95, Interval, share

AGE_BANDS = Bins((24.0, 34.0, 49.0, 64.0))
SMALLEST_GROUP = 10  # Smaller groups are pooled, and then not shown if still smaller.


def effect(y: Array, approved: Array, costs: Costs | None) -> dict[str, float]:
    """Without costs, both mistakes cost 1, so the cost is the error rate."""
    costs = costs or Costs(1, 1)
    bad_approved, good_declined = np.sum(approved & (y == 0)), np.sum(~approved & (y == 1))
    return {
        "approved": float(approved.mean()),
        "bad rate": float(bad_approved / approved.sum()) if approved.any() else np.nan,
        "accuracy": float(1 - (bad_approved + good_declined) / len(y)),
        "cost": float(
            (costs.approve_bad * bad_approved + costs.decline_good * good_declined) / len(y)
        ),
    }


def audit(values: pd.Series, y: Array, approved: Array, age: bool) -> pd.DataFrame:
    """Approval and error rates for each group, and its approval rate over the highest group's."""
    bins = level_bins(values, SMALLEST_GROUP) if values.dtype != float else _bands(values, age)
    codes = bins.assign(values)
    labels = bins.labels()
    groups = {
        labels[k][:60]: codes == k for k in np.flatnonzero(np.bincount(codes) >= SMALLEST_GROUP)
    }
    large = [g for g in groups.values() if g.sum() >= 30] or list(groups.values())
    best = max((approved[g] for g in large), key=np.mean, default=approved)
    return pd.DataFrame(
        {
            "group": label,
            "rows": int(inside.sum()),
            "approved": share(approved[inside]),
            "good declined": share(~approved[inside & (y == 1)]),
            "bad approved": share(approved[inside & (y == 0)]),
            "approval ratio": _ratio(approved[inside], best),
        }
        for label, inside in groups.items()
    )


def _bands(values: pd.Series, age: bool) -> Bins:
    x = values.dropna().to_numpy()
    if len(codes := np.unique(x)) <= 10:
        return Bins(special=tuple(codes))
    quartiles = np.quantile(x, [[0.24, 0.26], [0.49, 0.51], [0.74, 0.76]])
    return (
        AGE_BANDS
        if age and 14 < np.median(x) < 100
        else Bins(tuple(sorted({roundest(*q) for q in quartiles})))
    )


def _ratio(group: Array, best: Array) -> Interval:
    """A ratio of two shares, with Katz's interval. The group it is measured against has none."""
    if not best.any() or np.array_equal(group, best):
        return Interval(1, np.nan, np.nan)
    smoothed = [(g.sum() + 0.5, len(g) + 0.5) for g in (group, best)]
    spread = np.exp(Z95 * np.sqrt(sum(1 / hits - 1 / n for hits, n in smoothed)))
    centre = (smoothed[0][0] / smoothed[0][1]) / (smoothed[1][0] / smoothed[1][1])
    value = float(group.mean() / best.mean())
    return Interval(value, min(centre / spread, value), centre * spread)
