"""The stepwise challenger: a classical regression with terms and interactions chosen by AIC."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import chdtrc, ndtr

from creditstudy.arrays import Array
from creditstudy.cache import shared
from creditstudy.features.candidates import candidates
from creditstudy.features.terms import Term, linear_term
from creditstudy.models.cutoff import choose_cutoff
from creditstudy.solvers import search
from creditstudy.solvers.loo import tolerance_at, unchecked_leave_one_out
from creditstudy.solvers.newton import Regression, regress
from creditstudy.table.rows import Rows

MAX_ROWS, MAX_COLUMNS = 10_000, 30


@dataclass
class Stepwise:
    candidates: list[Term]
    main_effects: list[search.Step]
    with_interactions: list[search.Step]
    regression: Regression
    fingerprint: str  # Of the rows it was fitted to.

    @property
    def terms(self) -> list[search.Term]:
        return _ordered(self.with_interactions)

    @property
    def columns(self) -> list[str]:
        return [self.name(term) for term in self.terms if len(term) == 1]

    def name(self, term: search.Term) -> str:
        return " × ".join(self.candidates[i].column for i in term) or "(intercept)"

    def blocks(self, X: pd.DataFrame) -> list[Array]:
        used = {i for term in self.terms for i in term}
        return [
            term.encode(X) if i in used else np.empty(0) for i, term in enumerate(self.candidates)
        ]

    def matrix(self, X: pd.DataFrame) -> Array:
        return search.matrix(self.blocks(X), self.terms, len(X))

    def predict(self, X: pd.DataFrame) -> Array:
        parts = (X.iloc[i : i + MAX_ROWS] for i in range(0, len(X), MAX_ROWS))
        return np.concatenate([self.regression.predict(self.matrix(part)) for part in parts])

    def left_out(self, rows: Rows) -> tuple[Array, Array]:
        """Outcomes and leave-one-out probabilities, with the terms held fixed."""
        rows = learns_from(rows)
        return rows.y, _left_out(self, rows)

    def cutoff(self, rows: Rows) -> float:
        return choose_cutoff(
            rows.study, self.predict(learns_from(rows).X), lambda: self.left_out(rows)
        )

    def path(self, steps: list[search.Step]) -> pd.DataFrame:
        rows = [
            (
                self.name(step.term),
                step.df,
                step.aic - 2 * sum(s.df for s in steps[: k + 1]),
                step.aic,
            )
            for k, step in enumerate(steps)
        ]
        return pd.DataFrame(rows, columns=["added", "df", "deviance", "AIC"])

    def coefficients(self) -> pd.DataFrame:
        names = ["(intercept)"]
        for term in self.terms:
            first, *second = (self.candidates[i].names for i in term)
            names += [f"{a} × {b}" for b in second[0] for a in first] if second else first
        fit = self.regression
        weights, errors = (
            np.where(fit.aliased | fit.diverging, np.nan, v) for v in (fit.weights, fit.errors)
        )
        z = weights / errors
        table = pd.DataFrame({"term": names, "estimate": weights, "std. error": errors, "z": z})
        table["p"], table["odds ratio"] = 2 * ndtr(-np.abs(z)), np.exp(np.minimum(weights, 700))
        table["note"] = np.select([fit.aliased, fit.diverging], ["aliased", "diverges"], "")
        return table

    def type_two(self, rows: Rows) -> pd.DataFrame:
        rows = learns_from(rows)
        tests = search.type_two(self.blocks(rows.X), self.terms, rows.y)
        table = pd.DataFrame(tests, columns=["LR chi-square", "df"])
        table.insert(0, "term", [self.name(term) for term in self.terms])
        table["p"] = [chdtrc(df, ratio) if df else np.nan for ratio, df in tests]
        return table


def learns_from(rows: Rows) -> Rows:
    return rows.sample(MAX_ROWS)


def _ordered(path: list[search.Step]) -> list[search.Term]:
    """Main effects before interactions, so that it is an interaction that counts as aliased."""
    return sorted((step.term for step in path[1:]), key=len)


@shared
def fit(rows: Rows) -> Stepwise:
    rows = learns_from(rows)
    terms = [linear_term(rows, name) for name in candidates(rows, MAX_COLUMNS)]
    blocks = [term.encode(rows.X) for term in terms]
    levels = [term.level(rows.X) for term in terms]

    def no_rare_cell(pair: search.Term) -> bool:
        """As with rare levels: AIC would reward a cell of a few rows for fitting them perfectly."""
        cells = np.bincount(levels[pair[0]] * 256 + levels[pair[1]])
        return bool(cells[cells > 0].min() >= rows.study.rare_rows)

    first, second = search.two_stage(blocks, rows.y, no_rare_cell)
    regression = regress(search.matrix(blocks, _ordered(second), len(rows)), rows.y)
    return Stepwise(terms, first, second, regression, rows.fingerprint)


@shared
def _left_out(model: Stepwise, rows: Rows) -> Array:
    return unchecked_leave_one_out(model.matrix(rows.X), rows.y, 0, tolerance_at(len(rows)))[0]
