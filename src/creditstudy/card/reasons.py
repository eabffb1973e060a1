"""The words of a decision: reasons for a decline, and flags for a referral."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from creditstudy.arrays import Array
from creditstudy.bins import exact
from creditstudy.card.characteristic import Answers, Characteristic
from creditstudy.errors import count, listed

REASONS = 4
UNREADABLE = "not a readable number"
NO_SHORTFALL = "No answer is below average, but the total is below the cut-off"


def texts(choices: Any, which: Array) -> Any:
    return pa.array(choices, pa.large_string()).take(which)


def reasons(
    table: Sequence[Characteristic], answers: Sequence[Answers], decline: Array
) -> dict[str, Any]:
    """Rank the table's lines by shortfall, once; a row's reasons are its four top ranks."""
    lines = [(int(p), j, k) for j, each in enumerate(table) for k, p in enumerate(each.points)]
    ranks = [np.zeros(each.bins.size, np.int16) for each in table]
    wording, by_rank = [_wording(each) for each in table], ["", NO_SHORTFALL]
    for points, j, k in sorted(lines, reverse=True):
        if points < 0:
            ranks[j][k] = len(by_rank)
            by_rank.append(f"{wording[j][k]}: {count(-points, 'point')} below average")
    rows = np.flatnonzero(decline)
    top = np.zeros((REASONS, len(rows)), np.int16)
    for rank, answer in zip(ranks, answers, strict=True):
        new = rank.take(answer.line.take(rows))
        for held in top:  # An insertion sort, for all rows at once.
            held[:], new = np.maximum(held, new), np.minimum(held, new)
    top[0] = np.maximum(top[0], by_rank.index(NO_SHORTFALL))
    chosen = np.zeros((REASONS, len(decline)), np.int16)
    chosen[:, rows] = top
    return {f"reason_{i}": texts(by_rank, which) for i, which in enumerate(chosen, 1)}


def _wording(each: Characteristic) -> list[str]:
    labels = [*each.bins.labels()[:-1], "blank"]
    for k, group in enumerate(each.bins.groups or ()):
        labels[k] = f"one of {listed(group, 6)}" if len(group) > 1 else listed(group)
    return [f"{each.title} is {label}" for label in labels]


def flags(table: Sequence[Characteristic], answers: Sequence[Answers], refer: Array) -> Any:
    """Why each referred row is referred. Only those rows are worked on."""
    rows, parts = np.flatnonzero(refer), []
    for each, answer in zip(table, answers, strict=True):
        if answer.refer.any():
            messages = ["", *(f"{each.name}: {cause}; " for cause in _causes(each))]
            parts.append(pa.array(messages).take((answer.line[rows] + 1) * answer.refer[rows]))
    found = [pa.array([""])]
    if parts:
        found.append(pc.utf8_rtrim(pc.binary_join_element_wise(*parts, ""), "; "))
    return texts(pa.concat_arrays(found).cast(pa.large_string()), np.cumsum(refer) * refer)


def _causes(each: Characteristic) -> list[str]:
    """For each bin, why an answer in it would be referred."""
    beyond, unknown = "a value not seen in training", "a category not seen in training"
    if each.numeric:
        unknown = f"{UNREADABLE} with its % sign" if each.unit == "%" else UNREADABLE
    if each.limits and not each.two_valued:
        beyond = f"outside the range {exact(each.limits[0])} to {exact(each.limits[1])}"
    codes = ["a code not seen in training" for _ in each.bins.special]
    return [*[beyond] * each.bins.ordinary, *codes, "blank, which no training row was", unknown]
