"""What a rule does in business terms."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd
from msgspec.structs import asdict

from creditstudy.card.bands import Band, band_of, gains
from creditstudy.card.card import Card
from creditstudy.common.arrays import Array
from creditstudy.data.rows import Rows
from creditstudy.features.bins import Bin, Bins
from creditstudy.models.points import score_bands
from creditstudy.monitoring.checkup import Checkup
from creditstudy.monitoring.counts import Counts
from creditstudy.solvers import metrics
from creditstudy.study.settings import Costs
from creditstudy.validation.nested import Nested
from creditstudy.validation.verdict import Verdict

WORST = 3  # The old policy saw more than the file holds, so its declined are worse than they look.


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
    tested = metrics.accuracy(test.y, approved, test.weight, test.applicant)
    result = {"cut-off": cutoff, "training": trained, "test": tested, "gap": trained - tested.value}
    return result | {"test cost": effect(test, approved, costs)["cost"]} if costs else result


def rules(verdict: Verdict) -> pd.DataFrame:
    """The study's rule, chosen anew in each fold, and the two rules that need no model."""
    train, costs = verdict.data.train, verdict.data.study.costs
    everyone = np.ones(len(train), bool)
    rules = {
        "the rule": verdict.chosen.approved,
        "approve everyone": everyone,
        "decline everyone": ~everyone,
    }
    return pd.DataFrame([effect(train, each, costs) for each in rules.values()], list(rules))


def shares(verdict: Verdict, rows: Rows | None = None) -> dict[str, float]:
    """The shares that are approved and referred: of these rows, or of everyone who applied.

    Approvals of the training rows are nested. Referrals are those of the table that is saved.
    """
    data = verdict.data
    parts = [rows] if rows else list(filter(None, [data.train, data.test, data.unjudged]))
    weight = np.concatenate([part.weight for part in parts])
    approved = np.concatenate([verdict.decisions(part).approved for part in parts])
    referred = np.concatenate([_referred(verdict, part) for part in parts])
    return {
        "approved": float(np.average(approved, weights=weight)),
        "referred": float(np.average(referred, weights=weight)),
    }


def _referred(verdict: Verdict, rows: Rows) -> Array:
    if rows is verdict.data.train:
        return _referred_in_training(verdict)
    return verdict.decisions(rows).referred


@lru_cache(1)  # The chapter, the opening and metrics.json all ask for it.
def _referred_in_training(verdict: Verdict) -> Array:
    train = verdict.data.train
    return verdict.card.decisions(train.X, train.unreadable).referred


def bad_rate_range(verdict: Verdict) -> tuple[float, float]:
    """Among everyone approved, if the declined are as bad as predicted, or up to WORST times so.

    Loans that are merely too young, or still running, count as predicted. Predictions are first
    corrected by how far the nested ones fell short among the approved.
    """
    data, nested = verdict.data, verdict.chosen
    tested = nested.weight * nested.approved
    shortfall = (tested @ (nested.y == 0) + 1) / (tested @ (1 - nested.p) + 1)
    bad, approved = np.zeros(2), 0.0
    for rows in filter(None, [data.train, data.test, data.unjudged]):
        decisions = verdict.decisions(rows)
        weight = rows.weight * decisions.approved
        approved += weight.sum()
        if rows is data.unjudged:
            risk = np.minimum(shortfall * (1 - verdict.card.probability(decisions.points)), 1)
            worst = np.where(data.timeline.declined, np.minimum(WORST * risk, 1), risk)
            bad += [weight @ risk, weight @ worst]
        else:
            bad += weight @ (rows.y == 0)
    low, high = (bad / (approved or np.nan)).tolist()
    return low, high


def checkup(card: Card, rows: Rows) -> Checkup:
    """The check that monitoring makes, on rows that have already been read."""
    return Checkup(Counts(card).add(card.answers(rows.X, rows.unreadable), rows.y, rows.weight))


def nested_gains(nested: Nested, cutoff: int | None = None) -> pd.DataFrame:
    """The gains table of the nested predictions, with the bad rate that they expected.

    With a `cutoff`, the nearest edge of a band moves to it, and "passes" marks those above. The
    referred come last, so that the table agrees with the rule's own figures.
    """
    edges = list(Bins.of(score_bands(nested.rows, nested.points), numeric=True).edges)
    if cutoff is not None and nested.points.min() < cutoff <= nested.points.max():
        edges.sort(key=lambda edge: abs(edge - (cutoff - 1)))
        edges = sorted([cutoff - 1.0, *edges[1:]])
    ranges = list(Bins(tuple(edges)))[:-1]  # The last bin is for blanks.
    band = np.where(nested.referred, 0, 1 + band_of(ranges, nested.points))
    rows, good, bad, expected = (
        np.bincount(band, part, 1 + len(ranges))
        for part in (None, *(nested.weight * [nested.y, 1 - nested.y, 1 - nested.p]))
    )
    bands = [
        Band(**asdict(each), rows=int(rows[k]), good=good[k], bad=bad[k])
        for k, each in enumerate([Bin(other=True), *ranges])
    ]
    table = gains(bands, expected)
    if cutoff is not None:  # A band that was joined across the cut-off goes by most of its rows.
        passing = np.count_nonzero((nested.points >= cutoff) & ~nested.referred)
        table["passes"] = table["rows"].cumsum() - table["rows"] / 2 < passing
    return table


def deciding_column(card: Card, rows: Rows) -> tuple[str, float]:
    """The characteristic that comes closest to deciding alone as the table does, and how close."""
    answers = card.answers(rows.X, {})
    passes = card.decide(card.add_up(answers, len(rows)).points).approved
    minority = np.bincount(passes, rows.weight, 2).min()
    agreement = {"": 0.0}
    for each, answer in zip(card.characteristics, answers, strict=True):
        counts = np.bincount(2 * answer.line.astype(int) + passes, rows.weight, 2 * each.bins.size)
        differ = counts.reshape(-1, 2).min(axis=1).sum()
        if differ < minority / 10:  # Not merely by giving everyone the commoner decision.
            agreement[each.title] = 1 - differ / rows.weight.sum()
    return max(agreement.items(), key=lambda item: item[1])
