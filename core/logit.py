"""Logistic regression by plain maximum likelihood, or with Firth's penalty."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from core.arrays import Bools, Floats
from core.basis import Basis
from core.counting import require_both_classes
from core.distributions import Z95, chi2_tail, normal_tails
from core.errors import InputError
from core.firth import firth_fit
from core.fit import Fit, logistic
from core.head_start import head_start
from core.newton import Point, at_top, climb, likelihood
from core.plateau import cross_plateau
from core.separation import refuse_if_separated, separation

SETTLED = 2e-6  # errors are then right to about 1e-7, and coefficients to 1e-12
FLAT = 1e5  # the likelihood is this many times flatter than at the start in some direction: look why


@dataclass(frozen=True)
class LogitFit(Fit):
    null_loglik: float
    lr: float  # the likelihood-ratio statistic against no slopes, penalised in a Firth fit

    @property
    def p(self) -> Floats:
        return self._each_term(normal_tails)

    @property
    def half_width(self) -> Floats:
        return Z95 * self.se

    @property
    def pseudo_r2(self) -> float:
        return 1 - self.loglik / self.null_loglik

    @property
    def lr_p(self) -> float:
        return chi2_tail(self.lr, self.rank - 1)

    def predict(self, x: Floats) -> Floats:
        return logistic(self.linear(x))


def fit_logit(x: Floats, y: Bools, names: Sequence[str] | None = None, firth: bool = False) -> LogitFit:
    """Fit `y` on an intercept and the columns of `x`. Raises `SeparationError` if no finite fit exists."""
    x, y = np.asarray(x, float), np.asarray(y, bool)
    ones, rows = int(np.count_nonzero(y)), len(y)
    require_both_classes(ones, rows - ones)
    null_loglik = ones * math.log(ones / rows) + (rows - ones) * math.log1p(-ones / rows)
    basis = signed_basis(x, y)
    start = np.zeros(len(basis.z))
    start[0] = math.log(ones / (rows - ones))
    if firth:
        top, lr = firth_fit(basis.z, start, ones)
        beta, loglik = top.beta, top.value
    else:
        top = _maximum(x, y, names or [f"X{at + 1}" for at in range(x.shape[1])], basis, start)
        beta, loglik = top.beta + top.step, top.value + top.rise / 2
        lr = 2 * (loglik - null_loglik)
    return LogitFit(
        basis.coefficients(beta), basis.errors(top.root), basis.kept, rows, loglik, null_loglik, lr
    )


def signed_basis(x: Floats, y: Bools) -> Basis:
    """The basis with each observation multiplied by the sign of its outcome; see `core.newton`."""
    basis = Basis.of(x)
    np.multiply(basis.z, y * 2.0 - 1, out=basis.z)
    return basis


def _maximum(x: Floats, y: Bools, names: Sequence[str], basis: Basis, start: Floats) -> Point:
    start = head_start(basis, start, SETTLED)
    for point in climb(partial(likelihood, basis.z), start, SETTLED, steps=200):
        flatness = np.vdot(point.root, basis.gram @ point.root)
        if not flatness < FLAT * len(start):
            refuse_if_separated(x, y, names, basis, point)
    top = point if at_top(point) else None
    if top and not flatness < FLAT**2:
        top = cross_plateau(basis.z, top)
    if top is None:
        raise separation("the predictors separate the outcomes to within rounding", names)
    if not np.isfinite(basis.coefficients(top.beta)).all():
        raise InputError("The predictors hold numbers too small to compute with. Use smaller units.")
    return top
