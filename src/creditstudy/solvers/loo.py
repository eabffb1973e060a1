"""Exact leave-one-out for logistic regression, without n fits.

Fit once, and change coordinates so that the Hessian is the identity. Leaving out row i then
moves the weights by the solution d of

    (I - w_i z_i z_i') d = -(z_i r_i + sum over j != i of z_j * curve_j(z_j' d))

where z_i is the row, r_i its residual, w_i = p_i (1 - p_i), and curve_j is what the sigmoid
does at row j beyond its tangent. Ignoring the curve gives the one-step Newton estimate.
Putting each estimate back into the right-hand side converges on the refit.
"""

import warnings
from typing import Any

import numpy as np

from creditstudy.arrays import Array
from creditstudy.errors import StudyError
from creditstudy.solvers.descent import sigmoid
from creditstudy.solvers.design import Dense, Design, standardize
from creditstudy.solvers.newton import Fit, hessian, identified, newton, regress, variance

BLOCK_CELLS = 130_000  # Folds are iterated in blocks that fit the processor's cache.


class SeparationWarning(UserWarning):
    """Some rows can be classified perfectly, so a fit has no finite optimum."""


def leave_one_out(X: Any, y: Any, l2: float = 0.0) -> Array:
    """Each row's probability of y = 1 from a logistic regression fitted to all other rows.

    X has no intercept column and `l2` is scikit-learn's 1 / C. Where the optimum is finite
    the result is within 1e-6 of refitting. Where it is not, the result is still finite and
    a SeparationWarning says so.
    """
    X, y = _checked(X, y, l2)
    p, separated = unchecked_leave_one_out(X, y, l2, 1e-6)
    if separated:
        warnings.warn(
            f"Separation in {separated:,} of {len(y):,} folds: a combination of columns "
            "classifies some rows perfectly, so those fits stopped when the deviance did. "
            "Pool rare levels or set l2 above 0.",
            SeparationWarning,
            stacklevel=2,
        )
    return p


def _checked(X: Any, y: Any, l2: float) -> tuple[Array, Array]:
    X, y = np.asarray(X, float), np.asarray(y, float)
    if X.ndim != 2 or y.shape != X.shape[:1]:
        raise StudyError(f"X must be (rows, columns) and y (rows,), not {X.shape} and {y.shape}.")
    if not np.isfinite(X).all():
        raise StudyError("X holds NaN or infinity. Impute or drop those rows first.")
    if not ((y == 0) | (y == 1)).all() or y.sum() in (0, len(y)):
        raise StudyError("y must hold both 0 and 1, and nothing else.")
    if not 0 <= l2 < np.inf:
        raise StudyError(f"l2 must be zero or a positive number, not {l2}.")
    return X, y


def unchecked_leave_one_out(X: Array, y: Array, l2: float, tolerance: float) -> tuple[Array, int]:
    design, back = standardize(X)
    penalty = np.r_[0, l2 * np.diag(back)[1:] ** 2]
    if not l2:
        keep = identified(design)
        design, penalty = Dense(design.matrix[:, keep]), penalty[keep]
    return held_out(design, y, penalty, newton(design, y, penalty), tolerance)


def tolerance_at(rows: int) -> float:
    """The tolerance of a report's leave-one-out. On large data a looser one keeps the cost linear."""
    return 1e-6 if rows <= 5000 else 1e-3


def held_out(
    X: Design, y: Array, l2: Array, fit: Fit, tolerance: float = 1e-6
) -> tuple[Array, int]:
    """Leave-one-out probabilities around `fit`, and the number of folds with separation.

    An infinite tolerance gives the one-step estimate alone.
    """
    # 1. One step for every fold.
    whiten = np.linalg.inv(np.linalg.cholesky(hessian(X, fit.log_odds, l2))).T
    Z = X.times(whiten)
    chunks = (Z.rows(slice(i, i + 8192)) for i in range(0, len(y), 8192))
    reach = np.concatenate([np.einsum("ij,ij->i", chunk, chunk) for chunk in chunks])
    leverage = np.minimum(variance(fit.log_odds) * reach, 1 - 1e-9)
    move = (sigmoid(fit.log_odds) - y) * reach / (1 - leverage)
    log_odds = fit.log_odds + move
    if tolerance == np.inf:
        return sigmoid(log_odds), 0

    # 2. Iterate the folds whose second-order error may exceed the tolerance.
    hard = leverage > 0.5
    if fit.separated:  # A perfectly classified row may be so only because it was in the fit.
        hard |= (leverage > 0.02) & (np.abs(fit.log_odds) > 12)
    doubtful = np.flatnonzero(~hard & (_slope(log_odds, move) * move**2 > tolerance))
    if len(doubtful):
        curvature = np.eye(X.width) - (whiten.T * l2) @ whiten  # Z' W Z
        log_odds[doubtful] = _iterate(Z, y, fit.log_odds, curvature, doubtful, tolerance)

    # 3. Refit the few that are left.
    p, separated = sigmoid(log_odds), np.full(len(y), fit.separated)
    for row in np.flatnonzero(hard | np.isnan(p)):
        warm = not fit.separated and leverage[row] < 0.999
        p[row], separated[row] = _refit(X, y, l2, row, fit.weights if warm else None)
    return p, int(separated.sum())


