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
from creditstudy.features.binning import Tally, coarsen, counted, fine_bins, monotone_bins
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
        binned = monotone_bins(self.rows, self._recipe)
        for name in binned.keys() & self.rows.numbers:
            binned[name] = self._beside(name, binned[name].bins.edges, self._earlier(name))
        return binned

    def ranges(self, name: str, edges: Sequence[float]) -> Bins:
        """Ranges at these edges, or as near to them as may be shown."""
        earlier = self._earlier(name)
        coarse = coarsen(fine_bins(self.rows, name, self._recipe), self._recipe.max_bins)
        monotone = self._beside(name, coarse.bins.edges, earlier)
        return self._beside(name, edges, [*earlier, *monotone.bins.edges]).bins

    def _earlier(self, name: str) -> list[float]:
        """The edges of the table of points and of the single threshold."""
        edges = list(self._shipped.get(name, ()))
        if question := self.threshold(name):
            edges.append(question.value)
        return edges

    def _beside(self, name: str, edges: Sequence[float], earlier: Sequence[float]) -> Tally:
        """The ranges at these edges, as they may be shown beside a table with the earlier ones."""
        moved = self._moved(name, edges, earlier)
        return self._tally(name, moved).widened(self._recipe.rare_rows)

    def _moved(self, name: str, edges: Sequence[float], earlier: Sequence[float]) -> list[float]:
        """Each edge, or the nearest earlier one if just a few applicants lie in between."""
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
