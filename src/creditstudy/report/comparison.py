"""The verdict's tables: the four models side by side."""

import numpy as np
import pandas as pd

from creditstudy.solvers import metrics
from creditstudy.validation.verdict import Verdict


def aucs(v: Verdict) -> pd.DataFrame:
    rows = [
        (name, a.apparent, a.left_out, v.nested[name].auc_interval, a.holdout)
        for name, a in v.aucs.items()
    ]
    kinds = ["apparent", "leave-one-out", "nested", "hold-out"]
    return pd.DataFrame(rows, columns=["model", *kinds]).dropna(axis=1)


def measures(v: Verdict) -> pd.DataFrame:
    """Nested figures, and those of giving everyone the overall good rate."""
    rows = [
        (name, 2 * n.auc.value - 1, n.ks, n.brier, n.log_loss.value) for name, n in v.nested.items()
    ]
    y, weight = v.data.train.y, v.data.train.weight
    rate = float(np.average(y, weights=weight))
    loss = float(np.average(metrics.log_losses(y, rate), weights=weight))
    rows.append(("no model", 0, 0, metrics.brier(y, rate, weight), loss))
    return pd.DataFrame(rows, columns=["model", "Gini", "KS", "Brier", "log-loss"])


def differences(v: Verdict) -> pd.DataFrame:
    rows = [
        (name, (n.auc - v.chosen.auc).interval, (n.log_loss - v.chosen.log_loss).interval)
        for name, n in v.nested.items()
        if name != v.recommended
    ]
    return pd.DataFrame(rows, columns=["model", "AUC", "log-loss"])


def selection(v: Verdict) -> pd.DataFrame:
    """In how many folds each model used each column, strongest columns first."""
    names = sorted(v.data.train.X.columns, key=lambda name: -v.data.strength[name])
    models = ["scorecard", "ridge", "stepwise"]
    rows = [(name, *(v.nested[model].selected[name] for model in models)) for name in names]
    return pd.DataFrame(rows, columns=["column", *models])
