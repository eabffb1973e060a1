"""No sum or difference of the figures that are shown gives a few applicants' outcomes.

Each test takes an unusual applicant and an otherwise equal, usual twin. One is good and the other
bad. What is shown must be the same whichever way round that is.
"""

import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import applications
from support.chapters import played

import creditstudy
from creditstudy.api import from_frame
from creditstudy.card.bands import Band, gains
from creditstudy.common.few import with_neighbours, with_the_largest
from creditstudy.display import advice
from creditstudy.features.terms import linear_term, simple_terms
from creditstudy.models.ship import ship
from creditstudy.validation import business
from creditstudy.validation.audit import by_group
from creditstudy.validation.contest import contest
from creditstudy.validation.verdict import Verdict

TABLE = applications(1500).drop(columns="loan_id")
USUAL = {"income": TABLE["income"].median(), "home": TABLE["home"].mode()[0], "gender": "F"}
TABLE.loc[:999, "gender"] = "F"
FIXED = {  # So that the two tables have the same lines.
    "income": {"edges": [15_000, 30_000]},
    "home": {"groups": [["own"], ["rent"], ["None"]]},
}


def both_ways(unusual, usual=USUAL, table=TABLE):
    for outcomes in (["Y", "N"], ["N", "Y"]):
        twins = pd.DataFrame([dict(table.iloc[0]) | usual | each for each in (unusual, {})])
        yield pd.concat([table, twins.assign(status=outcomes)], ignore_index=True)


def data(table, **study):
    return from_frame(table, target="status", good="Y", **study)


def counts(card, name):
    (lines,) = (each.lines for each in card.characteristics if each.name == name)
    return [(line.rows, line.good, line.bad) for line in lines]


@pytest.mark.parametrize("weights", [{}, {"population_bad_rate": 0.05}])
@pytest.mark.parametrize("name, value", [("income", np.nan), ("income", -9), ("home", "Barge")])
def test_a_models_lines_hide_a_blank_a_code_and_a_rare_level(name, value, weights):
    study = {"adjust": FIXED, "special": {"income": [-9]}, **weights}
    one, other = (counts(ship(data(t, **study)), name) for t in both_ways({name: value}))
    assert np.array(one, float) == pytest.approx(np.array(other, float), nan_ok=True)


@pytest.mark.parametrize("model", ["scorecard", "ridge"])
def test_the_automatic_tables_lines_leave_nothing_over(model):
    left = []
    for table in both_ways({"income": np.nan}):
        card = ship(data(table, model=model))
        shown = sum(bad or 0 for _, _, bad in counts(card, "income"))
        left.append(sum(band.bad for band in card.bands) - shown)
    assert left[0] == left[1]


@pytest.mark.parametrize("setting", ["edges", "adjust"])
def test_a_stated_range_of_one_applicant_has_its_neighbours_points(setting):
    edges = [1000, 15_000, 30_000]
    study = {setting: {"income": edges if setting == "edges" else {"edges": edges}}}
    tables = both_ways({"income": 500.0}, USUAL | {"income": 12_000.0})
    one, other = cards = [ship(data(table, **study)) for table in tables]
    assert counts(one, "income") == counts(other, "income")
    assert counts(one, "income")[0] == (1, None, None)
    for card in cards:
        (points,) = (each.points for each in card.characteristics if each.name == "income")
        assert points[0] == points[1] < points[2]


def test_a_stated_group_of_one_applicant_is_referred():
    table, _ = both_ways({"home": "Barge"})
    card = ship(data(table, adjust={"home": {"groups": [["own"], ["Barge"]]}}))
    assert card.score(table.tail(2))["decision"].eq("refer").tolist() == [True, False]


def test_ridge_has_no_range_of_a_few_applicants():
    card = ship(data(applications(300), model="ridge"))
    assert min(line.rows for each in card.characteristics for line in each.lines if line.rows) >= 10


