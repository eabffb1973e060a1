"""Our two tables of points against optbinning and three boosters, on the same folds and columns."""

import warnings

import numpy as np
from catboost import CatBoostClassifier
from common import SETS, optbinning_scorecard, plain, print_table, real_data
from interpret.glassbox import ExplainableBoostingClassifier
from lightgbm import LGBMClassifier
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import RepeatedStratifiedKFold

import creditstudy

# FICO's dictionary for HELOC: the parts of column names with which points must rise or fall.
RISING = ["ExternalRisk", "AverageMInFile", "NumSatisfactory", "NeverDelq", "MSince", "MaxDelq"]
FALLING = ["Derog", "OpeninLast12M", "NumInq", "Burden", "HighUtilization"]
SPECIAL = SETS["HELOC"][1]["special"]
NAMES = ["scorecard", "ridge", "optbinning", "LightGBM", "CatBoost", "EBM"]


def ours(data, learn, model):
    table = data.train.X.iloc[learn].assign(outcome=data.train.y[learn])
    study, special = data.study, SPECIAL if data.study.name == "heloc" else {}
    return creditstudy.fit(
        table, "outcome", 1, model=model, special=special, order=study.order, age=study.age
    )


def tables(data, learn, test):
    """Each table's predictions for the test rows, and its lines that hold training rows."""
    X, y = data.train.X, data.train.y
    for model in ("scorecard", "ridge"):
        card = ours(data, learn, model)
        yield card.score(X.iloc[test])["p_good"], card.lines
    card = optbinning_scorecard(
        X.iloc[learn], y[learn], SPECIAL if data.study.name == "heloc" else None
    )
    yield card.predict_proba(plain(X.iloc[test]))[:, 1], (card.table("detailed")["Count"] > 0).sum()


def boosters(data, learn, test):
    X, y = data.train.X.set_axis(range(data.train.X.shape[1]), axis=1).add_prefix("x"), data.train.y
    categories = [name for name in X if X[name].dtype != float]
    worded = plain(X).fillna(dict.fromkeys(categories, "(blank)"))
    for model, inputs in [
        (LGBMClassifier(verbose=-1), X),
        (CatBoostClassifier(cat_features=categories, verbose=0, allow_writing_files=False), worded),
        (ExplainableBoostingClassifier(outer_bags=2, n_jobs=1), worded),
    ]:
        yield model.fit(inputs.iloc[learn], y[learn]).predict_proba(inputs.iloc[test])[:, 1], 0


def measured(data):
    """The mean AUC and lines of each model."""
    X, y = data.train.X, data.train.y
    folds = RepeatedStratifiedKFold(n_repeats=5 if len(y) < 5000 else 1, random_state=0)
    results = [
        [
            (roc_auc_score(y[test], p), n)
            for kind in (tables, boosters)
            for p, n in kind(data, learn, test)
        ]
        for learn, test in folds.split(X, y)
    ]
    return np.mean(results, axis=0)


def line(name, figures):
    return name, *(f"{auc:.4f} ({n:.0f})" if n else f"{auc:.4f}" for auc, n in figures)


def results():
    means = []
    for name in SETS:
        if data := real_data(name):
            means.append(measured(data))
            yield line(name, means[-1])
    yield line("**Mean**", np.mean(means, axis=0))


def wrong_way(card):
    """How many steps between ranges go against FICO's directions."""
    steps = 0
    for each in card.characteristics:
        way = any(part in each.name for part in RISING) - any(part in each.name for part in FALLING)
        steps += np.sum(way * np.diff(each.points[: each.bins.ordinary]) < 0)
    return steps


if __name__ == "__main__":
    warnings.filterwarnings("ignore", "Missing values detected")  # About EBM's plots.
    print_table("Mean AUC on held-out folds (and lines)", ["Data", *NAMES], results())
    if heloc := real_data("HELOC"):
        steps = [wrong_way(ours(heloc, slice(None), model)) for model in NAMES[:2]]
        print("\nSteps against FICO's directions: {} in the scorecard, {} in ridge.".format(*steps))
