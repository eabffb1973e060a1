"""What a batch of applications comes to, in arrays whose size does not depend on its rows."""

from collections import Counter
from collections.abc import Mapping, Sequence
from copy import copy

import numpy as np

from creditstudy.card.card import Card
from creditstudy.card.characteristic import Answers
from creditstudy.card.reasons import referrals
from creditstudy.common.arrays import Array
from creditstudy.common.few import with_the_largest


class Counts:
    """`rows`, `weight` and `squares` of weights are by outcome (bad, good, unknown) and points."""

    def __init__(self, card: Card) -> None:
        self.card, table = card, card.characteristics
        low = card.base_points + sum(int(each.points.min()) for each in table)
        self.points = low + np.arange(sum(int(np.ptp(each.points)) for each in table) + 1)
        self.rows, self.weight, self.squares = np.zeros((3, 3, len(self.points)))
        self.decided = np.zeros(len(self.points))  # The weight that is not referred.
        self.young = np.zeros((3, 2, len(self.points)))  # The same three, as they stand so far.
        self.lines = [np.zeros(each.bins.size) for each in table]
        self.zeros = np.zeros(len(table))  # The weight whose answer is 0, by characteristic.
        self.causes = Counter[str]()
        self.marked = Counter[str]()  # Rows that are "young", "undated" and so on.

    def add(
        self,
        answers: Sequence[Answers],
        y: Array,
        weight: Array | None = None,
        marks: Mapping[str, Array] = {},
    ) -> "Counts":
        points, _, referred = self.card.add_up(answers, len(y))
        place = points - self.points[0]
        cell = (y % 3).astype(np.intp) * len(self.points) + place
        weight = np.ones(len(y)) if weight is None else weight
        for total, each in [(self.rows, None), (self.weight, weight), (self.squares, weight**2)]:
            total += np.bincount(cell, each, total.size).reshape(total.shape)
        if "recent" in marks:
            so_far = np.where(marks["failed"], 0, len(self.points)) + place
            for power, total in enumerate(self.young):
                each = marks["recent"] * weight**power
                total += np.bincount(so_far, each, total.size).reshape(total.shape)
        self.decided += np.bincount(place, weight * ~referred, len(self.points))
        for k, answer in enumerate(answers):
            self.lines[k] += np.bincount(answer.line, weight, len(self.lines[k]))
            if self.card.characteristics[k].numeric:
                self.zeros[k] += weight[answer.values.to_numpy() == 0].sum()
        self.causes.update(referrals(self.card.characteristics, answers, weight))
        self.marked.update({mark: int(rows.sum()) for mark, rows in marks.items()})
        return self

    def __add__(self, other: "Counts") -> "Counts":
        both = copy(self)
        for name in ("rows", "weight", "squares", "young", "decided", "zeros", "causes", "marked"):
            setattr(both, name, getattr(self, name) + getattr(other, name))
        both.lines = [a + b for a, b in zip(self.lines, other.lines, strict=True)]
        return both

    def so_far(self) -> "Counts":
        """For `Outcomes`: the young loans alone, as if no more of them were to fail."""
        young = copy(self)
        young.rows, young.weight, young.squares = np.pad(self.young, [(0, 0), (0, 1), (0, 0)])
        return young

    def under(self, card: Card) -> "Counts":
        """The same rows under a table with the same lines, but another base, scale or cut-off."""
        moved = copy(self)
        moved.card = card
        moved.points = self.points + card.base_points - self.card.base_points
        return moved

    @property
    def approved(self) -> float:
        """A share of the weight."""
        return float(self.decided[self.card.decide(self.points).approved].sum() / self.weight.sum())

    @property
    def referred(self) -> float:
        return max(round(float(1 - self.decided.sum() / self.weight.sum()), 12), 0.0)

    @property
    def passed(self) -> float:
        """The share that reaches the cut-off, whether referred or not."""
        passing = self.card.decide(self.points).approved
        return float(self.weight[:, passing].sum() / self.weight.sum())

    def effective(self, outcomes: int | slice = slice(None)) -> float:
        """How many rows of equal weight would say as much as those with these outcomes."""
        return float(self.weight[outcomes].sum() ** 2 / (self.squares[outcomes].sum() or 1))


def guests_among(parts: Mapping[str, Counts]) -> dict[str, list[Counts]]:
    """For each part, the others whose outcomes it shows with its own, since they are so few."""
    names = list(parts)
    hosts = with_the_largest(np.array([each.rows[:2].sum() for each in parts.values()]))
    guests: dict[str, list[Counts]] = {name: [] for name in names}
    for name, host in zip(names, hosts, strict=True):
        if names[host] != name:
            guests[names[host]].append(parts[name])
    return guests
