"""What the scorecard and ridge have in common: one effect for each bin, added up."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from msgspec import structs

from creditstudy.arrays import Array
from creditstudy.bins import Bins
from creditstudy.card.card import Card
from creditstudy.data.rows import Rows
from creditstudy.features.tally import Tally
from creditstudy.memory import remembered
from creditstudy.models.cutoff import choose_cutoff
from creditstudy.models.points import tabulate
from creditstudy.models.protocol import Predictions, predictions
from creditstudy.settings import Recipe
from creditstudy.solvers.design import Design, from_bins
from creditstudy.solvers.loo import held_out, tolerance_at
from creditstudy.solvers.newton import newton


@dataclass(frozen=True)
class Curves:
    """A logistic regression on features of bins."""

    bins: dict[str, Bins]
    blocks: dict[str, Array]  # For each column, the features of each bin: (bins, weights).
    l2: Array  # Per row, so that it suits any number of rows.
    weights: Array

    def effects(self) -> dict[str, Array]:
        """The log-odds that each bin adds."""
        ends = np.cumsum([1, *(block.shape[1] for block in self.blocks.values())])
        parts = np.split(self.weights, ends)[1:-1]
        return {name: self.blocks[name] @ w for name, w in zip(self.blocks, parts, strict=True)}


@dataclass(frozen=True)
class Additive:
    """The curves, and the table of whole points that they round to."""

    curves: Curves
    card: Card

    @property
    def columns(self) -> list[str]:
        return [each.name for each in self.card.characteristics]

    @property
    def cutoff(self) -> float:
        return float(self.card.probability(self.card.cutoff))

    def learns_from(self, rows: Rows) -> Rows:
        return rows

    def predict(self, X: pd.DataFrame) -> Array:
        """The probability that the whole points stand for: what is validated is what ships."""
        return self.card.probability(self.card.totals(X).points)

    def left_out(self, rows: Rows) -> Predictions:
        rows = rows.one_each()
        return _left_out(self.curves, rows, tolerance_at(len(rows)))


def finish(
    name: str, curves: Curves, tallies: dict[str, Tally], rows: Rows, recipe: Recipe
) -> Additive:
    """Round the effects to a table of points, and set its cut-off."""
    effects = {column: (tallies[column], effect) for column, effect in curves.effects().items()}
    model = Additive(curves, tabulate(name, rows, recipe.points, curves.weights[0], effects))
    cutoff = choose_cutoff(
        recipe, lambda: predictions(model, rows), lambda: _left_out(curves, rows.one_each(), np.inf)
    )
    return replace(model, card=structs.replace(model.card, cutoff=model.card.points_for(cutoff)))


def design(bins: dict[str, Bins], blocks: dict[str, Array], rows: Rows) -> Design:
    codes = [bins[name].assign(rows.X[name]) for name in blocks]
    return from_bins(codes, list(blocks.values()), len(rows))


@remembered
def _left_out(curves: Curves, rows: Rows, tolerance: float) -> Predictions:
    X, l2 = design(curves.bins, curves.blocks, rows), curves.l2 * rows.weight.sum()
    fit = newton(X, rows.y, l2, curves.weights, rows.weight)
    return Predictions(rows.y, held_out(X, rows.y, l2, fit, tolerance, rows.weight)[0], rows.weight)
