"""All four models judged on the same folds, and what the one that ships would do."""

from dataclasses import dataclass

import numpy as np
from msgspec.structs import replace

from creditstudy.data.dataset import Data
from creditstudy.memory import remembered, remembering
from creditstudy.models import scorecard
from creditstudy.models.protocol import predictions
from creditstudy.models.ship import TABLES, ship
from creditstudy.settings import Recipe
from creditstudy.solvers.metrics import Interval, auc_interval
from creditstudy.validation import business
from creditstudy.validation.audit import audits, proxies
from creditstudy.validation.nested import MODELS, Nested

SIZES = (1, 3, 6, 10, 15, 25)  # In characteristics.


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


def shorter(data: Data) -> list[Recipe]:
    """Recipes for smaller scorecards than the study's, to show what brevity costs."""
    used = len(scorecard.fit(data.train, data.recipe).columns)
    return [replace(data.recipe, max_characteristics=size) for size in SIZES if size < used]


class Verdict:
    def __init__(self, data: Data) -> None:
        self.data, self.study, self.recommended = data, data.study, data.study.model
        train, recipe, folds, costs = data.train, data.recipe, data.study.folds, data.study.costs
        with remembering():  # Every scorecard of a fold starts from that fold's ridge.
            self.card = ship(data)
            model = TABLES[self.recommended](train, recipe)
            self.nested = {name: Nested(train, name, recipe, folds) for name in MODELS}
            self.shorter = [Nested(train, "scorecard", each, folds) for each in shorter(data)]
            self.aucs = {name: aucs(data, name) for name in MODELS}
        self.omitted = model.omitted
        self.chosen = self.nested[self.recommended]
        self.beats_chance = [name for name, n in self.nested.items() if n.auc_interval.low > 0.5]
        self.rules = business.rules(self.chosen, costs)
        self.trade_off = business.trade_off(self.chosen, self.card, costs)
        self.audits = audits(data, self.chosen.approved)
        self.proxies = proxies(data, self.card)
        self.referred = float(np.average(self.chosen.referred, weights=train.weight))
        self.holdout = business.on_holdout(model, train, data.test, costs) if data.test else {}
