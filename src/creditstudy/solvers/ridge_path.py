"""Ridge regression along a path of penalties, with lambda on glmnet's scale."""

from dataclasses import dataclass

import numpy as np

from creditstudy.arrays import Array
from creditstudy.solvers.descent import sigmoid
from creditstudy.solvers.design import standardize
from creditstudy.solvers.loo import held_out
from creditstudy.solvers.metrics import log_losses
from creditstudy.solvers.newton import newton

TOLERANCE = 1e-4  # On leave-one-out probabilities.


@dataclass
class RidgePath:
    lambdas: Array
    standardized: Array  # (lambdas, 1 + columns): weights per standard deviation.
    weights: Array  # The same in the units of the columns.
    left_out: Array  # (lambdas, rows): leave-one-out probabilities.
    log_loss: Array  # Of those probabilities, for each lambda.

    @property
    def best(self) -> int:
        return int(self.log_loss.argmin())

    def predict(self, X: Array, at: int) -> Array:
        return sigmoid(self.weights[at, 0] + X @ self.weights[at, 1:])


def glmnet_lambdas(X: Array, y: Array, row_weight: Array | float = 1) -> Array:
    """glmnet's grid: down from 1,000 times the lambda at which the lasso picks nothing."""
    weight = np.ones(len(y)) * row_weight
    residual = (y - np.average(y, weights=weight)) * weight / weight.sum()
    top = 1000 * max(np.abs(standardize(X, weight)[0].tdot(residual)).max(), 1e-6)
    return np.geomspace(top, top * (1e-4 if len(y) >= X.shape[1] else 1e-2), 100)


def ridge_path(
    X: Array, y: Array, lambdas: Array | None = None, row_weight: Array | float = 1
) -> RidgePath:
    """Minimise mean cross-entropy + lambda * |w|^2 / 2 on standardised columns, for each lambda."""
    weight = np.ones(len(y)) * row_weight
    lambdas = glmnet_lambdas(X, y, weight) if lambdas is None else lambdas
    design, back = standardize(X, weight)
    penalised = np.r_[0.0, np.ones(X.shape[1])]
    weights, left_out = [np.zeros(design.width)], []
    for value in lambdas:
        l2 = value * weight.sum() * penalised
        start = 2 * weights[-1] - weights[-2] if len(weights) > 2 else weights[-1]
        fit = newton(design, y, l2, start, weight)
        weights.append(fit.weights)
        left_out.append(held_out(design, y, l2, fit, TOLERANCE, weight)[0])
    standardized, p = np.array(weights[1:]), np.array(left_out)
    loss = np.average(log_losses(y, p), axis=1, weights=weight)
    return RidgePath(np.asarray(lambdas), standardized, standardized @ back.T, p, loss)
