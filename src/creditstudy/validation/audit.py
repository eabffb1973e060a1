"""A rule's decisions, group by group."""

import numpy as np
import pandas as pd

from creditstudy.arrays import Array
from creditstudy.bins import Bins
from creditstudy.data.dataset import Data
from creditstudy.data.exclusions import is_age
from creditstudy.features.fine import level_bins, roundest
from creditstudy.read.columns import Column
from creditstudy.solvers.metrics import Z95, Interval, effective_rows, share

AGE_BANDS = Bins((24.0, 34.0, 49.0, 64.0))
SMALLEST_GROUP = 10  # Smaller groups are pooled, and then not shown if still smaller.
SIZEABLE = 30  # The group that the others are measured against has this many rows, if any has.


def audits(data: Data, approved: Array) -> dict[str, pd.DataFrame]:
    """For each protected or age column that has two groups to compare."""
    tables = {name: _audit(data, name, approved) for name in data.audit.columns}
    return {name: table for name, table in tables.items() if len(table) > 1}


def _audit(data: Data, name: str, approved: Array) -> pd.DataFrame:
    """Approval and error rates for each group, and its approval rate over the highest group's."""
    y, weight = data.train.y, data.train.weight
    bins = _groups(data.audit[name], data.columns[name])
    codes, labels = bins.assign(data.audit[name]), bins.labels()
    groups = [codes == k for k in np.flatnonzero(np.bincount(codes) >= SMALLEST_GROUP)]

    def rate(hits: Array, among: Array) -> Interval:
        return share(hits[among], weight[among])

    large = [group for group in groups if group.sum() >= SIZEABLE] or groups
    best = max(large, key=lambda group: rate(approved, group).value, default=None)
    return pd.DataFrame(
        {
            "group": labels[codes[group.argmax()]][:60],
            "rows": int(group.sum()),
            "approved": rate(approved, group),
            "good declined": rate(~approved, group & (y == 1)),
            "bad approved": rate(approved, group & (y == 0)),
            "approval ratio": _ratio(approved, weight, group, best),
        }
        for group in groups
    )


def _groups(values: pd.Series, column: Column) -> Bins:
    if not column.numeric:
        return level_bins(values, SMALLEST_GROUP)
    x = values.dropna().to_numpy()
    if len(codes := np.unique(x)) <= 10:
        return Bins(special=tuple(codes))
    if is_age(column) and 14 < np.median(x) < 100:
        return AGE_BANDS
    quartiles = np.quantile(x, [[0.24, 0.26], [0.49, 0.51], [0.74, 0.76]])
    return Bins(tuple(sorted({roundest(*around) for around in quartiles})))


def _ratio(approved: Array, weight: Array, group: Array, best: Array | None) -> Interval:
    """A ratio of two shares, with Katz's interval. The group it is measured against has none."""
    if best is None or group is best or not approved[best].any():
        return Interval(1, np.nan, np.nan)
    rates = np.array([share(approved[g], weight[g]).value for g in (group, best)])
    sizes = np.array([effective_rows(weight[g]) for g in (group, best)])
    hits, sizes = rates * sizes + 0.5, sizes + 0.5  # Half a row more, so that none is no trouble.
    spread = np.exp(Z95 * np.sqrt(np.sum(1 / hits - 1 / sizes)))
    value, centre = float(rates[0] / rates[1]), (hits[0] / sizes[0]) / (hits[1] / sizes[1])
    return Interval(value, min(centre / spread, value), centre * spread)
