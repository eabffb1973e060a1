"""What a rule does in business terms."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from creditstudy.arrays import Array
from creditstudy.card.card import Card
from creditstudy.data.rows import Rows
from creditstudy.models.additive import Additive
from creditstudy.settings import Costs
from creditstudy.solvers import metrics
from creditstudy.validation.nested import Nested


def effect(rows: Rows, approved: Array, costs: Costs | None) -> dict[str, float]:
    """Without costs, the cost is the error rate. A referral counts as not approved."""
    costs = costs or Costs(1, 1)
    shares = metrics.confusion(rows.y, approved, rows.weight) / rows.weight.sum()
    (bad_declined, bad_approved), (good_declined, good_approved) = shares.tolist()
    approvals = bad_approved + good_approved
    return {
        "approved": approvals,
        "bad rate": bad_approved / approvals if approvals else np.nan,
        "good declined": good_declined / (good_declined + good_approved),
        "bad declined": bad_declined / (bad_declined + bad_approved),
        "accuracy": 1 - bad_approved - good_declined,
        "cost": costs.approve_bad * bad_approved + costs.decline_good * good_declined,
    }


def trial(
    predict: Callable[[pd.DataFrame], Array],
    cutoff: float,
    learn: Rows,
    test: Rows,
    costs: Costs | None,
) -> dict[str, Any]:
    """How a rule does on the rows it learned from and on rows it has not seen."""
    trained = metrics.accuracy(learn.y, predict(learn.X) >= cutoff, learn.weight).value
    approved = predict(test.X) >= cutoff
    tested = metrics.accuracy(test.y, approved, test.weight)
    result = {"cut-off": cutoff, "training": trained, "test": tested, "gap": trained - tested.value}
    return result | {"test cost": effect(test, approved, costs)["cost"]} if costs else result


def rules(nested: Nested, costs: Costs | None) -> pd.DataFrame:
    """The study's rule, chosen anew in each fold, and the two rules that need no model."""
    everyone = np.ones(len(nested.rows), bool)
    rules = {
        "the rule": nested.approved,
        "approve everyone": everyone,
        "decline everyone": ~everyone,
    }
    return pd.DataFrame([effect(nested.rows, each, costs) for each in rules.values()], list(rules))


def trade_off(nested: Nested, card: Card, costs: Costs | None) -> pd.DataFrame:
    """What fixed cut-offs would do to the nested predictions, indexed by points."""
    cutoffs = sorted(
        set(map(card.points_for, metrics.cuts(nested.p, 10, nested.weight))) | {card.cutoff}
    )
    effects = [
        effect(nested.rows, (nested.p >= card.probability(c)) & ~nested.referred, costs)
        for c in cutoffs
    ]
    return pd.DataFrame(effects, cutoffs)


def on_holdout(model: Additive, train: Rows, test: Rows, costs: Costs | None) -> dict[str, float]:
    """The saved model and its rule on rows that it has never seen."""
    points, approved, referred = model.decisions(test)
    psi, by_chance = metrics.psi(model.decisions(train).points, points, train.weight, test.weight)
    drift = {"psi": psi, "psi by chance": by_chance}
    referrals = {"referred": metrics.share(referred, test.weight).value}
    return effect(test, approved, costs) | referrals | drift
