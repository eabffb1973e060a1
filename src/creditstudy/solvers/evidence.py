"""Ridge with one penalty for each group of weights, chosen by the evidence (empirical Bayes)."""

import numpy as np

from creditstudy.arrays import Array
from creditstudy.solvers.design import Design
from creditstudy.solvers.newton import newton

FIRST_GUESS = 0.05  # Of each group's variance.
BORROWED = 3  # Degrees of freedom.
ROUNDS = (1, 2, 4)  # Of re-estimating the variances, after each Newton step.
ROUGH_ROWS = 15_000  # On many more rows than this, so many give the starting weights.
CLOSE = 1.0  # A Newton step that promises less deviance than this ends next to the optimum.


def ridge_by_evidence(
    X: Design, y: Array, group: Array, row_weight: Array | float = 1
) -> tuple[Array, Array]:
    """The penalty on each weight, and the weights. Weight 0 is the intercept.

    A penalty is one over the variance of a group's true weights. MacKay's estimate of that
    variance is the sum of the squared fitted weights over the degrees of freedom they use.
    Each group borrows a few degrees of freedom from the common variance, so weak groups shrink
    hard but none is switched off by chance.
    """
    weight = np.ones(len(y)) * row_weight
    spread = np.full(group.max(initial=-1) + 1, FIRST_GUESS)
    l2 = np.r_[0, 1 / spread[group]]
    some = np.arange(0, len(y), max(len(y) // ROUGH_ROWS, 1))
    weights = newton(X.take(some), y[some], l2, None, weight[some], within=len(some) / 50).weights
    for rounds in ROUNDS if len(spread) else ():
        # The rounds work on the loss's quadratic likeness, so they need no pass over the rows.
        fit = newton(X, y, l2, weights, weight, within=np.inf)
        curvature, pull = fit.hessian - np.diag(l2), fit.hessian @ fit.weights
        for _ in range(rounds):
            covariance = np.linalg.inv(curvature + np.diag(l2))
            weights = covariance @ pull
            freedom = np.bincount(group, (1 - l2 * covariance.diagonal())[1:]) + 1e-9
            common = freedom.sum() / (freedom / spread).sum()
            squares = np.bincount(group, weights[1:] ** 2)
            spread = (squares + BORROWED * common) / (freedom + BORROWED)
            l2 = np.r_[0, 1 / spread[group]]
    return l2, newton(X, y, l2, weights, weight, within=CLOSE).weights
