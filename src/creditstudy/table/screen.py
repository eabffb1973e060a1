"""Which columns stay out of the model, and why."""

import re

import numpy as np
import pandas as pd

from creditstudy.arrays import Array
from creditstudy.features.bins import quantile_bins
from creditstudy.study import Study
from creditstudy.table.columns import Column
from creditstudy.table.rows import Rows
from creditstudy.table.spelling import name_key, words

LEAK, STRONG = 0.95, 0.80
PROTECTED_WORDS = {"sex", "sexe", "sexo", "male", "female", "married", "marriage", "race"}
PROTECTED_PARTS = re.compile(
    "gender|marital|ethnic|religio|nationality|citizenship|(personal|civil|family)status"
    "|(applicant|borrower|client|customer)(sex|race)|geschlecht|性别"
)
AGE_WORDS = {"age", "applicant", "borrower", "client", "customer", "person", "of", "in", "years"}
AGE_WORDS |= {"yrs", "band", "group", "at", "application"}
NOT_PREDICTORS = {
    "identifier": "an identifier",
    "row number": "a row number",
    "date": "a date",
    "text": "free text, or too many different values",
}


def is_protected(column: Column, study: Study) -> bool:
    return column.name in study.protected or any(
        PROTECTED_WORDS.intersection(words(name)) or PROTECTED_PARTS.search(name_key(name))
        for name in (column.name, column.label)
    )


def is_age(column: Column) -> bool:
    return "age" in words(column.title) and AGE_WORDS.issuperset(words(column.title))


def ruled_out(column: Column, study: Study) -> str:
    """The reason to leave a column out that its name and type give, if any."""
    if column.name in study.drop:
        return "dropped by the study"
    if is_protected(column, study) and column.name not in study.keep:
        return "a protected characteristic, used only for the audit"
    return NOT_PREDICTORS.get(column.kind, "")


def screen(train: Rows, protected: pd.DataFrame) -> tuple[dict[str, str], dict[str, float]]:
    """The reasons that the training rows give, and each column's out-of-fold AUC on its own."""

    def digest(values: pd.Series) -> int:
        return hash(pd.util.hash_pandas_object(values, index=False).to_numpy().tobytes())

    reasons: dict[str, str] = {}
    strength: dict[str, float] = {}
    seen = {digest(protected[name]): name for name in protected.columns}
    cell = 2 * train.fold + train.y
    for name in train.X.columns:
        values = train.X[name]
        twin = seen.setdefault(digest(values), name)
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
    if numeric:
        special = study.special.get(str(values.name), ())
        codes = quantile_bins(values.to_numpy(), special).assign(values).astype(int)
    else:
        codes = values.cat.codes.to_numpy().astype(int) + 1
    order = np.arange(size := codes.max() + 1)
    flat = np.bincount(cell * size + codes, minlength=2 * study.folds * size)
    counts: Array = flat.reshape(study.folds, 2, size)
    free, ordered = [], []
    for own in counts:
        bad, good = others = counts.sum(axis=0) - own
        free.append(_binned_auc((good + good.sum() / others.sum()) / (good + bad + 1), own))
        ordered.append(_binned_auc(order * np.sign(_binned_auc(order, others) - 0.5), own))
    return float(max(np.mean(free), np.mean(ordered) if numeric else 0))


def _binned_auc(score: Array, counts: Array) -> float:
    rank = np.unique(score, return_inverse=True)[1]
    bad, good = (np.bincount(rank, each) for each in counts)
    return float(good @ (np.cumsum(bad) - bad / 2) / (good.sum() * bad.sum()))
