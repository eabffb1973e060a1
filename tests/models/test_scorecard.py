"""The table of points is short, makes sense, stays close to ridge, and obeys the analyst."""

import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.linear_model import LogisticRegression
from support import applications, rows_of
from support.scorecards import LUCK, A, B, C, N, fit, ranges

import creditstudy
from creditstudy.api import from_frame
from creditstudy.features.binning import counted
from creditstudy.features.bins import Bins
from creditstudy.models import ridge, scorecard
from creditstudy.models.additive import design
from creditstudy.solvers.descent import sigmoid
from creditstudy.solvers.design import Dense
from creditstudy.solvers.metrics import auc
from creditstudy.solvers.ridge import ridge_by_evidence
from creditstudy.study.settings import DEFAULTS, Recipe


def points(card, name):
    return [line.points for line in ranges(card, name)]


def names(card):
    return [each.name for each in card.characteristics]


def turns(values):
    return np.count_nonzero(np.diff(np.sign(np.diff(values))))


@settings(max_examples=12)
@given(st.integers(0, 1000), st.sampled_from([150, 900, 4000]), st.sampled_from([3, 22]))
def test_any_table_is_short_and_follows_its_bad_rates(seed, n, width):
    rng = np.random.default_rng(seed)
    latent = rng.normal(size=(width, n)) + rng.normal(size=n)
    forms = [
        lambda x: x.round(3),
        lambda x: np.exp(x).round(),
        lambda x: np.digitize(x, [-1, 0, 4]).astype(str),
    ]
    table = pd.DataFrame({f"x{j}": forms[j % 3](x) for j, x in enumerate(latent)})
    table["y"] = rng.logistic(size=n) < 1 + rng.normal(size=width) @ np.sin(latent) / 2
    card = creditstudy.fit(table, "y", True, types={"x2": "category"})
    assert len(card.characteristics) <= 15
    for name in names(card):
        lines = ranges(card, name)
        assert len(lines) <= 8 and all(line.rows >= max(20, n / 100) for line in lines)
        assert turns([line.points for line in lines]) <= 1
        assert turns([line.bad_rate for line in lines]) <= 1
    for each in card.characteristics:
        named = each.numeric or table.groupby(each.name)["y"].transform("size") >= 10
        if np.all(named) or each.lines[-1].other:
            assert sum(line.rows for line in each.lines) == n
            assert sum(line.bad for line in each.lines) == (~table["y"]).sum()
    totals = card.score(table)["points"]
    for band in card.bands:
        inside = (totals > (band.over or -np.inf)) & (totals <= (band.up_to or np.inf))
        assert (band.rows, band.good) == (inside.sum(), table["y"][inside].sum())


def test_it_is_calibrated_and_close_to_ridge_on_new_rows():
    train, new = (
        from_frame(applications(n, seed), target="status", good="Y").train
        for n, seed in [(3000, 0), (20_000, 1)]
    )
    short, long = scorecard.fit(train), ridge.fit(train)
    assert short.card.lines < long.card.lines / 2
    assert auc(new.y, short.predict(new.X)) > auc(new.y, long.predict(new.X)) - 0.005
    for model in (short, long):
        p = model.predict(new.X)
        line = LogisticRegression(C=np.inf).fit(np.log(p / (1 - p))[:, None], new.y)
        assert (line.coef_[0, 0], line.intercept_[0]) == pytest.approx((1, 0), abs=0.12)
        assert model.predict(train.X).mean() == pytest.approx(train.y.mean(), abs=0.004)


@pytest.mark.parametrize("model", [scorecard, ridge])
def test_weights_and_leave_one_out_are_those_of_the_penalised_fit(model):
    rows = from_frame(applications(), target="status", good="Y").train
    fitted = model.fit(rows, Recipe(rare_rows=1))  # So that no small range joins its neighbour.
    curves = fitted.curves
    X = design(curves.tallies, curves.blocks, rows).rows(slice(None))
    scaled = X[:, 1:] / np.sqrt(curves.l2[1:] * len(rows))
    oracle = LogisticRegression(tol=1e-10, solver="newton-cholesky")
    p = oracle.fit(scaled, rows.y).predict_proba(scaled)[:, 1]
    assert sigmoid(X @ curves.weights) == pytest.approx(p, abs=0.003)
    assert fitted.predict(rows.X) == pytest.approx(p, abs=0.025)  # Whole points.
    refit = oracle.fit(scaled[1:], rows.y[1:]).predict_proba(scaled[:1])[0, 1]
    assert fitted.left_out(rows).p[0] == pytest.approx(refit, abs=1e-5)


