"""A cheap way to get close to a logit's maximum. It only saves time: Newton's method has the last word.

Forming the curvature is most of the cost of a Newton step. These steps take just the slope. They
start from the curvature of the model with no slopes, which the basis already holds, and correct it
as they go (BFGS). One Newton step is then usually enough.
"""

import numpy as np

from core.arrays import Floats
from core.basis import Basis
from core.newton import SURE

BLOCK_CELLS = 100_000
STEPS = 40
FAR = 1e4  # the curvature has fallen this many times, as under separation: leave that to Newton


def head_start(basis: Basis, null: Floats, settled: float) -> Floats:
    """Coefficients within `settled` of the maximum, or as near as these steps get."""
    z, beta = basis.z, null
    inverse = basis.root @ basis.root.T * (2 + 2 * np.cosh(null[0]))
    limit, slope = FAR * np.vdot(inverse, basis.gram), _slope(z, beta)
    step = inverse @ slope
    for _ in range(STEPS):
        if np.abs(step).sum() < settled:
            return np.asarray(beta + step)
        new_slope = _slope(z, beta + step)
        change = slope - new_slope
        bend, promise = step @ change, step @ slope
        if not 0 < bend < 1.9 * promise:  # overshot, so try a shorter step
            step = step * (promise / bend if bend > 0 else 0)
            continue
        beta, slope = beta + step, new_slope
        pull = inverse @ change / bend
        half = step[:, None] * (step * ((1 + change @ pull) / (2 * bend)) - pull)
        inverse += half + half.T
        if not np.vdot(inverse, basis.gram) < limit:
            break
        step = inverse @ slope
    return beta


def _slope(z: Floats, beta: Floats) -> Floats:
    slope, size = np.zeros(len(z)), BLOCK_CELLS // len(z)
    for start in range(0, z.shape[1], size):
        part = z[:, start : start + size]
        miss = np.minimum(beta @ part, SURE)
        np.exp(miss, out=miss)
        miss += 1
        slope += part @ np.reciprocal(miss, out=miss)
    return slope
