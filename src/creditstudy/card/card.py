"""The model as a table of whole points. model.json is this structure, field for field."""

import math
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
import numpy as np
import pandas as pd
import pyarrow as pa
from msgspec import Struct

from creditstudy.arrays import Array
from creditstudy.card.characteristic import Answers, Band, Characteristic, Line
from creditstudy.card.reasons import flags, reasons, texts
from creditstudy.errors import StudyError, listed
from creditstudy.read.cells import from_series, names_of
from creditstudy.read.spelling import match
from creditstudy.settings import Scale

FORMAT = 2


class Totals(NamedTuple):
    points: Array
    passes: Array  # Whether the points reach the cut-off.
    refer: Array


class Card(Struct, frozen=True, kw_only=True):
    """Points are `base_points` plus one line of each characteristic; `cutoff` or more approves."""

    format: int = FORMAT
    version: str = ""  # Of the creditstudy that fitted it.
    data_hash: str = ""
    model: str
    target: str = ""
    good: tuple[str, ...] = ()
    scale: Scale
    base_points: int
    cutoff: int
    identifier: str = ""
    header: tuple[str, ...] = ()  # The training file's columns, for files that have no header.
    characteristics: tuple[Characteristic, ...]
    bands: tuple[Band, ...] = ()  # The training rows by their points.

    def __repr__(self) -> str:
        size = len(self.characteristics)
        return f"<{self.model}: {size} characteristics, approve at {self.cutoff} points>"

    @property
    def lines(self) -> int:
        """How many have points."""
        return sum(line.points is not None for each in self.characteristics for line in each.lines)

    def probability(self, points: Array | int) -> Array:
        return self.scale.probability(points)

    def points_for(self, probability: float) -> int:
        """The fewest points that stand for at least this probability."""
        p = min(max(probability, 1e-12), 1 - 1e-12)
        return math.ceil(self.scale.points(math.log(p / (1 - p))) - 1e-9)

    def totals(self, X: pd.DataFrame) -> Totals:
        """For rows that have already been read."""
        return self._add_up([each.answers(X[each.name]) for each in self.characteristics], len(X))

    def _add_up(self, answers: Sequence[Answers], n: int) -> Totals:
        points, refer = np.full(n, self.base_points), np.zeros(n, bool)
        for each, answer in zip(self.characteristics, answers, strict=True):
            points += each.points.take(answer.line)
            refer |= answer.refer
        return Totals(points, points >= self.cutoff, refer)

    def decide(self, cells: Callable[[str], Any], n: int) -> dict[str, Any]:
        """The result columns for n rows. Nothing about one row depends on any other."""
        answers = [each.answers_in(cells(each.name)) for each in self.characteristics]
        points, passes, refer = self._add_up(answers, n)
        decline = ~passes & ~refer
        return {
            "p_good": self.probability(points),
            "points": points,
            "decision": texts(["approve", "decline", "refer"], decline + np.int8(2) * refer),
            **reasons(self.characteristics, answers, decline),
            "flags": flags(self.characteristics, answers, refer),
        }

    def score(self, frame: pd.DataFrame) -> pd.DataFrame:
        """Each application's p_good, points, decision, reasons and flags."""
        where = self.find_columns(names_of(frame))

        def cells(name: str) -> Any:
            values = frame.iloc[:, where[name]]
            plain = name in numbers and values.dtype == np.float64  # Then it need not be copied.
            return pa.array(values.to_numpy()) if plain else from_series(values)

        numbers = {each.name for each in self.characteristics if each.numeric}
        results = self.decide(cells, len(frame))
        scored = pa.table(results).to_pandas().set_axis(frame.index)
        if self.identifier in where:
            identifiers = frame.iloc[:, where[self.identifier]].array
            scored.insert(0, self.identifier_beside(results), identifiers)
        return scored

    def find_columns(self, names: Sequence[str]) -> dict[str, int]:
        """The position of each column that is needed, and of the identifier if it is there."""
        needed = [each.name for each in self.characteristics]
        others = [name for name in names if name not in self.header]  # These may be respellings.
        wanted = filter(None, [*needed, self.identifier])
        found = {name: name if name in names else match(name, others) for name in wanted}
        if absent := [name for name in needed if found[name] is None]:
            raise StudyError(
                f"The applications have no column {listed(absent, 60)}, which the model needs."
            )
        if twice := [name for name in needed if f"{found[name]} (2)" in others]:
            raise StudyError(
                f"The applications have two columns named {listed(twice)}. Remove one."
            )
        return {name: names.index(spelled) for name, spelled in found.items() if spelled}

    def identifier_beside(self, results: dict[str, Any]) -> str:
        """A name for the identifier that no result has."""
        return f"{self.identifier} (identifier)" if self.identifier in results else self.identifier

    def table(self) -> pd.DataFrame:
        """The table of points, with the training rows on each line. No points means refer."""
        good, bad = (sum(getattr(band, kind) for band in self.bands) for kind in ("good", "bad"))
        rows = sum(band.rows or 0 for band in self.bands) or None
        base = Line(rows=rows, good=good, bad=bad, points=self.base_points)
        lines = [("Base points", "everyone", base)]
        lines += [(each.title, *line) for each in self.characteristics for line in each.printed()]
        table = pd.DataFrame(
            [(title, words, line.points, line.rows, line.bad_rate) for title, words, line in lines],
            columns=["characteristic", "answer", "points", "rows", "bad_rate"],
        )
        return table.astype({"points": "Int64", "rows": "Int64"})

    def save(self, path: str | Path) -> None:
        Path(path).write_bytes(msgspec.json.format(msgspec.json.encode(self)) + b"\n")
