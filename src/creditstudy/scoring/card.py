"""The model as a table of whole points. model.json is this structure, field for field."""

import math
from functools import cached_property
from itertools import compress, zip_longest
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import pandas as pd
from msgspec import Struct

from creditstudy.arrays import Array
from creditstudy.errors import StudyError
from creditstudy.features.bins import Bins, Tally, exact, roundest
from creditstudy.solvers.descent import sigmoid
from creditstudy.study import Scale
from creditstudy.table.columns import Column
from creditstudy.table.rows import Rows

FORMAT = 1


class Line(Struct, kw_only=True, omit_defaults=True):
    """One line of the table: a range of numbers, some levels, a special code, or a blank."""

    over: float | None = None
    up_to: float | None = None
    levels: list[str] = []
    code: float | None = None
    blank: bool = False
    points: int | None  # None: training had no such row, so the application is referred.


class Characteristic(Column, kw_only=True, omit_defaults=True, dict=True):
    """A column and its points. They are centred: the average applicant scores 0."""

    limits: tuple[float, float] | None = None  # Numbers beyond these are referred.
    lines: list[Line]  # In the order of Bins.

    @cached_property
    def bins(self) -> Bins:
        if self.kind == "category":
            return Bins(groups=tuple(tuple(line.levels) for line in self.lines if line.levels))
        edges = tuple(line.up_to for line in self.lines if line.up_to is not None)
        return Bins(edges, tuple(line.code for line in self.lines if line.code is not None))

    @cached_property
    def points(self) -> Array:
        """By bin. What the table cannot score counts as average."""
        return np.array([line.points or 0 for line in self.lines] + [0], np.int32)

    @property
    def two_valued(self) -> bool:
        """Whether only exact numbers have points, as with 0 and 1."""
        return self.kind == "number" and self.lines[0].points is None

    @property
    def fraction(self) -> float:
        return max(1, self.limits[1] / 100) if self.limits else 1

    def unscorable(self, values: pd.Series, codes: Array) -> Array:
        """Which values have no line with points, or lie beyond the limits."""
        refer = codes == self.bins.unknown
        for k, line in enumerate(self.lines):
            if line.points is None:
                refer |= codes == k
        if self.limits:
            x = values.to_numpy()
            refer |= ((x < self.limits[0]) | (x > self.limits[1])) & (codes < self.bins.ordinary)
        return refer


class Card(Struct, kw_only=True):
    """Points are `base_points` plus one line of each characteristic; `cutoff` or more approves."""

    format: int
    model: str
    target: str
    good: list[str]
    scale: Scale
    base_points: int
    cutoff: int
    identifier: str = ""
    header: list[str] = []  # The training file's columns, for reading files that have no header.
    characteristics: list[Characteristic]

    def __repr__(self) -> str:
        return (
            f"<{self.model}: {len(self.characteristics)} characteristics, approve at {self.cutoff} "
            "points>"
        )

    def probability(self, points: Array) -> Array:
        scale = self.scale
        return sigmoid((points - scale.base) * (math.log(2) / scale.double) + math.log(scale.odds))

    def points_for(self, probability: float) -> int:
        """The fewest points that stand for at least this probability."""
        p = min(max(probability, 1e-12), 1 - 1e-12)
        return math.ceil(_points(self.scale, math.log(p / (1 - p))) - 1e-9)

    def total(self, X: pd.DataFrame) -> Array:
        """The points of rows that have already been read."""
        total = np.full(len(X), self.base_points)
        for each in self.characteristics:
            total += each.points.take(each.bins.assign(X[each.name]))
        return total

    def refers(self, X: pd.DataFrame) -> Array:
        refer = np.zeros(len(X), bool)
        for each in self.characteristics:
            refer |= each.unscorable(X[each.name], each.bins.assign(X[each.name]))
        return refer

    def score(self, frame: pd.DataFrame) -> pd.DataFrame:
        """Each application's p_good, points, decision, reasons and flags."""
        from creditstudy.scoring.decide import score_frame

        return score_frame(self, frame)

    def table(self) -> pd.DataFrame:
        """The table of points, for printing. A line without points refers the application."""
        lines: list[tuple[str, str, Any]] = [("Base points", "everyone", self.base_points)]
        for each in self.characteristics:
            answers = [*zip(each.bins.labels(), (line.points for line in each.lines), strict=True)]
            otherwise = answers.pop(0)[0] if each.two_valued else _otherwise(each)
            for answer, points in [*answers, (otherwise, None)]:
                lines.append((each.title, answer, "refer" if points is None else points))
        return pd.DataFrame(lines, columns=["characteristic", "answer", "points"])

    def save(self, path: str | Path) -> None:
        Path(path).write_bytes(msgspec.json.format(msgspec.json.encode(self)) + b"\n")


