"""Does the nested AUC find nothing in noise, and does its interval cover the true AUC?"""

import numpy as np
import pandas as pd
from common import print_table
from sklearn.metrics import roc_auc_score

from creditstudy.api import from_frame
from creditstudy.validation.nested import MODELS, Nested, recommend

RUNS = {"scorecard": 200, "ridge": 200, "stepwise": 100, "forest": 40}


def simulate(rng, rows, strength):
    """Twenty normal columns, of which five carry the signal."""
    X = pd.DataFrame(rng.normal(size=(rows, 20))).add_prefix("x")
    log_odds = 0.85 + strength * X.iloc[:, :5].sum(axis=1) / 5**0.5
    return X, (rng.random(rows) < 1 / (1 + np.exp(-log_odds))).to_numpy(int)


def run(seed, strength):
    """Each model's nested AUC on 500 rows, and its final fit's true AUC, on 20,000 more."""
    rng = np.random.default_rng(seed)
    (X, y), (new_X, new_y) = simulate(rng, 500, strength), simulate(rng, 20_000, strength)
    rows = from_frame(X.assign(y=y), target="y", good=1).train
    nested = {name: Nested(rows, name) for name in MODELS if seed < RUNS[name]}
    results = {
        name: (n.auc_interval, roc_auc_score(new_y, MODELS[name](rows).predict(new_X)))
        for name, n in nested.items()
    }
    return results | {"recommended": results[recommend(nested["scorecard"], nested["ridge"])]}


def results():
    for signal, strength in [("none", 0), ("weak", 0.75), ("strong", 1.5)]:
        runs = [run(seed, strength) for seed in range(max(RUNS.values()))]
        for name in ["recommended", *MODELS]:
            pairs = [each[name] for each in runs if name in each]
            true, nested, covered = np.mean(
                [(truth, auc.value, auc.low <= truth <= auc.high) for auc, truth in pairs], axis=0
            )
            yield signal, name, len(pairs), f"{true:.3f}", f"{nested:.3f}", f"{covered:.0%}"


if __name__ == "__main__":
    header = ["Signal", "Model", "Runs", "Mean true AUC", "Mean nested AUC", "Coverage"]
    print_table("The 95% interval on 500 simulated rows of 20 columns", header, results())
