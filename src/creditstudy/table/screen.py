"""Which columns stay out of the model, and why."""

import numpy as np
import pandas as pd

from creditstudy.arrays import Array
from creditstudy.features.bins import Tally, level_bins, quantile_bins
from creditstudy.study import Study
from creditstudy.table.columns import Column
from creditstudy.table.rows import Rows
from creditstudy.table.spelling import name_key, words

LEAK, STRONG = 0.95, 0.80
PROTECTED = {"sex", "gender", "male", "female", "marital", "married", "marriage", "maritalstatus"}
PROTECTED |= {"race", "ethnic", "ethnicity", "religion", "religious", "nationality", "citizenship"}
AGE_WORDS = {"age", "applicant", "borrower", "client", "customer", "person", "of", "in", "years"}
AGE_WORDS |= {"yrs", "band", "group"}
NOT_PREDICTORS = {
    "identifier": "an identifier",
    "row number": "a row number",
    "date": "a date",
    "text": "free text, or too many different values",
}


def is_protected(column: Column, study: Study) -> bool:
    named = words(column.name) | words(column.label)
    status = name_key(column.name) in ("personalstatus", "civilstatus", "familystatus")
    return column.name in study.protected or bool(named & PROTECTED) or status


def is_age(column: Column) -> bool:
    return "age" in words(column.title) and words(column.title) <= AGE_WORDS


def ruled_out(column: Column, study: Study) -> str:
    """The reason to leave a column out that its name and type give, if any."""
    if column.name in study.drop:
        return "dropped by the study"
    if is_protected(column, study) and column.name not in study.keep:
        return "a protected characteristic, used only for the audit"
    return NOT_PREDICTORS.get(column.kind, "")


def screen(train: Rows) -> tuple[dict[str, str], dict[str, float]]:
    """The reasons that the training rows give, and each column's out-of-fold AUC on its own."""
    reasons: dict[str, str] = {}
    strength: dict[str, float] = {}
    seen: dict[int, str] = {}
    cell = 2 * train.fold + train.y
    for name in train.X.columns:
        values = train.X[name]
        twin = seen.setdefault(
            hash(pd.util.hash_pandas_object(values, index=False).to_numpy().tobytes()), name
        )
        if values.isna().all():
            reasons[name] = "empty"
        elif (values == values.iloc[0]).all():
            reasons[name] = "constant"
        elif twin != name and name not in train.study.keep:
            reasons[name] = f"a duplicate of “{twin}”"
        else:
            strength[name] = auc = _auc_alone(values, cell, train.study)
            if auc >= LEAK and name not in train.study.keep:
                reasons[name] = (
                    f"a likely leak: alone it gives the outcome away (out-of-fold AUC {auc:.3f})"
                )
    return reasons, strength


def _auc_alone(values: pd.Series, cell: Array, study: Study) -> float:
    """Rank each fold's rows by what the other folds say of their bins, freely or in order."""
    numeric = values.dtype == float
    special = study.special.get(str(values.name), ())
    bins = quantile_bins(values.to_numpy(), special) if numeric else level_bins(values, 1)
    codes = bins.assign(values)
    flat = np.bincount(cell * bins.size + codes, minlength=2 * study.folds * bins.size)
    counts: Array = flat.reshape(study.folds, 2, bins.size).astype(float)
    free, ordered = [], []
    for own in counts:
        bad, good = others = counts.sum(axis=0) - own
        free.append(_binned_auc(Tally(bins, codes, good, bad).woe, own))
        order = np.arange(bins.size)
        ordered.append(_binned_auc(order * np.sign(_binned_auc(order, others) - 0.5), own))
    return float(max(np.mean(free), np.mean(ordered) if numeric else 0))


def _binned_auc(score: Array, counts: Array) -> float:
    bad, good = counts
    return float(good @ (np.sign(score[:, None] - score) + 1) @ bad / (2 * good.sum() * bad.sum()))
