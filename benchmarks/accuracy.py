"""The recommended model against optbinning and LightGBM, on the same folds and columns."""

import numpy as np
from common import SETS, optbinning_scorecard, plain, print_table, real_rows
from lightgbm import LGBMClassifier
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import RepeatedStratifiedKFold

import creditstudy


def fold_aucs(X, y, learn, test):
    ours = creditstudy.fit(X.iloc[learn].assign(outcome=y[learn]), target="outcome", good=1)
    cards = [optbinning_scorecard(X.iloc[learn], y[learn], blanks) for blanks in (0, "empirical")]
    boosted = LGBMClassifier(verbose=-1).fit(numbered(X.iloc[learn]), y[learn])
    predictions = [
        ours.score(X.iloc[test])["p_good"],
        *(card.predict_proba(plain(X.iloc[test]))[:, 1] for card in cards),
        boosted.predict_proba(numbered(X.iloc[test]))[:, 1],
    ]
    return [roc_auc_score(y[test], p) for p in predictions]


def numbered(X):
    return X.set_axis([f"x{j}" for j in range(X.shape[1])], axis=1)


def line(name, folds, ours, *peers):
    return name, folds, f"{ours:.4f}", *(f"{auc:.4f} ({ours - auc:+.4f})" for auc in peers)


def results():
    means = []
    for name in SETS:
        if rows := real_rows(name):
            repeats = 5 if len(rows) < 10_000 else 1
            folds = RepeatedStratifiedKFold(n_splits=5, n_repeats=repeats, random_state=0)
            aucs = [fold_aucs(rows.X, rows.y, *fold) for fold in folds.split(rows.X, rows.y)]
            means.append(np.mean(aucs, axis=0))
            yield line(name, f"{repeats} x 5", *means[-1])
    yield line("**Mean**", "", *np.mean(means, axis=0))


if __name__ == "__main__":
    header = [
        "Data",
        "Folds",
        "creditstudy",
        "optbinning, defaults",
        "optbinning, blanks scored",
        "LightGBM",
    ]
    print_table("Mean AUC on held-out folds (and our lead)", header, results())