def _slope(log_odds: Array, within: Array) -> Array:
    """The steepest the sigmoid gets within some distance of the log-odds."""
    return variance(np.maximum(np.abs(log_odds) - np.abs(within), 0))


def _iterate(
    Z: Design, y: Array, log_odds: Array, curvature: Array, folds: Array, tolerance: float
) -> Array:
    """Held-out log-odds of the given folds; NaN for any that does not settle."""
    p, w = sigmoid(log_odds), variance(log_odds)
    single, z = Z.single(), Z.rows(folds)
    reach = np.einsum("ij,ij->i", z, z)
    gain = w[folds] / (1 - w[folds] * reach)
    pull = z * (p - y)[folds, None]
    shift = pull * (1 + gain * reach)[:, None]
    size = np.linalg.norm(shift, axis=1)
    result, todo = np.full(len(folds), np.nan), np.arange(len(folds))
    for _ in range(40):
        own = np.einsum("ij,ij->i", z, shift)
        bend = _bend(single, p, w, shift, folds[todo]) - shift @ curvature
        force = pull - bend - z * (w[folds[todo]] * own)[:, None]
        new = force + z * (gain * np.einsum("ij,ij->i", z, force))[:, None]
        step = np.linalg.norm(new - shift, axis=1)
        estimate = log_odds[folds[todo]] + np.einsum("ij,ij->i", z, new)
        # Steps shrink geometrically, so the last two tell how much is still to come.
        ratio = step / size
        left = np.sqrt(reach) * step * np.minimum(4 * ratio, 10)
        done = (_slope(estimate, left) * left < tolerance / 2) & (ratio < 0.9)
        result[todo[done]] = estimate[done]
        go = ~done & (ratio < 0.9)
        if not go.any():
            break
        todo, z, pull, gain, reach = todo[go], z[go], pull[go], gain[go], reach[go]
        shift, size = new[go], step[go]
    return result


def _bend(Z: Design, p: Array, w: Array, shifts: Array, folds: Array) -> Array:
    """For each fold, the sum over the other rows of z_j * (change in p_j under its shift).

    The change is w / (p + 1 / (exp(d) - 1)) when the log-odds move by d. It is small, and
    is computed without subtracting probabilities, so single precision is enough.
    """
    p, w = p.astype(np.float32)[:, None], w.astype(np.float32)[:, None]
    result, block = np.empty_like(shifts), max(BLOCK_CELLS // len(p), 16)
    with np.errstate(all="ignore"):  # Infinities here give the right limits.
        for i in range(0, len(folds), block):
            part = slice(i, i + block)
            d = Z.dot(shifts[part].T.astype(np.float32))
            np.exp(d, out=d)
            d -= 1
            np.divide(1, d, out=d)
            d += p
            np.divide(w, d, out=d)
            d[folds[part], np.arange(d.shape[1])] = 0
            result[part] = Z.tdot(d).T
    return np.nan_to_num(result, nan=1e9, posinf=1e9, neginf=-1e9)


def _refit(X: Design, y: Array, l2: Array, row: int, start: Array | None) -> tuple[float, bool]:
    """One fold by true Newton steps. Without a start, nothing of the full fit is carried in."""
    present = np.arange(len(y)) != row
    if start is None and not l2.any():  # The row may have been all that identified a weight.
        matrix = X.rows(slice(None))[:, 1:]
        model = regress(matrix[present], y[present])
        return float(model.predict(matrix[row])), bool(model.diverging.any())
    fit = newton(X.take(present), y[present], l2, start)
    return float(sigmoid(X.rows(np.array([row])) @ fit.weights)[0]), fit.separated
