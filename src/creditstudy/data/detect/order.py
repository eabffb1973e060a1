"""The order that some levels have by their wording: bands of a quantity, ratings, or grades."""

import re
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import pyarrow as pa

from creditstudy.read.names import holds, phrases, words
from creditstudy.read.numbers import read_numbers
from creditstudy.read.spelling import key

SIZES = {"k": 1e3, "m": 1e6, "day": 1 / 365, "week": 7 / 365, "month": 1 / 12, "year": 1, "yr": 1}
# A dash after a word or a number joins two ends, and is no minus sign.
NUMBER_AND_UNIT = r"((?:(?<![\w%] )(?<![\w%])-)?\d+(?:[.,]\d+)*) ?([a-z]*)"
SCALES = [
    ["very low", "low", "below average", "medium", "moderate", "average", "high", "very high"],
    ["very poor", "very bad", "poor", "bad", "fair", "average", "good", "very good", "excellent"],
    ["micro", "very small", "small", "medium", "large", "very large"],
]
LETTERS = ["d", "c", "cc", "ccc", "b", "bb", "bbb", "a", "aa", "aaa"]
RATINGS = [letters + sign for letters in LETTERS for sign in ("-", "", "+")]
GRADES = {"grade", "subgrade", "rating", "tier", "band"}


def order_of(name: str, levels: Sequence[str]) -> list[str]:
    """The levels that have an order, lowest first. Empty unless they are at least half of all."""
    found = _bands(levels) or _rated(levels) or _graded(name, levels)
    return found if len(found) >= max(len(levels) / 2, 2) else []


def _bands(levels: Sequence[str]) -> list[str]:
    """Sort bands of one quantity that do not overlap, such as "< 6 months" and "2-4 years"."""
    numbered = [level for level in levels if re.search(r"\d", level)]
    joining = set().union(*map(phrases, ["below", "above", "between", "joining"]))
    units = {word.rstrip("s") for level in numbered for word in set(words(level)) - joining}
    if len(units - SIZES.keys()) > 1:
        return []
    for decimal in ".,":
        spans = sorted((*_span(level, decimal), level) for level in numbered)
        apart = all(a[0] <= a[1] <= b[0] <= b[1] and a[:2] != b[:2] for a, b in pairwise(spans))
        if apart and any(low < high for low, high, _ in spans):
            return [level for *_, level in spans]
    return []


def _span(level: str, decimal: str) -> tuple[float, float]:
    """The two ends of a band: (1000, 5000) for "1-5k", and (10, inf) for "10+"."""
    text = re.sub(r"^([(\[][^,]*),", r"\1; ", key(level))  # As in [0,10).
    found = re.findall(NUMBER_AND_UNIT, text) or [("", "")]  # No number reads as NaN.
    ends = read_numbers(pa.array([number for number, _ in found]), decimal)[0].tolist()
    sizes = [SIZES.get(unit.rstrip("s")) for _, unit in found]
    last = ends[-1] * (sizes[-1] or 1)
    if len(ends) > 1:
        first = ends[0] * (sizes[0] or sizes[-1] or 1)
        return (first if first <= last else ends[0]), last  # 1-5k, but 500-1k.
    if re.search("[<≤]|-inf", text) or holds(level, "below") or holds(level, "between"):
        return -np.inf, last
    open_ended = re.search("[>≥+]|inf", text) or holds(level, "above")
    return last, (np.inf if open_ended else last)


def _rated(levels: Sequence[str]) -> list[str]:
    """Sort by the scale that knows the most levels, such as low to high, or D to AAA."""
    spelled = {key(level).replace("_", " "): level for level in levels}
    scales = [*SCALES, RATINGS] if {"aa", "bb", "bbb"} & spelled.keys() else SCALES
    return max(([spelled[w] for w in scale if w in spelled] for scale in scales), key=len)


def _graded(name: str, levels: Sequence[str]) -> list[str]:
    """Sort grades such as A to G, A1 to G5 or 1 to 10, in a column named as a grade."""
    grades = [level for level in levels if re.fullmatch(r"[a-z]\d?|\d+", key(level))]
    if not GRADES.intersection(words(name)):
        return []
    return sorted(grades, key=lambda level: key(level).zfill(9) if level.isdigit() else key(level))
