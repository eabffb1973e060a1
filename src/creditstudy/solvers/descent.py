"""Gradient descent on the cross-entropy, written to be read. Chapter 4 prints this source."""

from dataclasses import dataclass

import numpy as np

from creditstudy.arrays import Array
from creditstudy.errors import StudyError, suggestion
from creditstudy.solvers.design import Design

SCHEDULES = ("fixed", "decaying", "adaptive")


def sigmoid(z: Array) -> Array:
    """1 / (1 + exp(-z)). Beyond |z| = 700, where exp would overflow, nothing changes."""
    return 1 / (1 + np.exp(-np.maximum(z, -700)))


def cross_entropy(z: Array, y: Array) -> Array:
    """Each row's -log P(y), straight from the log-odds z: exp only sees numbers <= 0."""
    return np.log1p(np.exp(-np.abs(z))) + np.maximum(z, 0) - y * z


def loss_and_gradient(
    w: Array, X: Design, y: Array, l2: Array | float = 0, row_weight: Array | float = 1
) -> tuple[float, Array]:
    """The mean cross-entropy at weights w, plus any ridge penalty, and its gradient."""
    z, n = X.dot(w), len(y) * np.mean(row_weight)
    loss = (row_weight * cross_entropy(z, y)).sum() + (l2 * w) @ w / 2
    gradient = X.tdot(row_weight * (sigmoid(z) - y)) + l2 * w
    return loss / n, gradient / n


@dataclass
class Descent:
    """Where a descent went: the weights and the loss before each step and after the last."""

    path: Array
    losses: Array
    converged: bool

    @property
    def weights(self) -> Array:
        return self.path[-1]

    @property
    def steps(self) -> int:
        return len(self.path) - 1


def descend(
    X: Design,
    y: Array,
    schedule: str = "adaptive",
    rate: float = 1.0,
    max_steps: int = 2000,
    l2: Array | float = 0,
    row_weight: Array | float = 1,
) -> Descent:
    """Walk downhill from w = 0 until no entry of the gradient exceeds 1e-10."""
    if schedule not in SCHEDULES:
        raise StudyError(f"Unknown schedule “{schedule}”. {suggestion(schedule, SCHEDULES)}")
    w = np.zeros(X.width)
    loss, gradient = loss_and_gradient(w, X, y, l2, row_weight)
    path, losses = [w], [loss]
    while np.abs(gradient).max() > 1e-10 and len(path) <= max_steps:
        # 1. Step against the gradient.
        size = rate / (1 + len(path) / 100) if schedule == "decaying" else rate
        step = -size * gradient
        loss, new_gradient = loss_and_gradient(w + step, X, y, l2, row_weight)
        if schedule == "adaptive":
            # 2. Line search: a step that ends above the last ten losses was too long.
            if loss > max(losses[-10:]) + 1e-14:
                rate /= 2
                continue
            # 3. The change in the gradient measures the curvature; the rate is its inverse.
            change = new_gradient - gradient
            if step @ change > 0:
                rate = (step @ change) / (change @ change)
        w, gradient = w + step, new_gradient
        path.append(w)
        losses.append(loss)
    return Descent(np.array(path), np.array(losses), bool(np.abs(gradient).max() <= 1e-10))
