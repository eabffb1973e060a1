"""Forward selection by AIC over whole terms, with or without pairwise interactions."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache

import numpy as np

from creditstudy.arrays import Array
from creditstudy.solvers.descent import cross_entropy, sigmoid
from creditstudy.solvers.design import Dense, independent, standardize
from creditstudy.solvers.newton import ALIASED, Fit, Regression, hessian, newton, regress, variance

Term = tuple[int, ...]  # One block's number, or two for their interaction.
MAX_TERMS = 30
MAX_INTERACTION_WIDTH = 60
STRIDES = (1, 2.5)  # Where along a candidate's Newton direction the deviance is measured.
GENEROSITY, ALLOWANCE = 1.3, 1  # Margins on that fall, so that screening seldom drops the winner.


@dataclass
class Step:
    term: Term  # Empty for the intercept alone.
    df: int
    aic: float


def columns(blocks: list[Array], term: Term) -> Array:
    """A block, or every product of a column of one block with a column of the other."""
    if len(term) == 1:
        return blocks[term[0]]
    first, second = (blocks[i].T for i in term)
    return (second[:, None] * first[None]).reshape(-1, first.shape[1]).T


def matrix(blocks: list[Array], terms: Iterable[Term], n: int) -> Array:
    return np.hstack([np.empty((n, 0)), *(columns(blocks, term) for term in terms)])


def two_stage(
    blocks: list[Array],
    y: Array,
    allowed: Callable[[Term], bool] = bool,
    screen: bool = True,
    row_weight: Array | float = 1,
) -> tuple[list[Step], list[Step]]:
    """Choose among main effects; then start again with those and their `allowed` interactions.

    With `screen` off, every candidate is fitted at every step.
    """
    blocks = [standardize(block)[0].matrix[:, 1:] for block in blocks]
    first = _forward(blocks, y, row_weight, range(len(blocks)), lambda _: False, screen)
    chosen = sorted(step.term[0] for step in first[1:])
    return first, _forward(blocks, y, row_weight, chosen, allowed, screen)


def _forward(
    blocks: list[Array],
    y: Array,
    row_weight: Array | float,
    scope: Iterable[int],
    allowed: Callable[[Term], bool],
    screen: bool,
) -> list[Step]:
    basis = np.ones((len(y), 1))  # Orthogonal columns that span the model so far.
    fit = newton(Dense(basis), y, row_weight=row_weight)
    path = [Step((), 1, fit.deviance + 2)]
    pool = _Pool(blocks)
    pool.add([(i,) for i in scope])
    while pool.terms and len(path) <= MAX_TERMS:
        # 1. Fit candidates, the most hopeful first, until none left could be the best.
        tried: list[tuple[float, Term, Array, Fit]] = []
        best = 0.0
        for hope, term in pool.hopes(basis, fit, y, row_weight):
            if screen and hope < best:
                break
            wider = _widen(basis, columns(blocks, term))
            df = wider.shape[1] - basis.shape[1]
            if df:
                goal = fit.deviance - 2 * df - best if screen else np.inf
                start = np.append(fit.weights, np.zeros(df))
                trial = newton(Dense(wider), y, 0, start, row_weight, goal=goal)
                gain = fit.deviance - trial.deviance - 2 * df
                tried.append((gain, term, wider, trial))
                best = max(best, gain)
        if best < 1e-4:
            break
        # 2. Take the best; a tie goes to the earlier column.
        ties = [entry for entry in tried if entry[0] > best - 1e-5]
        _, term, wider, fit = min(ties, key=lambda entry: (len(entry[1]), sorted(entry[1])))
        path.append(Step(term, wider.shape[1] - basis.shape[1], fit.deviance + 2 * wider.shape[1]))
        basis = wider
        # 3. Marginality: an interaction is a candidate once both its columns are in.
        pool.remove(term)
        pairs = (step.term + term for step in path[1:-1])
        pool.add([pair for pair in pairs if len(pair) == 2 and allowed(pair)])
    return path


def _widen(basis: Array, new: Array) -> Array:
    """Add to an orthogonal basis whatever part of the new columns it does not span."""
    n = len(basis)
    new = new - basis @ (basis.T @ new / n)
    gram = new.T @ new / n
    keep = independent(gram, ALIASED)
    unit = np.linalg.inv(np.linalg.cholesky(gram[keep][:, keep])) @ new.T[keep]
    return np.vstack([basis.T, unit]).T


class _Pool:
    """The candidate terms, stacked by width so that all are scored in a few products."""

    def __init__(self, blocks: list[Array]) -> None:
        self.blocks = blocks
        self.terms: dict[int, list[Term]] = {}
        self.stacks: dict[int, Array] = {}  # width -> (terms, width, rows)

    def add(self, terms: list[Term]) -> None:
        for term in terms:
            width = int(np.prod([self.blocks[i].shape[1] for i in term]))
            if width and (len(term) == 1 or width <= MAX_INTERACTION_WIDTH):
                new = columns(self.blocks, term).T[None]
                self.terms.setdefault(width, []).append(term)
                self.stacks[width] = np.concatenate([self.stacks.get(width, new[:0]), new])

    def remove(self, term: Term) -> None:
        width = next(width for width, terms in self.terms.items() if term in terms)
        self.stacks[width] = np.delete(self.stacks[width], self.terms[width].index(term), axis=0)
        self.terms[width].remove(term)
        if not self.terms[width]:
            del self.terms[width], self.stacks[width]

    def hopes(
        self, basis: Array, fit: Fit, y: Array, row_weight: Array | float
    ) -> list[tuple[float, Term]]:
        """A generous guess at how far each term would lower the AIC, highest first.

        The score test gives each term's Newton direction. The deviance is measured along it,
        further out too, since the score statistic underrates outliers and sparse cells.
        """
        w, residual = row_weight * variance(fit.log_odds), row_weight * (y - sigmoid(fit.log_odds))
        curvature = hessian(Dense(basis), fit.log_odds, 1e-7, row_weight)
        white = np.linalg.inv(np.linalg.cholesky(curvature)) @ basis.T
        weighted = (white * w).T
        moves, shared, dfs = [], [], []
        for width, stack in self.stacks.items():
            overlap = (stack.reshape(-1, len(y)) @ weighted).reshape(len(stack), width, -1)
            information = (stack * w) @ stack.mT - overlap @ overlap.mT + 1e-6 * np.eye(width)
            step = np.linalg.solve(information, (stack @ residual)[..., None]).mT
            moves.append((step @ stack)[:, 0])
            shared.append((step @ overlap)[:, 0])
            pivots = np.linalg.cholesky(information).diagonal(axis1=1, axis2=2)
            dfs.append((pivots > 0.01).sum(axis=1))
        move = np.vstack(moves) - np.vstack(shared) @ white
        falls = [
            fit.deviance - 2 * (row_weight * cross_entropy(fit.log_odds + k * move, y)).sum(axis=1)
            for k in STRIDES
        ]
        fall = np.max([move @ residual, *falls], axis=0)
        hopes = GENEROSITY * fall + ALLOWANCE - 2 * np.concatenate(dfs)
        terms = [term for width in self.stacks for term in self.terms[width]]
        return sorted(zip(hopes.tolist(), terms, strict=True), reverse=True)


def type_two(
    blocks: list[Array], terms: list[Term], y: Array, row_weight: Array | float = 1
) -> list[tuple[float, int]]:
    """Each term's likelihood ratio and df, after all other terms that do not contain it."""

    @cache
    def fit(some: frozenset[Term]) -> Regression:
        return regress(
            matrix(blocks, [term for term in terms if term in some], len(y)), y, row_weight
        )

    tests = []
    for term in terms:
        others = frozenset(other for other in terms if not set(term) <= set(other))
        small, large = fit(others), fit(others | {term})
        tests.append((max(small.deviance - large.deviance, 0), large.rank - small.rank))
    return tests
