"""Nested validation: fit each model from scratch without a fold, then predict that fold."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import stdtrit

from creditstudy.arrays import Array
from creditstudy.data.rows import Rows
from creditstudy.memory import remembered
from creditstudy.models import forest, ridge, scorecard, stepwise
from creditstudy.models.additive import Additive
from creditstudy.models.protocol import Model
from creditstudy.settings import DEFAULTS, Recipe
from creditstudy.solvers import metrics
from creditstudy.solvers.metrics import Interval

MODELS: dict[str, Callable[[Rows, Recipe], Model]] = {
    "scorecard": scorecard.fit,
    "ridge": ridge.fit,
    "stepwise": stepwise.fit,
    "forest": forest.fit,
}


@dataclass(frozen=True)
class Fold:
    p: Array
    approved: Array  # By the cut-off chosen without this fold. Challengers decide nothing.
    referred: Array
    columns: list[str]


@remembered
def predict_fold(rows: Rows, name: str, recipe: Recipe, fold: int, folds: int) -> Fold:
    learn, test = rows.split(fold, folds)
    model = MODELS[name](learn, recipe)
    if isinstance(model, Additive):
        points, approved, referred = model.card.totals(test.X)
        return Fold(model.card.probability(points), approved, referred, model.columns)
    nobody = np.zeros(len(test), bool)
    return Fold(model.predict(test.X), nobody, nobody, model.columns)


@dataclass(frozen=True)
class Estimate:
    """A figure, and each row's part in its sampling error. Subtracting two pairs them."""

    value: float
    parts: Array
    rows: Rows
    folds: int

    def __sub__(self, other: "Estimate") -> "Estimate":
        return Estimate(self.value - other.value, self.parts - other.parts, self.rows, self.folds)

    @property
    def error(self) -> float:
        """The standard error, widened as Nadeau and Bengio do because folds share training rows."""
        by_applicant = np.bincount(self.rows.applicant, self.parts)
        return float(np.linalg.norm(by_applicant) * np.sqrt(1 + self.folds / (self.folds - 1)))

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

    def __init__(self, rows: Rows, name: str, recipe: Recipe = DEFAULTS, folds: int = 5) -> None:
        self.rows, self.y, self.weight = rows, rows.y, rows.weight
        self.p = np.empty(len(rows))
        self.approved, self.referred = np.empty((2, len(rows)), bool)
        self.selected: Counter[str] = Counter()
        self._folds = [rows.folds(folds) == k for k in range(folds)]
        for k, inside in enumerate(self._folds):
            fold = predict_fold(rows, name, recipe, k, folds)
            self.p[inside] = fold.p
            self.approved[inside], self.referred[inside] = fold.approved, fold.referred
            self.selected.update(fold.columns)

    @cached_property
    def auc(self) -> Estimate:
        """Averaged within folds: pooling would compare scores from different fits."""
        placed, shares = np.empty((2, len(self.y)))
        for inside in self._folds:
            y, weight = self.y[inside], self.weight[inside]
            placed[inside] = metrics.placements(y, self.p[inside], weight)
            shares[inside] = metrics.class_shares(y, weight) / len(self._folds)
        value = float(placed @ shares) / 2
        return Estimate(value, (placed - value) * shares, self.rows, len(self._folds))

    @cached_property
    def auc_interval(self) -> Interval:
        return metrics.around_auc(self.auc.value, self.auc.margin, self.auc.fewest)

    @cached_property
    def log_loss(self) -> Estimate:
        losses, shares = metrics.log_losses(self.y, self.p), self.weight / self.weight.sum()
        value = float(losses @ shares)
        return Estimate(value, (losses - value) * shares, self.rows, len(self._folds))

    @property
    def brier(self) -> float:
        return metrics.brier(self.y, self.p, self.weight)

    @property
    def ks(self) -> float:
        return metrics.ks(self.y, self.p, self.weight)


def recommend(card: Nested, smooth: Nested) -> str:
    """The scorecard, which is shorter, if its log-loss is the lower by a standard error."""
    gap = smooth.log_loss - card.log_loss
    return "scorecard" if gap.value >= gap.error else "ridge"
