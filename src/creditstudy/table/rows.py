"""A set of rows with known outcomes: all that a model is given to learn from."""

import hashlib
from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from creditstudy.arrays import Array
from creditstudy.cache import fingerprint
from creditstudy.study import Study
from creditstudy.table.columns import Column


@dataclass(repr=False)
class Rows:
    X: pd.DataFrame  # Floats and categories.
    y: Array  # 1 is good.
    applicant: Array  # Records of one applicant share a number.
    columns: dict[str, Column]
    study: Study
    role: str  # For sentences: "training rows".
    fingerprint: str
    never_blank: Collection[str] = ()  # Columns in which any NaN was unreadable, not blank.

    def __len__(self) -> int:
        return len(self.y)

    def __repr__(self) -> str:
        return f"{len(self):,} {self.role}"

    def take(self, mask: Array, role: str = "") -> "Rows":
        if mask.all():
            return replace(self, role=role) if role else self
        mark = fingerprint(self, hashlib.sha256(np.packbits(mask).tobytes()).hexdigest())
        X, y, applicant = self.X[mask].reset_index(drop=True), self.y[mask], self.applicant[mask]
        return replace(
            self, X=X, y=y, applicant=applicant, role=role or self.role, fingerprint=mark
        )

    @cached_property
    def _lots(self) -> tuple[Array, Array]:
        """One record per applicant, and each applicant's place in a shuffled queue by outcome."""
        shuffled = np.random.default_rng(self.study.seed).permutation(len(self))
        record = np.full(self.applicant.max(initial=0) + 1, -1)
        record[self.applicant[shuffled]] = shuffled
        queue = shuffled[record[self.applicant[shuffled]] == shuffled]
        queue = queue[np.argsort(self.y[queue], kind="stable")]
        place = np.zeros_like(record)
        place[self.applicant[queue]] = np.arange(len(queue))
        return record[self.applicant] == np.arange(len(self)), place[self.applicant]

    @property
    def fold(self) -> Array:
        """Each row's fold. Folds have the same share of bad rows, and split no applicant."""
        return self._lots[1] % self.study.folds

    def split(self, fold: int) -> tuple["Rows", "Rows"]:
        inside = self.fold == fold
        return self.take(~inside, f"rows outside fold {fold + 1}"), self.take(
            inside, f"rows of fold {fold + 1}"
        )

    def one_each(self) -> "Rows":
        """One record per applicant: leaving out a row is no test while its twin stays in."""
        chosen = self._lots[0]
        return self if chosen.all() else self.take(chosen, f"{self.role}, one per applicant")

    def sample(self, most: int) -> "Rows":
        """One record per applicant, thinned evenly to about `most`, keeping 5 of each class."""
        rows = self.one_each()
        if len(rows) <= most:
            return rows
        place = rows._lots[1]
        chosen = place * most % len(rows) < most
        if np.bincount(rows.y[chosen], minlength=2).min() < 5:
            chosen |= (place < 5) | (place >= len(rows) - 5)
        return rows.take(chosen, f"sampled {self.role}")
