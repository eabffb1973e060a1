"""Ridge with one penalty for each group of weights, chosen by the evidence (empirical Bayes)."""

import numpy as np

from creditstudy.arrays import Array
from creditstudy.solvers.design import Design
from creditstudy.solvers.newton import newton

ROUNDS, BORROWED = 10, 3
FIRST_GUESS = 0.05  # Of each group's variance.


def learn_penalties(
    X: Design, y: Array, group: Array, row_weight: Array | float = 1
) -> tuple[Array, Array]:
    """The penalty on each weight, and weights close to its optimum. Weight 0 is the intercept.

    A penalty is one over the variance of a group's true weights. MacKay's estimate of that
    variance is the sum of the squared fitted weights over the degrees of freedom they use.
    Each group borrows a few degrees of freedom from the common variance, so weak groups shrink
    hard but none is switched off by chance.
    """
    spread = np.full(group.max(initial=-1) + 1, FIRST_GUESS)
    weights = np.zeros(X.width)
    for _ in range(ROUNDS if len(spread) else 0):
        l2 = np.r_[0, 1 / spread[group]]
        fit = newton(X, y, l2, weights, row_weight, max_steps=1)
        weights = fit.weights
        freedom = np.bincount(group, (1 - l2 * np.linalg.inv(fit.hessian).diagonal())[1:]) + 1e-9
        common = freedom.sum() / (freedom / spread).sum()
        spread = (np.bincount(group, weights[1:] ** 2) + BORROWED * common) / (freedom + BORROWED)
    return np.r_[0, 1 / spread[group]], weights
