"""The tables that the chapters show before the verdict."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd

from creditstudy.arrays import Array
from creditstudy.data.dataset import Data
from creditstudy.data.rows import Rows
from creditstudy.features.tally import Tally
from creditstudy.models.protocol import Model
from creditstudy.settings import Costs
from creditstudy.solvers.metrics import accuracy
from creditstudy.validation.business import effect

TRIAL_DIGITS = {"training": ".1%", "left out": ".1%", "test": ".1%", "gap": "+.1%"}


def strongest(data: Data, kind: str | None = None) -> list[str]:
    """The predictors, or those of one kind, by their out-of-fold AUC alone."""
    names = [name for name in data.train.X.columns if kind in (None, data.columns[name].kind)]
    return sorted(names, key=lambda name: -round(data.strength[name], 9))


def predictors(data: Data) -> pd.DataFrame:
    rows = []
    for name in strongest(data):
        column, values = data.columns[name], data.train.X[name]
        notes = ["number" if column.numeric else f"category, {values.nunique():,} levels"]
        if column.decimal == ",":
            notes.append("decimal comma")
        if column.unit:
            notes.append(f"in {column.unit}")
        if name in data.study.special:
            notes.append("special codes")
        if name in data.unreadable:
            notes.append(f"{data.unreadable[name]:,} unreadable, taken as blank")
        rows.append((name, ", ".join(notes), int(values.isna().sum()), data.strength[name]))
    return pd.DataFrame(rows, columns=["column", "read as", "blank", "AUC alone"])


def balance(*parts: Rows | None) -> pd.DataFrame:
    rows = [
        (p.role, len(p), int(p.y.sum()), len(p) - int(p.y.sum()), 1 - p.y.mean())
        for p in parts
        if p
    ]
    return pd.DataFrame(rows, columns=["part", "rows", "good", "bad", "bad rate"])


def rare_levels(rows: Rows, fewer_than: int) -> pd.DataFrame:
    counts = {name: rows.X[name].value_counts() for name in rows.X.select_dtypes("category")}
    rare = {name: n[n.between(1, fewer_than - 1)] for name, n in counts.items()}
    found = [(name, len(n), int(n.sum())) for name, n in rare.items() if len(n)]
    return pd.DataFrame(found, columns=["column", "rare levels", "rows in them"])


def shapes(rows: Rows, names: list[str]) -> pd.DataFrame:
    """Quantiles and skew. Not the extremes: each is one applicant's value."""
    found = [
        (
            name,
            *rows.X[name].quantile([0.05, 0.5, 0.95]),
            (rows.X[name] - rows.X[name].median()).skew(),
        )
        for name in names
    ]
    return pd.DataFrame(found, columns=["column", "5%", "median", "95%", "skew"])


def closest_pair(correlations: pd.DataFrame) -> tuple[str, str, float]:
    values, names = np.nan_to_num(correlations.to_numpy()), correlations.columns
    i, j = max(combinations(range(len(names)), 2), key=lambda pair: abs(values[pair]))
    return names[i], names[j], values[i, j]


def woe(binned: dict[str, Tally]) -> pd.DataFrame:
    """The usual binning table, with a total under each column."""
    rows = []
    for name, t in binned.items():
        labels, weights, iv = t.bins.labels(), t.woe, t.iv
        for k in np.flatnonzero(t.count):
            label = labels[k] if len(labels[k]) < 120 else f"{labels[k][:100]}…"
            rows.append((name, label, int(t.count[k]), t.bad[k] / t.count[k], weights[k], iv[k]))
        rows.append((name, "Total", int(t.count.sum()), t.bad.sum() / t.count.sum(), "", iv.sum()))
    return pd.DataFrame(rows, columns=["column", "bin", "rows", "bad rate", "WoE", "IV"])


@dataclass
class Trial:
    """A cut-off, and a model's probabilities for training rows, those left out, and test rows."""

    cutoff: float
    y: Array
    fitted: Array
    left_out: Array
    tested: Array


def trial(model: Model, learn: Rows, test: Rows, cutoff: float) -> Trial:
    y, left_out, _ = model.left_out(learn)
    fitted = model.predict(model.learns_from(learn).one_each().X)
    return Trial(cutoff, y, fitted, left_out, model.predict(test.X))


def trials(rules: dict[str, Trial], test: Rows, costs: Costs | None) -> pd.DataFrame:
    rows = []
    for name, t in rules.items():
        trained, left_out = (accuracy(t.y, p >= t.cutoff).value for p in (t.fitted, t.left_out))
        tested = accuracy(test.y, t.tested >= t.cutoff)
        row = {"rule": name, "cut-off": t.cutoff, "rows": len(t.y), "training": trained}
        row |= {"left out": left_out, "test": tested, "gap": trained - tested.value}
        if costs:
            row["test cost"] = effect(test, t.tested >= t.cutoff, costs)["cost"]
        rows.append(row)
    return pd.DataFrame(rows)
