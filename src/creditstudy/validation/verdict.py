"""All four models judged on the same folds, and the one that is recommended."""

from dataclasses import dataclass
from functools import cached_property

import pandas as pd
from msgspec.structs import replace

from creditstudy.card.card import Card
from creditstudy.data.dataset import Data
from creditstudy.memory import remembered
from creditstudy.models import ridge, scorecard
from creditstudy.models.protocol import predictions
from creditstudy.solvers.metrics import Interval, auc_interval
from creditstudy.validation import business
from creditstudy.validation.audit import audits
from creditstudy.validation.nested import MODELS, Nested, recommend


@dataclass(frozen=True)
class Aucs:
    """How a model ranks its training rows, those rows left out, and the hold-out."""

    rows: str
    apparent: Interval
    left_out: Interval
    holdout: Interval | None


@remembered
def aucs(data: Data, name: str) -> Aucs:
    model = MODELS[name](data.train, data.recipe)
    seen = model.learns_from(data.train)
    return Aucs(
        repr(seen),
        auc_interval(*predictions(model, seen)),
        auc_interval(*model.left_out(data.train)),
        auc_interval(*predictions(model, data.test)) if data.test else None,
    )


class Verdict:
    """Each part is computed when first asked for, so a caller pays only for what it uses."""

    def __init__(self, data: Data) -> None:
        self.data, self.study = data, data.study
        self._tables = {name: self._nested(name) for name in ("scorecard", "ridge")}
        self.recommended = recommend(*self._tables.values())
        self.chosen = self._tables[self.recommended]

    def _nested(self, name: str) -> Nested:
        return Nested(self.data.train, name, self.data.recipe, self.study.folds)

    @cached_property
    def nested(self) -> dict[str, Nested]:
        return {name: self._tables.get(name) or self._nested(name) for name in MODELS}

    @cached_property
    def aucs(self) -> dict[str, Aucs]:
        return {name: aucs(self.data, name) for name in MODELS}

    @cached_property
    def card(self) -> Card:
        fit = ridge.fit if self.recommended == "ridge" else scorecard.fit
        return replace(
            fit(self.data.train, self.data.recipe).card,
            target=self.study.target,
            good=tuple(self.study.good),
            identifier=self.data.identifier,
            header=tuple(self.data.header),
        )

    @property
    def beats_chance(self) -> list[str]:
        return [name for name, nested in self.nested.items() if nested.auc_interval.low > 0.5]

    @cached_property
    def rules(self) -> pd.DataFrame:
        return business.rules(self.chosen, self.study.costs)

    @cached_property
    def audits(self) -> dict[str, pd.DataFrame]:
        return audits(self.data, self.chosen.approved)

    @cached_property
    def holdout(self) -> dict[str, float]:
        if not self.data.test:
            return {}
        return business.on_holdout(self.card, self.data.train, self.data.test, self.study.costs)