def test_a_range_that_is_cut_to_meet_a_target_hides_a_blank_too():
    table = applications(3000)[["income", "status"]]
    table["status"] = table["status"].mask(table["income"] < 21_000)
    usual = {"income": table.dropna()["income"].median()}
    left = []
    for twins in both_ways({"income": np.nan}, usual, table):
        card = ship(data(twins, approval_rate=0.8, max_bins=2))
        lines = counts(card, "income")
        assert len(lines) == 4  # Two ranges, one of them cut, and the blank.
        left.append(sum(band.bad for band in card.bands) - sum(bad or 0 for *_, bad in lines))
    assert left[0] == left[1]


@pytest.mark.parametrize(
    "name, value, usual",
    [("income", np.nan, {}), ("home", "Barge", {}), ("months", 600, {"months": 60})],
)
def test_the_charts_of_a_column_hide_them(name, value, usual):
    shown = []
    for table in both_ways({name: value}, USUAL | usual):
        given = data(table, edges={"months": [24, 100]})
        look, bins = played("02", given), played("03", given)
        answers = look.levels(name) if name == "home" else look.ranges(name)
        shown.append((look.tally(answers, look.rows)[0], bins.tables[name]))
    for one, other in zip(*shown, strict=True):
        pd.testing.assert_frame_equal(one, other)


@pytest.mark.parametrize("model", ["scorecard", "ridge"])
@pytest.mark.parametrize("seed", range(3))
def test_no_two_tables_of_a_column_differ_by_a_few_applicants(seed, model):
    given = data(applications(500, seed), model=model)
    look, bins = played("02", given), played("03", given)
    shipped = {each.name: each.bins.edges for each in ship(given).characteristics}
    for name in ("income", "debt", "age"):
        labels = " ".join(look.ranges(name).cat.categories)
        edges = [*map(float, re.findall(r"up to ([\d.]+)", labels)), *shipped.get(name, ())]
        edges += [bins.questions[name].value, *bins.binned[name].bins.edges]
        gaps = np.diff(sorted((given.train.X[name] <= edge).sum() for edge in edges))
        assert len(edges) > 5 and not ((gaps > 0) & (gaps < 10)).any()


def test_no_countplot_has_a_range_of_a_few_applicants():
    look = played("02", data(applications(120)))
    assert look.ranges("income").value_counts().min() >= 10


def test_a_flag_of_a_few_applicants_has_no_test_and_no_weight():
    bad = TABLE.index[TABLE["status"] == "N"]
    for rows, shown in [(9, False), (10, True)]:
        found = data(TABLE.assign(fraud=TABLE.index.isin(bad[:rows]) * 1))
        terms = simple_terms(found.train, found.recipe, None, "flag")
        assert ("fraud" in [term.column for term in terms]) == shown
        assert bool(linear_term(found.train, "fraud", found.recipe).names) == shown
        assert ("fraud" in played("03", found).tests["column"].tolist()) == shown


@pytest.mark.parametrize("blanks", [0, 1])
def test_a_number_keeps_its_weight_when_a_few_are_blank_or_at_the_median(blanks):
    found = data(TABLE[:1001].assign(income=TABLE["income"].mask(TABLE.index < blanks)))
    assert linear_term(found.train, "income", found.recipe).names == ["income"]


@pytest.mark.parametrize("cutoff", [525, 100])
def test_the_gains_and_the_rule_count_a_referred_applicant_alike(cutoff):
    table = TABLE.drop(columns="debt")
    table, _ = both_ways({"income": np.nan, "months": 6}, table=table)
    verdict = Verdict(data(table, cutoff=cutoff))
    assert (verdict.chosen.referred & (verdict.chosen.points >= cutoff)).any()
    last = business.nested_gains(verdict.chosen, cutoff).query("passes").iloc[-1]
    rule = business.rules(verdict).loc["the rule"]
    assert [last["approved"], last["bad among approved"]] == pytest.approx(
        [rule["approved"], rule["bad rate"]]
    )


