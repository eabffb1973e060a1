"""The trial cuts of chapters 2 and 3, made so that no two tables differ by a few applicants.

"Up to 28" in one table less "up to 27.5" in another is the outcomes of those in between. So an
edge that is a few applicants away from an earlier one moves onto it. The table of points comes
first, then the single threshold, the monotone bins, and a chart's ranges.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from creditstudy.common.few import are_few
from creditstudy.data.dataset import Data
from creditstudy.features.binning import Tally, candidates, coarsen, counted, fine_bins
from creditstudy.features.bins import Bins
from creditstudy.features.disguise import disguised
from creditstudy.features.terms import Threshold, single_threshold
from creditstudy.models.ship import table_of


class Trials:
    """`rows` are the training rows as charts and tables count them."""

    def __init__(self, data: Data) -> None:
        self.rows, self._recipe = disguised(data.train, data.recipe), data.recipe
        self._shipped = {each.name: each.bins.edges for each in table_of(data).characteristics}

    def threshold(self, name: str) -> Threshold | None:
        """A number's single cut. None if it would set just a few applicants apart."""
        question = single_threshold(self.rows, name, self._recipe)
        (edge,) = self._moved(name, [question.value], self._shipped.get(name, ()))
        if edge != question.value and question.origin != "stated":
            question = replace(question, comparison="<=", value=edge)
        return None if question.is_private(self.rows, self._recipe) else question

    def monotone_bins(self) -> dict[str, Tally]:
        fine = candidates(self.rows, self._recipe)
        return {name: self._monotone(name, each) for name, each in fine.items()}

    def ranges(self, name: str, edges: Sequence[float]) -> Bins:
        """Ranges at these edges, or as near to them as may be shown."""
        monotone = self._monotone(name, fine_bins(self.rows, name, self._recipe))
        return self._counted(name, edges, [*self._earlier(name), *monotone.bins.edges]).bins

    def _monotone(self, name: str, fine: Tally) -> Tally:
        coarse = coarsen(fine, self._recipe.max_bins)
        if not self.rows.columns[name].numeric:
            return coarse
        return self._counted(name, coarse.bins.edges, self._earlier(name))

    def _earlier(self, name: str) -> list[float]:
        """The edges of the table of points and of the single threshold."""
        question = self.threshold(name)
        return [*self._shipped.get(name, ()), *([question.value] if question else [])]

    def _counted(self, name: str, edges: Sequence[float], earlier: Sequence[float]) -> Tally:
        return self._tally(name, self._moved(name, edges, earlier)).widened(self._recipe.rare_rows)

    def _moved(self, name: str, edges: Sequence[float], earlier: Sequence[float]) -> list[float]:
        if not earlier:
            return list(edges)
        tally = self._tally(name, [*edges, *earlier])
        below = dict(zip(tally.bins.edges, np.cumsum(tally.people), strict=False))
        moved = []
        for edge in edges:
            between, nearest = min((abs(below[edge] - below[other]), other) for other in earlier)
            moved.append(nearest if are_few(between, self._recipe.rare_rows) else edge)
        return moved

    def _tally(self, name: str, edges: Sequence[float]) -> Tally:
        bins = Bins(tuple(sorted(set(edges))), self._recipe.codes(name))
        return counted(bins, self.rows.X[name], self.rows)
