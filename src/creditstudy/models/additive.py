"""What the scorecard and ridge have in common: one effect for each bin, added up."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from creditstudy.arrays import Array
from creditstudy.cache import shared
from creditstudy.features.bins import Bins, Tally
from creditstudy.models.cutoff import choose_cutoff
from creditstudy.scoring.card import Card, tabulate
from creditstudy.solvers.design import Design, from_bins
from creditstudy.solvers.loo import held_out, tolerance_at
from creditstudy.solvers.newton import newton
from creditstudy.table.rows import Rows


@dataclass
class Additive:
    bins: dict[str, Bins]
    blocks: dict[str, Array]  # For each column, the features of each bin: (bins, weights).
    l2: Array  # Per row, so that it suits any number of rows.
    weights: Array
    converged: bool = True
    card: Card = field(init=False)

    @property
    def fingerprint(self) -> bytes:
        return self.weights.tobytes()

    @property
    def columns(self) -> list[str]:
        return [characteristic.name for characteristic in self.card.characteristics]

    @property
    def cutoff(self) -> float:
        return float(self.card.probability(np.array(self.card.cutoff)))

    def predict(self, X: pd.DataFrame) -> Array:
        """The probability that the whole points stand for: what is validated is what ships."""
        return self.card.probability(self.card.total(X))

    def design(self, rows: Rows) -> Design:
        codes = [bins.assign(rows.X[name]) for name, bins in self.bins.items()]
        return from_bins(codes, list(self.blocks.values()), len(rows))

    def effects(self) -> dict[str, Array]:
        """The log-odds that each bin adds."""
        ends = np.cumsum([1, *(block.shape[1] for block in self.blocks.values())])
        parts = np.split(self.weights, ends)[1:-1]
        return {
            name: block @ part
            for (name, block), part in zip(self.blocks.items(), parts, strict=True)
        }

    def left_out(self, rows: Rows, one_step: bool = False) -> tuple[Array, Array]:
        """Outcomes and leave-one-out probabilities, with the bins and penalties held fixed."""
        rows = rows.one_each()
        return rows.y, _left_out(self, rows, np.inf if one_step else tolerance_at(len(rows)))

    def finish(self, name: str, rows: Rows, tallies: dict[str, Tally]) -> "Additive":
        """Round the effects to a table of points, and set its cut-off."""
        effects = {column: (tallies[column], effect) for column, effect in self.effects().items()}
        self.card = tabulate(name, rows, self.weights[0], effects)
        cutoff = choose_cutoff(rows.study, self.predict(rows.X), lambda: self.left_out(rows, True))
        self.card.cutoff = self.card.points_for(cutoff)
        return self


@shared
def _left_out(model: Additive, rows: Rows, tolerance: float) -> Array:
    design, l2 = model.design(rows), model.l2 * len(rows)
    return held_out(design, rows.y, l2, newton(design, rows.y, l2, model.weights), tolerance)[0]