def test_many_referred_have_a_line_in_the_gains():
    table = TABLE.astype({"income": str})
    table.loc[:19, "income"] = [f"see note {chr(97 + k)}" for k in range(20)]
    nested = Verdict(data(table)).chosen
    last = business.nested_gains(nested).iloc[-1]
    assert (last["points"], last["rows"]) == ("referred", nested.referred.sum())


def test_monitoring_hides_the_one_outcome_of_a_young_month():
    card = ship(data(TABLE))
    table = TABLE.assign(applied=[f"2025-0{max(k % 4, 1)}-15" for k in range(len(TABLE))])
    table["status"] = table["status"].mask(table["applied"] > "2025-03")
    shown = []
    for batch in both_ways({"applied": "2025-03-15"}, table=table):
        checkup = creditstudy.monitor(card, batch, by="applied")
        parts = [*checkup.segments.values(), *checkup.by_period.values()]
        shown.append([part.outcomes and part.outcomes.actual.value for part in parts])
    assert shown[0] == shown[1] and shown[0][2] is None and shown[0][0]


def test_the_audit_hides_a_group_of_one():
    approved = np.r_[np.arange(len(TABLE)) % 3 > 0, True, True]
    one, other = (by_group(data(t), "gender", approved) for t in both_ways({"gender": "X"}))
    assert one["rows"].tolist() == (TABLE["gender"].value_counts() + [1, 0]).tolist()  # noqa: RUF005
    assert one.astype(str).equals(other.astype(str))


def test_the_vintages_hide_a_month_of_one_loan():
    table = TABLE.assign(issue_date=[f"2020-0{max(k % 6, 1)}-15" for k in range(len(TABLE))])
    tables = both_ways({"issue_date": "2019-11-15"}, table=table)
    one, other = (data(each).timeline.vintages for each in tables)
    assert len(one) == 5
    pd.testing.assert_frame_equal(one, other)


def test_monitoring_hides_a_segment_of_one():
    card = ship(data(TABLE))
    table = TABLE.assign(branch=np.where(TABLE.index % 3 == 2, "South", "North"))
    checkups = (
        creditstudy.monitor(card, t, by="branch")
        for t in both_ways({"branch": "Isle"}, table=table)
    )
    one, other = (advice.metrics(each.segments["North"]) for each in checkups)
    assert one == other


def test_a_band_of_a_few_rows_joins_its_neighbour():
    bands = [
        Band(up_to=500, rows=40, good=10, bad=30),
        Band(over=500, up_to=550, rows=0, good=0, bad=0),
        Band(over=550, up_to=600, rows=49, good=40, bad=9),
        Band(over=600, rows=1, good=0, bad=1),
    ]
    table = gains(bands, expected=np.array([20, 0, 4.9, 0.1]))
    assert table["points"].tolist() == ["551 or more", "up to 500"]
    assert table[["rows", "bad rate", "expected"]].to_numpy().tolist() == [
        [50, 0.2, 0.1],
        [40, 0.75, 0.5],
    ]


def test_the_totals_of_a_swap_set_do_not_give_back_a_few_swapped():
    found = data(TABLE)
    ours = np.arange(len(TABLE), dtype=float)
    theirs = np.r_[5000, ours[1:]]
    even = contest(found.train, ours, ours >= 500, theirs, np.zeros(len(ours), int), 0, found.study)
    rates = even.swaps()["bad rate"].map(lambda rate: rate.value)
    assert rates.dropna().index.tolist() == ["the table", "the champion"]


@given(st.lists(st.integers(0, 25), min_size=1, max_size=12).map(np.array))
def test_what_is_left_over_is_nobody_or_many(people):
    number = with_neighbours(people)
    sizes = np.bincount(number, people)
    assert set(np.diff(number)) <= {0, 1}
    assert len(sizes) == 1 or all(size == 0 or size >= 10 for size in sizes)
    sizes = np.bincount(with_the_largest(people), people)
    assert people.sum() < 10 or not 0 < sizes[sizes < 10].sum() < 10
