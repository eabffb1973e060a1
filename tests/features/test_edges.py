"""Where the ranges of a numeric column begin and end."""

import numpy as np
import pandas as pd
import pytest
from support.scorecards import A, C, fit

from creditstudy.features.edges import quantile_bins


@pytest.mark.parametrize("model", ["scorecard", "ridge"])
def test_stated_edges_stay_and_an_empty_range_refers(model):
    x = np.where(A > 0, A + 5, A)
    card = fit(A, {"x": x}, edges={"x": [-1, 1, 4, 6]}, model=model)
    assert card.characteristics[0].bins.edges == (-1, 1, 4, 6)
    scored = card.score(pd.DataFrame({"x": [0.5, 2, 5.5]}))
    assert list(scored["flags"]) == ["", "x: in a range that no training row was in", ""]
    assert "over 1, up to 4: refer" in list(card.table()["answer"])


@pytest.mark.parametrize(
    "x",
    [
        np.digitize(A, np.arange(-2, 2, 0.3)) * 0.1,
        (A / 3).astype("float32").astype(float),
        np.sign(A) / 3,
    ],
)
def test_edges_are_round_and_a_rounding_error_changes_nothing(x):
    card = fit(2 * A, {"x": x})
    assert not card.table()["answer"].str.contains(r"\d{7}").any()
    totals = [card.score(pd.DataFrame({"x": v}))["points"] for v in (x, x.round(6))]
    assert totals[0].equals(totals[1]) and totals[0].nunique() > 1


@pytest.mark.parametrize(
    ("x", "lowest", "highest"),
    [
        (
            np.r_[1e9, -1e9, 500 + 50 * np.tanh(A[2:])],
            (350, 405),
            (595, 655),
        ),  # Half a range or more.
        (np.exp(A + 8).round(), (15, 50), (130_000, 300_000)),  # Three times a long tail.
    ],
)
def test_limits_follow_the_bulk_of_the_data(x, lowest, highest):
    low, high = fit(A, {"x": x}).characteristics[0].limits
    assert lowest[0] <= low <= lowest[1] and highest[0] <= high <= highest[1]


def test_whole_numbers_read_as_counts():
    late = np.digitize(A, [0, 0.7, 1.2, 1.6, 2])
    card = fit(np.array([2, 0, 0, -2, -2, -2])[late], {"late": late}, max_bins=3)
    assert card.table()["answer"][1:5].tolist() == [
        "0",
        "1 to 2",
        "3 or more",
        "outside 0 to 14: refer",
    ]
    card = fit(-late, {"late": late + C / 100}, edges={"late": [1, 3]})
    assert card.table()["answer"][2] == "over 1, up to 3"


def test_a_value_just_short_of_a_round_number_is_cut_at_that_number():
    x = np.r_[np.linspace(0, 0.9, 600), [0.9999999] * 300, 1, np.linspace(1.00006, 2, 99)]
    assert 1 in quantile_bins(x).edges
