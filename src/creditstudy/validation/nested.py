"""Nested validation: fit each model from scratch without a fold, then predict that fold."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy.special import stdtrit

from creditstudy.arrays import Array
from creditstudy.cache import shared
from creditstudy.models import forest, ridge, scorecard, stepwise
from creditstudy.models.additive import Additive
from creditstudy.table.rows import Rows
from creditstudy.validation import metrics
from creditstudy.validation.metrics import Interval

MODELS: dict[str, Callable[[Rows], Any]] = {
    "scorecard": scorecard.fit,
    "ridge": ridge.fit,
    "stepwise": stepwise.fit,
    "forest": forest.fit,
}


@dataclass
class Fold:
    p: Array
    approved: Array  # By the cut-off chosen without this fold. Challengers decide nothing.
    referred: Array
    columns: list[str]


@shared
def predict_fold(rows: Rows, name: str, fold: int) -> Fold:
    learn, test = rows.split(fold)
    model = MODELS[name](learn)
    p, nobody = model.predict(test.X), np.zeros(len(test), bool)
    if isinstance(model, Additive):
        return Fold(
            p,
            model.card.total(test.X) >= model.card.cutoff,
            model.card.refers(test.X),
            model.columns,
        )
    return Fold(p, nobody, nobody, model.columns)


@dataclass
class Estimate:
    """A figure, and each row's part in its sampling error. Subtracting two pairs them."""

    value: float
    parts: Array
    rows: Rows

    def __sub__(self, other: "Estimate") -> "Estimate":
        return Estimate(self.value - other.value, self.parts - other.parts, self.rows)

    @property
    def error(self) -> float:
        """The standard error, widened as Nadeau and Bengio do because folds share training rows."""
        folds = self.rows.study.folds
        return float(
            np.linalg.norm(np.bincount(self.rows.applicant, self.parts))
            * np.sqrt(1 + folds / (folds - 1))
        )

    @property
    def fewest(self) -> int:
        return int(np.bincount(self.rows.y).min())

    @property
    def margin(self) -> float:
        return float(stdtrit(self.fewest - 1, 0.975)) * self.error

    @property
    def interval(self) -> Interval:
        return Interval(self.value, self.value - self.margin, self.value + self.margin)


class Nested:
    """One model's prediction for every row, each from a fit that never saw that row's fold."""

    def __init__(self, rows: Rows, name: str) -> None:
        self.rows, self.y = rows, rows.y
        self.p = np.empty(len(rows))
        self.approved, self.referred = np.empty((2, len(rows)), bool)
        self.selected: Counter[str] = Counter()
        self._folds = [rows.fold == k for k in range(rows.study.folds)]
        for k, inside in enumerate(self._folds):
            fold = predict_fold(rows, name, k)
            self.p[inside], self.approved[inside], self.referred[inside] = (
                fold.p,
                fold.approved,
                fold.referred,
            )
            self.selected.update(fold.columns)

    @cached_property
    def auc(self) -> Estimate:
        """Averaged within folds: pooling would compare scores from different fits."""
        placed, weight = np.empty((2, len(self.y)))
        for inside in self._folds:
            y = self.y[inside]
            placed[inside] = metrics.placements(y, self.p[inside])
            weight[inside] = 1 / (np.bincount(y)[y] * len(self._folds))
        value = float((placed * weight)[self.y == 1].sum())
        return Estimate(value, (placed - value) * weight, self.rows)

    @cached_property
    def auc_interval(self) -> Interval:
        return metrics.around_auc(self.auc.value, self.auc.margin, self.auc.fewest)

    @cached_property
    def log_loss(self) -> Estimate:
        losses = metrics.log_losses(self.y, self.p)
        return Estimate(float(losses.mean()), (losses - losses.mean()) / len(losses), self.rows)

    @property
    def brier(self) -> float:
        return float(np.mean((self.p - self.y) ** 2))

    @property
    def ks(self) -> float:
        return metrics.ks(self.y, self.p)


def recommend(card: Nested, smooth: Nested) -> str:
    """The scorecard, which is shorter, if its log-loss is the lower by a standard error."""
    gap = smooth.log_loss - card.log_loss
    return "scorecard" if gap.value >= gap.error else "ridge"
