"""What a logit and an OLS fit have in common."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from core.arrays import Bools, Floats


@dataclass(frozen=True)
class Fit:
    """Each array has the intercept first. A dependent term is not `kept`: coefficient 0, error NaN."""

    coef: Floats
    se: Floats
    kept: Bools
    rows: int
    loglik: float

    @property
    def rank(self) -> int:
        return int(self.kept.sum())

    @property
    def statistic(self) -> Floats:
        with np.errstate(divide="ignore", invalid="ignore"):
            return self.coef / self.se

    @property
    def aic(self) -> float:
        return 2 * self.rank - 2 * self.loglik

    @property
    def bic(self) -> float:
        return math.log(self.rows) * self.rank - 2 * self.loglik

    def linear(self, x: Floats) -> Floats:
        return linear(self.coef, x)

    def _each_term(self, tail: Callable[[float], float]) -> Floats:
        return np.array([tail(value) for value in self.statistic.tolist()])


def linear(coef: Floats, x: Floats) -> Floats:
    """Summed a term at a time, so that equal rows get equal scores; BLAS would break such ties."""
    total = np.full(len(x), coef[0])
    for slope, column in zip(coef[1:], x.T, strict=True):
        total += slope * column
    return total


def logistic(log_odds: Floats) -> Floats:
    with np.errstate(over="ignore"):
        return np.asarray(1 / (1 + np.exp(-log_odds)))
