"""A rule's decisions, group by group."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.optimize import brentq
from scipy.special import chdtrc

from creditstudy.card.card import Card
from creditstudy.common.arrays import Array
from creditstudy.common.errors import shortened
from creditstudy.common.few import FEW, with_the_largest
from creditstudy.data.dataset import Data
from creditstudy.data.rows import Rows
from creditstudy.features.bins import Bins
from creditstudy.features.edges import level_bins, roundest
from creditstudy.solvers.metrics import Z95, Interval, auc, effective_rows, share
from creditstudy.solvers.shapes import likelihood_ratio
from creditstudy.validation.verdict import Verdict

SIZEABLE = 30  # The reference group has this many people, if any has.
UNEVEN = 0.8  # The customary four-fifths of the best group's approval rate.
PROXY = 0.6  # The AUC at which a characteristic is said to predict a group.
CHANCE = 0.001  # A strict level, since every characteristic is tried on every group.


class Audit(NamedTuple):
    """By protected or age column."""

    tables: dict[str, pd.DataFrame]  # Only where there are two groups to compare.
    proxies: dict[str, dict[str, float]]  # The characteristics that predict it, strongest first.


@lru_cache(1)  # The chapter, the summary and metrics.json all ask for it.
def audit(verdict: Verdict) -> Audit:
    """The nested decisions by group, and the characteristics that could stand in for a group."""
    data = verdict.data
    tables = {name: by_group(data, name, verdict.chosen.approved) for name in data.audit.columns}
    compared = {name: table for name, table in tables.items() if len(table) > 1}
    return Audit(compared, {name: stand_ins(data, name, verdict.card) for name in tables})


def by_group(data: Data, name: str, approved: Array) -> pd.DataFrame:
    """Approval and error rates for each group, and its approval rate over the reference group's.

    That is the group whose rate is most surely high. A blank is no group to measure others by.
    """
    train, values = data.train, data.audit[name]
    least = max(FEW, data.study.rare_rows)
    bins = _groups(values, least, train)
    codes, labels = bins.assign(values), bins.labels()
    people = np.bincount(codes, train.heads).round(6)
    counted_with = with_the_largest(people, least)[codes]
    groups = {int(k): counted_with == k for k in np.flatnonzero(people >= least)}

    def rate(hits: Array, among: Array) -> Interval:
        if np.bincount(among, train.heads, 2)[1].round(6) < FEW:
            return Interval(np.nan, np.nan, np.nan)
        return share(hits[among], train.weight[among], train.applicant[among])

    approval = {k: rate(approved, group) for k, group in groups.items()}
    named = [k for k in groups if k < bins.blank] or list(groups)
    large = [k for k in named if people[k] >= SIZEABLE] or named
    best = max(large, key=lambda k: approval[k].low, default=0)

    def ratio(k: int) -> Interval:
        if k == best or not approval[best].value:
            return Interval(1, np.nan, np.nan)
        sizes = [
            effective_rows(train.weight[groups[j]], train.applicant[groups[j]]) for j in (k, best)
        ]
        return score_interval(np.array([approval[k].value, approval[best].value]), np.array(sizes))

    return pd.DataFrame(
        {
            "group": shortened(labels[k], 60),
            "rows": np.count_nonzero(codes == k),
            "approved": approval[k],
            "good declined": rate(~approved, group & (train.y == 1)),
            "bad approved": rate(approved, group & (train.y == 0)),
            "approval ratio": ratio(k),
        }
        for k, group in groups.items()
    )


def least_approved(table: pd.DataFrame) -> tuple[str, Interval]:
    """The group whose approval ratio is lowest, taking first those that are surely uneven.

    The reference group, whose ratio has no interval, comes last.
    """

    def gravity(row: tuple[str, Interval]) -> tuple[bool, bool, float]:
        return not is_uneven(row[1]), bool(np.isnan(row[1].low)), row[1].value

    return min(zip(table["group"], table["approval ratio"], strict=True), key=gravity)


def is_uneven(ratio: Interval) -> bool:
    return bool(ratio.value < UNEVEN and ratio.high < 1)


def removals(verdict: Verdict, name: str) -> tuple[str, pd.DataFrame]:
    """A protected column's least approved group, and what removing each stand-in would do.

    That is, to the group's approval ratio and to the AUC, both nested.
    """
    tables, proxies = audit(verdict)
    group, now = least_approved(tables[name])
    place = list(tables[name]["group"]).index(group)
    rows = []
    for column, strength in proxies[name].items():
        without = verdict.without(column)
        after = by_group(verdict.data, name, without.approved)["approval ratio"][place]
        change = (without.auc - verdict.chosen.auc).interval
        rows.append((verdict.data.columns[column].title, strength, now.value, after.value, change))
    columns = ["characteristic", "tells", "ratio now", "without it", "change in AUC"]
    return group, pd.DataFrame(rows, columns=columns)


def stand_ins(data: Data, name: str, card: Card) -> dict[str, float]:
    """The AUC with which each characteristic's lines pick out one sizeable group, if high."""
    groups = _groups(data.audit[name], FEW, data.train)
    group = groups.assign(data.audit[name]).astype(int)
    found = {}
    for each in card.characteristics:
        cell = group * each.bins.size + each.bins.assign(data.train.X[each.name])
        counts = np.bincount(cell, data.train.heads, groups.size * each.bins.size)
        counts = counts.reshape(groups.size, -1)
        counts = counts[:, counts.any(axis=0)]
        everyone = counts.sum(axis=0)
        sizeable = [own for own in counts if SIZEABLE <= own.sum() <= everyone.sum() - SIZEABLE]
        strength = max((_picks_out(own, everyone) for own in sizeable), default=0)
        if strength >= PROXY and each.name != name:
            found[each.name] = strength
    return dict(sorted(found.items(), key=lambda item: -item[1]))


def _picks_out(group: Array, everyone: Array) -> float:
    """From their rows on each line; 0 unless they are spread more differently than by chance."""
    if chdtrc(max(len(group) - 1, 1), likelihood_ratio(group, everyone - group)) > CHANCE:
        return 0
    return auc(
        np.repeat([1, 0], len(group)), np.tile(group / everyone, 2), np.r_[group, everyone - group]
    )


def _groups(values: pd.Series, least: int, rows: Rows) -> Bins:
    if values.dtype == "category":
        return level_bins(values, least, heads=rows.heads)
    x = values.dropna().to_numpy()
    if len(codes := np.unique(x)) <= 10:
        return Bins(special=tuple(codes))
    quartiles = np.quantile(x, [[0.24, 0.26], [0.49, 0.51], [0.74, 0.76]])
    return Bins(tuple(sorted({roundest(*around) for around in quartiles})))


def score_interval(rates: Array, sizes: Array) -> Interval:
    """Koopman's: the ratios of the first rate to the second that a chi-square test lets stand."""
    hits, value = rates * sizes, float(rates[0] / rates[1])

    def excess(ratio: float) -> float:
        # The likeliest second rate, given the ratio, is a root of a quadratic.
        a, c = ratio * sizes.sum(), hits.sum()
        b = ratio * (sizes[0] + hits[1]) + hits[0] + sizes[1]
        second = 2 * c / (b + np.sqrt(max(b**2 - 4 * a * c, 0)))
        p = np.clip([ratio * second, second], 1e-12, 1 - 1e-12)
        return float(np.sum((hits - sizes * p) ** 2 / (sizes * p * (1 - p))) - Z95**2)

    low = brentq(excess, value / 1e6, value) if value else 0.0
    return Interval(value, low, brentq(excess, max(value, 1e-9), 1e6 * max(value, 1)))
