"""Nested validation: fit each model from scratch without a fold, then predict that fold."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import stdtrit

from creditstudy.card.card import Decisions
from creditstudy.common.arrays import Array
from creditstudy.common.cache import remembered
from creditstudy.common.few import are_few
from creditstudy.data.rows import Rows
from creditstudy.models import forest, ridge, scorecard, stepwise
from creditstudy.models.additive import Additive
from creditstudy.models.approval import for_everyone
from creditstudy.models.protocol import Model
from creditstudy.solvers import metrics
from creditstudy.solvers.metrics import Interval
from creditstudy.study.settings import DEFAULTS, Recipe

MODELS: dict[str, Callable[[Rows, Recipe], Model]] = {
    "scorecard": scorecard.fit,
    "ridge": ridge.fit,
    "stepwise": stepwise.fit,
    "forest": forest.fit,
}
PROBE_ROWS = 1000  # On so many rows the folds' models are compared with one another.


@dataclass(frozen=True)
class Fold:
    """What a model that was fitted without a fold says of it."""

    p: Array
    probe: Array  # Its probabilities for rows that are the same for every fold.
    columns: list[str]
    decisions: Decisions | None = None  # Only a table of points decides.
    lines: int = 0  # With points.


@remembered
def predict_fold(
    rows: Rows, name: str, recipe: Recipe, fold: int, folds: int, others: Rows | None
) -> Fold:
    learn, test = rows.split(fold, folds)
    model = MODELS[name](learn, recipe)
    probe = model.predict(rows.X.iloc[:: len(rows) // PROBE_ROWS + 1])
    if not isinstance(model, Additive):
        return Fold(model.predict(test.X), probe, model.columns)
    card = model.card
    if others:
        part = learn.weight.sum() / rows.weight.sum()
        card = for_everyone(card, learn, others, recipe, part)
    decisions = card.decisions(test.X, test.unreadable)
    return Fold(card.probability(decisions.points), probe, model.columns, decisions, card.lines)


def instability(probes: Array) -> float:
    """The share of a score's variance that is luck of the training rows, by the jackknife."""
    scores = probes - probes.mean(axis=1, keepdims=True)
    luck, whole = (len(scores) - 1) * scores.var(axis=0).mean(), scores.mean(axis=0).var()
    return float(luck / whole) if luck < whole else 1.0


@dataclass(frozen=True)
class Estimate:
    """A figure, and each row's part in its sampling error. Subtracting two pairs them."""

    value: float
    parts: Array
    rows: Rows
    instability: float = 1

    def __sub__(self, other: "Estimate") -> "Estimate":
        """Much of the difference between two models is luck, so it counts as wholly unstable."""
        return Estimate(self.value - other.value, self.parts - other.parts, self.rows)

    @property
    def error(self) -> float:
        """The standard error.

        Each fold teaches the others' models, so folds err together as far as the models follow
        luck: the variance is doubled for a model of pure noise, and unchanged for a stable one.
        """
        by_applicant = np.bincount(self.rows.applicant, self.parts)
        return float(np.linalg.norm(by_applicant) * np.sqrt(1 + self.instability))

    @property
    def fewest(self) -> int:
        return max(round(np.bincount(self.rows.y, self.rows.heads).min()), 2)

    @property
    def margin(self) -> float:
        return float(stdtrit(self.fewest - 1, 0.975)) * self.error

    @property
    def interval(self) -> Interval:
        return Interval(self.value, self.value - self.margin, self.value + self.margin)

    @property
    def auc_interval(self) -> Interval:
        return metrics.around_auc(self.value, self.margin, self.fewest)


def auc_within(rows: Rows, scores: Array, folds: Array, instability: float) -> Estimate:
    """Averaged within folds: pooling would compare scores from different fits."""
    count = folds.max() + 1
    own, parts, shares = np.empty((3, len(rows)))
    for inside in (folds == k for k in range(count)):
        y, weight = rows.y[inside], rows.weight[inside]
        own[inside], parts[inside] = metrics.delong(y, scores[inside], weight)
        shares[inside] = metrics.class_shares(y, weight)
    value = float(np.average(own, weights=shares))
    parts += (own - value) * shares  # That the folds differ is chance too.
    return Estimate(value, parts / count, rows, instability)


class Nested:
    """One model's prediction for every row, each from a fit that never saw that row's fold.

    `others` applied too, and count towards an approval rate.
    """

    def __init__(
        self,
        rows: Rows,
        name: str,
        recipe: Recipe = DEFAULTS,
        folds: int = 5,
        others: Rows | None = None,
    ) -> None:
        self.rows, self.y, self.weight = rows, rows.y, rows.weight
        self.p = np.empty(len(rows))
        self.points = np.zeros(len(rows), int)
        self.approved, self.referred = np.zeros((2, len(rows)), bool)
        self._folds = rows.folds(folds)
        results = [predict_fold(rows, name, recipe, k, folds, others) for k in range(folds)]
        for k, fold in enumerate(results):
            inside = self._folds == k
            self.p[inside] = fold.p
            if fold.decisions:
                self.points[inside], self.approved[inside], self.referred[inside] = fold.decisions
        left_over = np.bincount(self.approved, rows.heads)[0]
        if are_few(left_over) and (self.approved | self.referred).all():
            self.approved[:] = True  # Nobody is declined, so any rate would be the few referred's.
        self.selected = Counter(column for fold in results for column in fold.columns)
        self.lines = float(np.mean([fold.lines for fold in results]))
        self.instability = instability(np.array([fold.probe for fold in results]))

    @cached_property
    def auc(self) -> Estimate:
        return auc_within(self.rows, self.p, self._folds, self.instability)

    @property
    def auc_interval(self) -> Interval:
        return self.auc.auc_interval

    @cached_property
    def log_loss(self) -> Estimate:
        losses, shares = metrics.log_losses(self.y, self.p), self.weight / self.weight.sum()
        value = float(losses @ shares)
        return Estimate(value, (losses - value) * shares, self.rows, self.instability)

    @property
    def brier(self) -> float:
        return metrics.brier(self.y, self.p, self.weight)

    @property
    def ks(self) -> float:
        return metrics.ks(self.y, self.p, self.weight)