def test_penalties_are_learned_from_the_rows():
    X = np.c_[np.ones(N), np.random.default_rng(1).normal(size=(N, 40))]
    y = (X[:, 1:21] @ np.resize([0.5, -0.5], 20) > LUCK).astype(int)
    l2, _ = ridge_by_evidence(Dense(X), y, np.arange(40) // 20)
    assert l2[0] == 0 and l2[1] == pytest.approx(1 / 0.5**2, rel=0.35) and l2[-1] > 8 * l2[1]


def test_noise_earns_few_points_and_copies_are_no_evidence():
    columns, y = {"a": A[:500], "b": B[:500], "c": C[:500]}, LUCK[:500] > 0
    once = rows_of(columns, y)
    often = from_frame(pd.concat([once.X.assign(y=y)] * 8), target="y", good=True).train
    for rows in (once, often):
        assert scorecard.fit(rows).predict(once.X).std() < 0.06


def test_a_column_that_could_only_run_against_its_bad_rate_is_left_out():
    savings = (A + B / 2).round(2)
    rows = rows_of({"bureau": A, "savings": savings, "noise": C}, 3 * A - 1.3 * savings > LUCK)
    model = scorecard.fit(rows)
    assert (model.columns, model.omitted) == (["bureau"], {"savings": "contrary", "noise": "weak"})


def test_a_negative_weight_removes_its_column():
    rows = rows_of({"a": A, "b": B}, A - B > LUCK)
    tallies = {n: counted(Bins((0.0,)), rows.X[n], rows) for n in "ab"}
    effects = dict.fromkeys("ab", np.array([-0.5, 0.5, 0, 0]))
    curves = scorecard._calibrated(tallies, effects, {"a": 1, "b": 1}, rows)
    assert scorecard._idlest(curves, rows, DEFAULTS) == {"b": "contrary"}


def test_a_blank_gets_no_points_against_its_own_bad_rate():
    blank = A + B > 1.5  # These rows do well, though less well than their other answer suggests.
    card = fit(3 * A - 1.5 * blank, {"a": A, "c": np.where(blank, np.nan, C)}, keep="a")
    assert card.table().query("answer == '(blank)'")["points"].abs().sum() <= 1


def test_directions():
    columns, hump = {"a": A, "b": B}, 1 - A**2 + B
    assert turns(points(fit(hump, columns), "a")) == 1
    assert (np.diff(points(fit(hump, columns, direction={"a": "up"}), "a")) > 0).all()
    assert (np.diff(points(fit(hump, columns, direction={"A": "down"}), "a")) < 0).all()
    assert names(fit(hump, columns, direction={"b": "down"})) == ["a"]
    assert turns(points(fit(2 * np.sin(3 * A), columns, direction={"a": "free"}), "a")) > 1


def test_the_size_of_the_table():
    columns, log_odds = {"a": A, "b": B, "c": C}, A + 2 * B + C / 2
    assert names(fit(log_odds, columns)) == ["b", "a", "c"]
    assert names(fit(log_odds, columns, max_characteristics=2)) == ["b", "a"]
    assert names(fit(log_odds, columns, use=["c", "a"])) == ["a", "c"]
    assert len(ranges(fit(log_odds, columns), "b")) == 8
    assert len(ranges(fit(log_odds, columns, max_bins=3), "b")) == 3
    assert min(line.rows for line in ranges(fit(log_odds, columns, min_share=0.2), "b")) >= 600
    long = fit(log_odds, columns, model="ridge")
    assert long.model == "ridge" and long.lines > 60


def test_special_codes_as_a_list_with_words():
    x = np.select([B > 1.5, B < -1.5], ["-9", "No Record"], (A + 5).round(1).astype(str))
    x[:3] = "-8"
    log_odds = np.select([B > 1.5, B < -1.5], [2, -2], A)
    log_odds[:3] = -50
    card = fit(log_odds, {"x": x, "c": C}, special=[-9, "-8", "no record", -7])
    lines = {line.code: line for line in card.characteristics[0].lines}
    assert lines[-9].points > 30 and lines["no record"].points < -30
    assert (lines[-8].rows, lines[-8].bad, lines[-8].points) == (3, None, None)  # Three people.
    scored = card.score(pd.DataFrame({"x": ["NO RECORD", "-7", "5"], "c": 0}))
    assert list(scored["flags"]) == ["", "x: a code not seen in training", ""]


def test_the_scale():
    card = fit(A, {"a": A}, points={"base": 0, "odds": 1, "double": 100})
    assert card.probability(np.array([0, 100])) == pytest.approx([1 / 2, 2 / 3])
    p = card.score(pd.DataFrame({"a": A}))["p_good"]
    assert np.abs(p - sigmoid(A)).mean() < 0.04


def test_heloc_follows_ficos_directions(shared):
    table = pd.read_csv(shared / "data/heloc.csv")
    card = creditstudy.fit(table, "RiskPerformance", "Good", special=[-7, -8, -9])
    assert 10 <= len(names(card)) <= 15
    for name in names(card):
        if re.search("ExternalRisk|AverageM|Satisfactory|NeverDelq|MSince|MaxDelq", name):
            assert (np.diff(points(card, name)) > 0).all()
        if re.search("Derog|Openin|NumInq|Burden|HighUtil", name):
            assert (np.diff(points(card, name)) < 0).all()
