"""A study's data: its rows, and a record of each decision that was made about them."""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import pandas as pd

from creditstudy.common.arrays import Array
from creditstudy.data.orders import unmatched
from creditstudy.data.respelling import column_named
from creditstudy.data.rows import Rows
from creditstudy.data.timeline import Timeline
from creditstudy.read.columns import Column
from creditstudy.read.names import is_understood
from creditstudy.study.settings import Recipe, Study

SetAside = Literal[
    "skipped",
    "excluded",
    "weightless",
    "too young",
    "undated",
    "no outcome",
    "incomplete",
    "in the hold-out",
]
CHOSEN = ("weight", "champion", "dropped", "not listed")  # The study itself leaves these out.
# The kinds of evidence that a column was recorded after the outcome.
PROVEN = ("gives it away", "pure line", "ratio", "strong servicing", "pure servicing")
SUSPECTED = ("strong", "strong ratio", "nearly pure line", "servicing", "stem", "run")
UNDERSTOOD = 0.25  # Fewer headers than this can match a word of some language by chance.


@dataclass(frozen=True)
class Exclusion:
    """Why a column is left out. display/findings.py has the words for each kind."""

    kind: str
    figures: dict[str, Any] = field(default_factory=dict)
    cost: float | None = None  # The AUC that the column would add, where that is known.

    @property
    def reversible(self) -> bool:
        """Whether it is a guess of ours, which `keep` overrules."""
        return self.kind not in ("empty", "constant", *CHOSEN)


@dataclass(frozen=True)
class Predecessor:
    """How the rows that a saved champion learned from were told, and how many they are."""

    known_by: str  # "rows", "dates" or "counts"; see validation/predecessor.py.
    seen: int


@dataclass(frozen=True, repr=False)
class Data:
    study: Study  # With everything that was inferred filled in.
    train: Rows
    test: Rows | None
    unjudged: (
        Rows | None
    )  # Applications with no outcome, or too young. They are scored, and teach nothing.
    unjudged_held: Array  # Which of them are the hold-out's.
    other_outcomes: dict[str, int]  # What the former hold in place of good or bad.
    neither: dict[str, int]  # The same for the whole file.
    timeline: Timeline
    audit: pd.DataFrame  # Protected columns and age, for the training rows.
    columns: dict[str, Column]
    header: list[str]  # All the file's columns, in order.
    excluded: dict[str, Exclusion]
    unreadable: dict[str, int]
    set_aside: dict[SetAside, int]  # Rows, by reason.
    duplicates: int
    identifier: str  # The column that labels an application, if any does.
    # For the screen, on the training rows: dropped columns, and where dates and texts are blank.
    witnesses: pd.DataFrame | None
    doubtful: Rows | None  # Likewise: a sample of them, with the columns that a guess leaves out.
    proofs: dict[str, Exclusion] = field(default_factory=dict)  # Of leaks, witnesses included.
    strength: dict[str, float] = field(default_factory=dict)  # Each column's AUC alone.
    reading: Sequence[str] = ()  # How the file was read, in phrases.
    data_hash: str = ""  # Of the file, or of a DataFrame's training rows.
    predecessor: Predecessor | None = None

    def column(self, name: str) -> str:
        """The file's own name for a column, from its label or any spelling of it."""
        return column_named(name, self.header, self.study, "this call")

    @property
    def recipe(self) -> Recipe:
        return self.study.recipe

    @property
    def also_applied(self) -> Rows | None:
        """The rows besides the training rows that an `approval_rate` is a share of."""
        if not (self.unjudged and self.study.approval_rate):
            return None
        return self.unjudged.take(~self.unjudged_held, self.unjudged.role) or None

    def left_out(self, *kinds: str) -> list[str]:
        """The columns that are left out for these kinds of reason."""
        return [name for name, why in self.excluded.items() if why.kind in kinds]

    @property
    def leaks(self) -> list[str]:
        """The columns that are left out as recorded after the outcome, surely or perhaps."""
        return self.left_out(*PROVEN, *SUSPECTED)

    @property
    def provisional(self) -> bool:
        """No rule finds every leak. So after one, the study has to list the columns to use."""
        return bool(self.proofs) and not self.study.use

    @property
    def unknown_headers(self) -> list[str]:
        """The predictors whose names say nothing to us, if the file is in no language we know.

        Any of them could be protected without that being seen.
        """
        unknown = [name for name, column in self.columns.items() if not is_understood(column)]
        if len(unknown) <= (1 - UNDERSTOOD) * len(self.columns):
            return []
        return [name for name in unknown if name in self.train.X]

    @property
    def listed_in_vain(self) -> list[str]:
        """The columns that `use` lists and that are left out, other than as leaks or by `drop`."""
        told = {*self.leaks, *self.study.drop}
        return [name for name in self.study.use if name in self.excluded and name not in told]

    @property
    def unmatched_orders(self) -> dict[str, list[str]]:
        """The levels of each `order` that no row has, where it also misses one that many have."""
        found = {}
        for name, values in self.train.X.select_dtypes("category").items():
            absent, unlisted = unmatched(values, self.study.order.get(str(name), []), self.study)
            if absent and unlisted:
                found[str(name)] = absent
        return found

    def strongest(self, kind: str | None = None) -> list[str]:
        """The predictors, or those of one kind, by their out-of-fold AUC alone."""
        names = [name for name in self.train.X.columns if kind in (None, self.columns[name].kind)]
        return sorted(names, key=lambda name: -round(self.strength[name], 9))

    def trial(self) -> tuple[Rows, Rows]:
        """Rows to learn from and rows to test on: the hold-out, or else the first fold."""
        return (self.train, self.test) if self.test else self.train.split(0, self.study.folds)

    def copy(self) -> "Data":
        """A copy whose tables and settings may be edited. The cells are shared until then."""
        parts = filter(None, [self.train, self.test, self.unjudged])
        shared = {id(rows): rows.only(rows.X.columns) for rows in parts}
        return deepcopy(self, shared | {id(self.audit): self.audit.copy(deep=False)})

    def __repr__(self) -> str:
        return f"<{self.study.name}: {self.train}, {self.test or 'no hold-out'}>"


def without(data: Data, reasons: dict[str, Exclusion]) -> Data:
    """The data with more columns left out, each for a reason."""
    every = data.excluded | reasons
    excluded = {name: every[name] for name in data.columns if name in every}
    kept = [name for name in data.train.X.columns if name not in reasons]
    return replace(
        data,
        train=data.train.only(kept),
        test=data.test.only(kept) if data.test else None,
        unjudged=data.unjudged.only(kept) if data.unjudged else None,
        excluded=excluded,
        unreadable={name: n for name, n in data.unreadable.items() if name in kept},
    )
