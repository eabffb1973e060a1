"""Someone who has only the sheet decides as the tool does."""

import math
import re
from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup
from msgspec.structs import replace

import creditstudy
from creditstudy.display.decision import gains_table, points_table
from creditstudy.validation import business
from creditstudy.validation.nested import Nested

NUMBER = r"-?\d[\d,]*\d(?:\.\d+)?|-?\d(?:\.\d+)?"


def printed(table, *arguments):
    with patch("creditstudy.display.decision.show") as show:
        table(*arguments)
    return BeautifulSoup(show.call_args[0][0], "html.parser")


def numbers(words):
    return [float(each.replace(",", "")) for each in re.findall(NUMBER, words)]


def fits(answer, words):
    if pd.isna(answer):
        return words.startswith("(blank)")
    if isinstance(answer, str):
        return f"“{answer}”" in words
    ends = numbers(words)
    if "or more" in words:
        return answer >= ends[0]
    if words.startswith("up to") or "or less" in words:
        return answer <= ends[0]
    return bool(ends) and ends[0] <= answer <= ends[-1]


def by_hand(sheet, application):
    """The decision on an application of levels and whole numbers, and its points."""
    adding, _, deciding = (step.text for step in sheet.select("ol li"))
    points = numbers(adding)[0]
    for part in sheet.select("tbody")[1:]:
        answer, accepts = application[part.a.text], part.select_one(".accepts")
        if accepts and not fits(answer, accepts.text):
            return "refer", math.nan
        *lines, last = (row.select("td") for row in part.select("tr")[1:])
        cells = next((cells for cells in lines if fits(answer, cells[0].text)), last)
        if len(cells) == 1:
            assert "refer" in cells[0].text
            return "refer", math.nan
        points += int(cells[1].text.replace("−", "-"))
    return "approve" if points >= numbers(deciding)[0] else "decline", points


@pytest.fixture(scope="module")
def german():
    return creditstudy.load("german-credit"), creditstudy.fit("german-credit")


@pytest.mark.slow
def test_scoring_by_hand_gives_the_tools_decision(german):
    data, card = german
    X = data.train.X.copy()
    X.loc[:9, "duration in months"] = [0, 1, 2, 72, 199, 200, 201, 900, -1, np.nan]
    X.loc[10, "purpose"] = np.nan
    sheet, scored = printed(points_table, card, data.study), card.score(X)
    decisions, points = zip(*(by_hand(sheet, row) for row in X.to_dict("records")), strict=True)
    assert list(decisions) == list(scored["decision"])
    np.testing.assert_equal(points, scored["points"].mask(scored["decision"] == "refer").to_numpy())
    assert set(scored["decision"][X["purpose"] == "vacation"]) == {"refer"}
    assert any("“vacation”" in row.text for row in sheet.select(".refer"))
    assert f"German credit: scorecard, with a cut-off of {card.cutoff}" in sheet.text


def test_a_line_with_no_bad_rate_shows_none(german):
    first, *rest = german[1].characteristics
    lines = (replace(first.lines[0], good=None, bad=None), *first.lines[1:])
    card = replace(german[1], characteristics=(replace(first, lines=lines), *rest))
    sheet = printed(points_table, card)
    assert "nan" not in re.findall("[a-z]+", str(sheet))
    assert sheet.select("tbody")[1].select("tr")[1].select("td")[3].text == "–"


@pytest.mark.parametrize("cutoff", [100, 470, 533, 534, 900])
def test_the_gains_are_parted_at_the_cut_off(german, cutoff):
    nested = Nested(german[0].train, "scorecard", german[0].recipe, folds=2)
    rows = printed(gains_table, business.nested_gains(nested, cutoff), "", cutoff).select(
        "tbody tr"
    )
    (rule,) = [k for k, row in enumerate(rows) if row.get("class") == ["cut"]]
    counts = [int(row.select("td")[1].text) for row in rows if not row.get("class")]
    passes = (nested.points >= cutoff) & ~nested.referred
    assert (sum(counts[:rule]), sum(counts)) == (passes.sum(), 1000)
    if rule:
        assert rows[rule - 1].select("td")[5].text == f"{1 - nested.y[passes].mean():.1%}"