def _otherwise(each: Characteristic) -> str:
    if not each.limits:
        return "any other level"
    return f"below {exact(each.limits[0])}, above {exact(each.limits[1])}, or not a number"


def load_model(path: str | Path) -> Card:
    """Open a model.json."""
    try:
        saved = msgspec.json.decode(Path(path).read_bytes())
        if isinstance(saved, dict) and saved.get("format", FORMAT) != FORMAT:
            raise StudyError(
                f"{path} has format {saved['format']}, and this release reads format {FORMAT}. "
                "Upgrade creditstudy."
            )
        card = msgspec.convert(saved, Card)
    except OSError as error:
        raise StudyError(
            f"Cannot open the model {path}: {error.strerror}. Check the path."
        ) from None
    except msgspec.DecodeError as error:
        raise StudyError(f"{path} is not a model ({error}). Use a report's model.json.") from None
    for each in card.characteristics:
        if each.lines != _lines(each.bins, [line.points for line in each.lines]) or list(
            each.bins.edges
        ) != sorted(each.bins.edges):
            raise StudyError(
                f"In {path}, the lines of “{each.name}” overlap or leave a gap. Restore the file."
            )
    return card


def tabulate(
    model: str, rows: Rows, intercept: float, effects: dict[str, tuple[Tally, Array]]
) -> Card:
    """Turn log-odds into points. Columns that round to nothing go; the most telling come first."""
    study, characteristics, spread = rows.study, [], {}
    for name, (tally, effect) in effects.items():
        average = np.average(effect, weights=tally.count)
        intercept += average
        points = np.round((effect - average) * study.points.double / math.log(2)).astype(int)
        spread[name] = np.average(points**2, weights=tally.count)
        if np.ptp(points[tally.count > 0]):
            characteristics.append(_characteristic(rows, name, tally, points))
    return Card(
        format=FORMAT,
        model=model,
        target=study.target,
        good=study.good,
        scale=study.points,
        base_points=round(_points(study.points, intercept)),
        cutoff=0,
        characteristics=sorted(characteristics, key=lambda each: -spread[each.name]),
    )


def _points(scale: Scale, log_odds: float) -> float:
    return scale.base + (log_odds - math.log(scale.odds)) * scale.double / math.log(2)


def _characteristic(rows: Rows, name: str, tally: Tally, points: Array) -> Characteristic:
    """Bins with equal points share a line. An answer that no training row gave gets no points."""
    bins, limits = tally.bins, None
    known = (tally.count > 0) | (np.arange(bins.size) < bins.ordinary)
    known[bins.blank] &= name not in rows.never_blank
    scored = [int(p) if ok else None for p, ok in zip(points, known, strict=True)]
    ordinary, apart = scored[: bins.ordinary], scored[bins.ordinary :]
    if bins.groups is not None:
        merged, into = np.unique(points[: bins.ordinary], return_inverse=True)
        lines = _lines(bins.merged(into)[0], [*merged.tolist(), *apart])
    else:
        x = rows.X[name].to_numpy()[tally.codes < bins.ordinary]
        limits = low, high = (float(x.min()), float(x.max())) if len(x) else (0.0, 0.0)
        if not tally.stated and ((x == low) | (x == high)).all():  # As in 0 and 1: nothing between.
            ends = dict.fromkeys(limits if len(x) else ())
            values = [ordinary[np.searchsorted(bins.edges, end)] for end in ends]
            lines = _lines(Bins(special=(*ends, *bins.special)), [None, *values, *apart])
        else:
            jumps = np.r_[True, np.diff(points[: bins.ordinary]) != 0]
            lines = _lines(
                bins.merged(np.cumsum(jumps) - 1)[0], [*compress(ordinary, jumps), *apart]
            )
            limits = _limits(low, high)
    fields = msgspec.structs.asdict(rows.columns[name])
    levels = {level for line in lines for level in line.levels}
    fields["codes"] = {code: level for code, level in fields["codes"].items() if level in levels}
    return Characteristic(**fields, limits=limits, lines=lines)


def _lines(bins: Bins, points: list[int | None]) -> list[Line]:
    answers: list[dict[str, Any]]
    if bins.groups is None:
        answers = [
            {"over": a, "up_to": b}
            for a, b in zip([None, *bins.edges], [*bins.edges, None], strict=True)
        ]
    else:
        answers = [{"levels": list(group)} for group in bins.groups]
    answers += [*({"code": code} for code in bins.special), {"blank": True}]
    return [Line(**answer, points=p) for answer, p in zip_longest(answers, points[: len(answers)])]


def _limits(low: float, high: float) -> tuple[float, float]:
    """Round numbers one to two training ranges beyond the data.

    Below data that was never negative, the limit is a tenth to a fifth of its least value.
    """
    span = high - low
    floor = roundest(low - 2 * span, low - span)
    if low >= 0:
        floor = max(floor, roundest(low / 10, low / 5))
    return floor, roundest(high + span, high + 2 * span)
