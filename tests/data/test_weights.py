"""A thinned sample, with its weights, stands for the population."""

import numpy as np
import pandas as pd
import pytest
from support import applications, load
from support.samples import ALL, GOOD, LUCK, data

import creditstudy
from creditstudy import StudyError
from creditstudy.display import findings

THIN = ALL[~GOOD | (LUCK < 0.2)]
WEIGHT = np.where(THIN["status"] == "Y", 5, 1)


def test_a_thinned_real_sample_predicts_the_population(shared):
    table, target = pd.read_csv(shared / "data/cs-training.csv"), "SeriousDlqin2yrs"
    full = creditstudy.fit(table, target, 0).score(table)
    thin = table[(table[target] == 1) | (np.random.default_rng(1).random(len(table)) < 0.1)]
    for model in (
        creditstudy.fit(thin.assign(weight=10 - 9 * thin[target]), target, 0),
        creditstudy.fit(thin, target, 0, population_bad_rate=table[target].mean()),
    ):
        scored = model.score(table)
        assert 1 - scored["p_good"].mean() == pytest.approx(table[target].mean(), abs=0.005)
        approved = [np.mean(each["decision"] == "approve") for each in (scored, full)]
        assert approved[0] == pytest.approx(approved[1], abs=0.03)


def test_the_unit_of_the_weights_changes_nothing():
    plain, heavy = (data(THIN.assign(weight=WEIGHT * unit)).train for unit in (0.37, 100))
    assert list(plain.weight) == list(heavy.weight) and plain.weighted
    assert not data(THIN.assign(w=7), weight="w").train.weighted


def test_weighted_rows_know_the_bad_rate_as_well_as_the_real_ones():
    train = data(THIN.assign(weight=WEIGHT)).train
    weighted, real = np.bincount(train.y, train.weight), np.bincount(train.y)
    assert (1 / weighted).sum() == pytest.approx((1 / real).sum())


@pytest.mark.parametrize(
    ("name", "values", "study", "role"),
    [
        ("Sample Weight", LUCK[: len(THIN)] + 1, {}, "weight"),
        ("wgt", WEIGHT, {}, "weight"),
        ("weight", 50 + 50 * LUCK[: len(THIN)], {}, "left out"),
        ("weight", 50 + 50 * LUCK[: len(THIN)], {"keep": "weight"}, "predictor"),
        ("weight", THIN["months"] % 5 + 1, {"weight": ""}, "predictor"),
        ("vehicle_weight", THIN["months"] % 5 + 1, {}, "predictor"),
    ],
)
def test_only_a_plain_sampling_weight_is_used_unasked(name, values, study, role):
    found = data(THIN.assign(**{name: values}), **study)
    assert (found.train.weighted, name in found.train.X) == (role == "weight", role == "predictor")
    assert bool(findings.weighting(found)) == (role == "weight")


@pytest.mark.parametrize("wrong", [-1, np.nan, "heavy"])
def test_a_wrong_weight_is_refused(wrong):
    with pytest.raises(StudyError, match="“w” is blank, negative or unreadable in 1 row"):
        data(THIN.assign(w=[wrong, *WEIGHT[1:].tolist()]), weight="w")


def test_a_holdout_file_that_was_not_thinned_is_not_weighted(tmp_path):
    applications(2000, seed=1).to_csv(tmp_path / "test.csv", index=False)
    holdout = {"file": str(tmp_path / "test.csv")}
    for table, study in [(THIN.assign(weight=WEIGHT), {}), (THIN, {"population_bad_rate": 0.27})]:
        found = load(table, tmp_path, holdout=holdout, **study)
        assert found.test.bad_rate == pytest.approx(1 - found.test.y.mean())
    assert found.train.bad_rate == pytest.approx(0.27)
    THIN[:400].to_csv(tmp_path / "test.csv", index=False)
    with pytest.raises(StudyError, match="has no “weight”, but its bad rate is like"):
        load(THIN.assign(weight=WEIGHT)[400:], tmp_path, holdout=holdout)
    assert data(THIN, population_bad_rate=0.27, holdout={"last": 900}).test.bad_rate < 0.32


@pytest.mark.parametrize("name", ["final_weight", "wt_2024_panel", "Gewicht"])
def test_a_weight_that_follows_the_outcome_is_used_under_any_name(name):
    weight = np.where(THIN["home"] == "own", 1, WEIGHT)
    assert data(THIN.assign(**{name: weight})).study.weight == name


@pytest.mark.parametrize("name", ["weight", "final_weight", "fnlwgt"])
def test_a_weight_that_ignores_the_outcome_is_neither_used_nor_scored(name):
    tonnes = np.random.default_rng(0).choice([3.5, 7.5, 12, 18, 26, 40], len(THIN))
    found = data(THIN.assign(**{name: tonnes}))
    assert not found.train.weighted and found.left_out("unclear weight") == [name]


def test_a_second_weight_earns_no_points():
    found = data(
        THIN.assign(sample_weight=WEIGHT, final_weight=1 + THIN["months"] / 7),
        weight="sample_weight",
    )
    assert found.left_out("unclear weight") == ["final_weight"]


@pytest.mark.parametrize("rows", [1, 5])
def test_a_huge_weight_stops_the_run_until_its_row_is_skipped(rows):
    table = THIN.assign(sample_weight=np.r_[[9999] * rows, WEIGHT[rows:]])
    with pytest.raises(StudyError, match="“sample_weight” is 9,999 in row 1, which is"):
        data(table)
    assert data(table, skip_rows=list(range(1, rows + 1))).train.weighted


def test_a_long_tail_of_weights_is_no_slip():
    weight = np.random.default_rng(0).lognormal(0, 1.5, len(THIN))
    assert data(THIN.assign(sample_weight=weight)).train.weighted
