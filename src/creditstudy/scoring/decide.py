"""Decide applications: points, decision, reasons for a decline, and flags for a referral."""

from collections.abc import Callable, Sequence
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from creditstudy.arrays import Array
from creditstudy.errors import StudyError, listed
from creditstudy.features.bins import exact
from creditstudy.scoring.card import Card, Characteristic
from creditstudy.table.cells import from_series, names_of
from creditstudy.table.spelling import match

REASONS = 4
UNREADABLE = "not a readable number"
NO_SHORTFALL = "No answer is below average, but the total is below the cut-off"


def score_frame(card: Card, frame: pd.DataFrame) -> pd.DataFrame:
    names = names_of(frame)
    where = find_columns(card, names)
    results = decide(card, len(frame), lambda name: from_series(frame.iloc[:, where[name]]))
    scored = pa.table(results).to_pandas().set_axis(frame.index)
    if card.identifier in where:
        scored.insert(
            0, identifier_name(card, scored.columns), frame.iloc[:, where[card.identifier]].array
        )
    return scored


def find_columns(card: Card, names: Sequence[str]) -> dict[str, int]:
    """The position of each column that the model needs, and of the identifier if it is there."""
    needed = [each.name for each in card.characteristics]
    others = [name for name in names if name not in card.header]  # These may be respellings.
    found = {
        name: name if name in names else match(name, others)
        for name in [*needed, card.identifier]
        if name
    }
    if absent := [name for name in needed if found[name] is None]:
        raise StudyError(
            f"The applications have no column {listed(absent, 60)}, which the model needs."
        )
    if twice := [name for name in needed if f"{found[name]} (2)" in others]:
        raise StudyError(f"The applications have two columns named {listed(twice)}. Remove one.")
    return {name: names.index(spelled) for name, spelled in found.items() if spelled}


def identifier_name(card: Card, results: Any) -> str:
    return card.identifier + " (identifier)" * (card.identifier in results)


def decide(card: Card, n: int, cells: Callable[[str], Any]) -> dict[str, Any]:
    """The result columns for n rows. Nothing about one row depends on any other."""
    points, refer = np.full(n, card.base_points), np.zeros(n, bool)
    codes, problems = [], []
    for each in card.characteristics:
        values, unreadable = each.read(cells(each.name), chain(*each.bins.groups or ()))
        code = each.bins.assign(values)
        code[unreadable] = each.bins.unknown
        points += each.points.take(code)
        codes.append(code)
        if (unscorable := each.unscorable(values, code)).any():
            refer |= unscorable
            problems.append((each, code, unscorable))
    decline = (points < card.cutoff) & ~refer
    return {
        "p_good": card.probability(points),
        "points": points,
        "decision": _texts(
            ["approve", "decline", "refer"], decline.view(np.int8) + 2 * refer.view(np.int8)
        ),
        **_reasons(card, codes, decline),
        "flags": _flags(problems, refer),
    }


def _texts(texts: Any, which: Array) -> Any:
    return pa.array(texts, pa.large_string()).take(which)


def _reasons(card: Card, codes: list[Array], decline: Array) -> dict[str, Any]:
    """Rank the table's lines by shortfall, once; a row's reasons are its four top ranks."""
    shortfalls = sorted(
        (int(points), j, k)
        for j, each in enumerate(card.characteristics)
        for k, points in enumerate(each.points)
        if points < 0
    )
    texts, ranks = (
        ["", NO_SHORTFALL],
        [np.zeros(len(each.points), np.int16) for each in card.characteristics],
    )
    answers = [_answers(each) for each in card.characteristics]
    for points, j, k in reversed(shortfalls):
        ranks[j][k] = len(texts)
        texts.append(f"{answers[j][k]}: {-points} point{'s' * (points < -1)} below average")
    rows = np.flatnonzero(decline)
    top = np.zeros((REASONS, len(rows)), np.int16)
    for rank, code in zip(ranks, codes, strict=True):
        new = rank.take(code.take(rows))
        for held in top:  # An insertion sort, for all rows at once.
            held[:], new = np.maximum(held, new), np.minimum(held, new)
    top[0] = np.maximum(top[0], 1)
    chosen = np.zeros((REASONS, len(decline)), np.int16)
    chosen[:, rows] = top
    return {f"reason_{i}": _texts(texts, which) for i, which in enumerate(chosen, 1)}


def _answers(each: Characteristic) -> list[str]:
    labels = [*each.bins.labels()[:-1], "blank"]
    for k, group in enumerate(each.bins.groups or ()):
        labels[k] = ("one of " if len(group) > 1 else "") + listed(group, 6)
    return [f"{each.title} is {label}" for label in labels]


def _flags(problems: list[tuple[Characteristic, Array, Array]], refer: Array) -> Any:
    rows, parts = np.flatnonzero(refer), []
    for each, code, unscorable in problems:
        bins, (low, high) = each.bins, each.limits or (0, 0)
        beyond = (
            "a value not seen in training"
            if each.two_valued
            else f"outside the range {exact(low)} to {exact(high)}"
        )
        unreadable = UNREADABLE + " with its % sign" * (each.unit == "%")
        causes = [beyond] * bins.ordinary + ["a code not seen in training"] * len(bins.special)
        causes += [
            "blank, which no training row was",
            unreadable if each.limits else "a category not seen in training",
        ]
        messages = ["", *(f"{each.name}: {cause}; " for cause in causes)]
        parts.append(pa.array(messages).take((code[rows] + 1) * unscorable[rows]))
    joined = (
        pc.utf8_rtrim(pc.binary_join_element_wise(*parts, ""), "; ")
        if parts
        else pa.array([], pa.string())
    )
    return (
        pa.concat_arrays([pa.array([""]), joined])
        .cast(pa.large_string())
        .take(np.cumsum(refer) * refer)
    )
