"""The results of `newton_formulas`, step by step, to store in the key."""

from dataclasses import dataclass

import numpy as np

from core.arrays import Floats

TOLERANCE = 1e-7  # on the log-odds scale; the next step would move them by about its square


@dataclass(frozen=True)
class Step:
    """One weighted regression: the change to the coefficients, and what LINEST says about it."""

    change: Floats
    errors: Floats  # the logit's own, which are LINEST's over its error of y
    intercept_error: float  # where the predictors are 0, and not at their centres
    ss_total: float
    ss_residual: float


class Climb:
    """Newton's steps from zero, on centred predictors with a column of ones first."""

    def __init__(self, x: Floats, y: Floats, most: int) -> None:
        self.y = y
        self.centres, self.spreads = x.mean(axis=0), np.append(1, x.std(axis=0))
        self.x = np.column_stack([np.ones(len(y)), x - self.centres])
        self.path, self.moves = [np.zeros(len(self.spreads))], list[float]()
        while len(self.moves) < most and not self.settled and (step := self.step_from(self.path[-1])):
            self.path.append(self.path[-1] + step.change)
            self.moves.append(float(np.linalg.norm(step.change * self.spreads)))

    @property
    def settled(self) -> bool:
        return bool(self.moves) and self.moves[-1] < TOLERANCE

    def step_from(self, coef: Floats) -> Step | None:
        """None where the formula would overflow."""
        eta = self.x @ coef
        with np.errstate(over="ignore"):
            residual, root = (2 * self.y - 1) * np.exp((0.5 - self.y) * eta), 2 * np.cosh(eta / 2)
        if not np.isfinite(root).all():
            return None
        triangle = np.asarray(np.linalg.qr(np.column_stack([self.x / root[:, None], residual]), mode="r"))
        if not triangle.diagonal()[:-1].all():
            return None
        inverse = np.linalg.inv(triangle[:-1, :-1])
        errors = np.linalg.norm(inverse, axis=1)
        at_zero = float(np.linalg.norm(np.append(1, -self.centres) @ inverse))
        sums = float(residual @ residual), float(triangle[-1, -1] ** 2)
        return Step(inverse @ triangle[:-1, -1], errors, at_zero, *sums)
