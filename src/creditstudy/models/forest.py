"""The forest challenger: scikit-learn's random forest, with features per split tuned out-of-bag."""

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from creditstudy.arrays import Array
from creditstudy.cache import shared
from creditstudy.features.candidates import candidates
from creditstudy.table.rows import Rows
from creditstudy.validation.metrics import auc

MAX_ROWS, ROWS_PER_TREE = 20_000, 2_500
TRIAL_TREES, TREES = 40, 160


@dataclass
class Forest:
    scales: dict[str, Array]  # For each column, its cut points, or its levels by frequency.
    trees: Any
    trials: dict[int, float]  # Features per split -> out-of-bag AUC of a small forest.

    @property
    def columns(self) -> list[str]:
        return list(self.scales)

    @property
    def importances(self) -> pd.Series:
        shares = self.trees.feature_importances_[: len(self.scales)]
        return pd.Series(shares, self.columns).sort_values(ascending=False, kind="stable")

    def predict(self, X: pd.DataFrame) -> Array:
        return np.asarray(self.trees.predict_proba(_ranks(self.scales, X))[:, 1])

    def left_out(self, rows: Rows) -> tuple[Array, Array]:
        """Outcomes, and each row's probability from the trees that did not draw it."""
        return learns_from(rows).y, self.trees.oob_decision_function_[:, 1]


def learns_from(rows: Rows) -> Rows:
    return rows.sample(MAX_ROWS)


@shared
def fit(rows: Rows) -> Forest:
    from sklearn.ensemble import RandomForestClassifier

    rows = learns_from(rows)
    scales = {name: _scale(rows.X[name]) for name in candidates(rows)}
    X = _ranks(scales, rows.X)

    def grow(features: int, trees: int, seed: int) -> Any:
        forest = RandomForestClassifier(
            trees,
            max_features=features,
            min_samples_leaf=3,
            max_samples=min(ROWS_PER_TREE, len(rows)),
            oob_score=True,
            random_state=seed % 2**32,
        )
        with warnings.catch_warnings(action="ignore", category=UserWarning):  # On tiny samples.
            return forest.fit(X, rows.y)

    options = {min(max(round(np.sqrt(X.shape[1]) * k), 1), X.shape[1]) for k in (0.5, 1, 2)}
    trials = {
        features: auc(
            rows.y, grow(features, TRIAL_TREES, rows.study.seed).oob_decision_function_[:, 1]
        )
        for features in sorted(options)
    }
    return Forest(
        scales, grow(max(trials, key=lambda k: trials[k]), TREES, rows.study.seed + 1), trials
    )


def _scale(values: pd.Series) -> Array:
    if values.dtype != float:
        return values.value_counts().index.to_numpy()
    return np.unique(np.nanquantile(values, np.linspace(0, 1, 256), method="lower"))


def _ranks(scales: dict[str, Array], X: pd.DataFrame) -> Array:
    """Trees need only order, and ranks survive single precision where values near 1e15 do not."""
    ranks = np.zeros((len(X), max(len(scales), 1)), np.float32)
    for j, (name, scale) in enumerate(scales.items()):
        values = X[name]
        if values.dtype == float:
            ranks[:, j] = np.where(values.isna(), -1, np.searchsorted(scale, values))
        else:
            ranks[:, j] = values.cat.set_categories(scale).cat.codes
    return ranks
