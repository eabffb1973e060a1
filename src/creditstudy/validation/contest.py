"""Two scores on the same rows: which ranks better, and who is approved by only one of them."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from creditstudy.common.arrays import Array
from creditstudy.common.few import FEW
from creditstudy.data.rows import Rows
from creditstudy.solvers import metrics
from creditstudy.solvers.metrics import Interval
from creditstudy.study.settings import Study
from creditstudy.validation.nested import Nested, auc_within

FEWEST = 5  # Rows of each outcome that have the other score.


@dataclass(frozen=True)
class Contest:
    rows: Rows  # Those that both have scored.
    ours: Interval
    theirs: Interval
    difference: Interval
    approved: dict[str, Array]  # Each row's share in each group, such as "swapped in".

    def swaps(self) -> pd.DataFrame:
        """The share and the bad rate of each group.

        A few applicants' bad rate is NaN. Beside totals, so are the rates that would give it back.
        """
        people = {n: len(np.unique(self.rows.applicant[p > 0])) for n, p in self.approved.items()}
        hidden = {name for name in people if 0 < people[name] < FEW}
        if hidden and "the table" in people:
            hidden |= {"both", "swapped in", "swapped out"}
        found, bad = {}, self.rows.y == 0
        for name, part in self.approved.items():
            weight, some = self.rows.weight * part, (part > 0) & (name not in hidden)
            rate = metrics.share(bad[some], weight[some], self.rows.applicant[some])
            found[name] = weight.sum() / self.rows.weight.sum(), rate
        return pd.DataFrame(found, ["share", "bad rate"]).T.astype({"share": float})


def contest(
    rows: Rows,
    ours: Array,
    approved: Array,
    theirs: Array,
    folds: Array,
    instability: float,
    study: Study,
) -> Contest | None:
    """Against a score with no cut-off of its own. It approves equally many."""
    known = ~np.isnan(theirs)
    if np.bincount(rows.y[known], minlength=2).min() < FEWEST:
        return None
    which = "are new to the champion" if study.saved_champion else "have its score"
    rows = rows.take(known, rows.role if known.all() else f"{rows.role} that {which}")
    ours, approved, theirs, folds = ours[known], approved[known], theirs[known], folds[known]
    if np.bincount(2 * folds + rows.y, minlength=2 * folds.max() + 2).min() == 0:
        folds = np.zeros_like(folds)
    new, old = auc_within(rows, ours, folds, instability), auc_within(rows, theirs, folds, 0)
    passed = np.empty(len(rows))
    for inside in (folds == k for k in np.unique(folds)):
        weight = rows.weight[inside]
        passed[inside] = best_of(theirs[inside], weight, weight @ approved[inside])
    difference = replace(new - old, instability=instability).interval
    totals = {"the table": approved.astype(float), "the champion": passed}
    groups = {"both": approved * passed} | _swapped(approved, passed) | totals
    return Contest(rows, new.auc_interval, old.auc_interval, difference, groups)


def paired(ours: Nested, theirs: Nested) -> Contest:
    """Two tables on the same folds, each at its own cut-off."""
    groups = _swapped(ours.approved, theirs.approved.astype(float))
    difference = (ours.auc - theirs.auc).interval
    return Contest(ours.rows, ours.auc_interval, theirs.auc_interval, difference, groups)


def _swapped(approved: Array, passed: Array) -> dict[str, Array]:
    return {"swapped in": approved * (1 - passed), "swapped out": ~approved * passed}


def best_of(scores: Array, weight: Array, wanted: float) -> Array:
    """Approve the best `wanted` of weight. Rows that tie at the cut-off pass in part."""
    rank = np.unique(-scores, return_inverse=True)[1]
    tied = np.bincount(rank, weight)
    return np.clip((wanted - (np.cumsum(tied) - tied)) / tied, 0, 1).round(9)[rank]
