"""Newton's method, and the logit likelihood that it climbs.

Each observation's predictors are multiplied by +1 or -1 for its outcome. Its linear predictor is
then a *margin*, positive when the model leans the right way, and the outcome is needed no further.
"""

from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from core.arrays import Floats
from core.basis import blocks, inverse_root
from core.fit import logistic

SURE = 600.0  # a larger margin changes nothing, and exp would overflow


@dataclass(frozen=True)
class Point:
    """An objective's value and slope at `beta`; `root @ root.T` inverts its curvature there."""

    beta: Floats
    value: float
    gradient: Floats
    root: Floats

    @cached_property
    def step(self) -> Floats:
        return self.root @ (self.gradient @ self.root)

    @cached_property
    def rise(self) -> float:
        """Twice the gain that the step promises, and its squared length in standard errors."""
        return float(self.gradient @ self.step)


def climb(objective: Callable[[Floats], Point], start: Floats, settled: float, steps: int) -> Iterator[Point]:
    """Yield each point on the way up, until a step would move no margin by more than `settled`.

    Also stops when rounding is all that is left, or after `steps`; see `at_top`.
    """
    point, last_rise = objective(start), np.inf
    for _ in range(steps):
        yield point
        size = 2 * np.abs(point.step).sum()
        if not size > settled or point.rise < 1e-20 or 1e-13 > point.rise > last_rise:
            return
        floor = point.value - 1e-9 * (1 + abs(point.value))
        for halvings in range(60):
            ahead = objective(point.beta + point.step / 2**halvings)
            if ahead.value >= floor:
                break
        else:
            return
        point, last_rise = ahead, point.rise


def summit(objective: Callable[[Floats], Point], start: Floats, settled: float, steps: int) -> Point:
    """The last point of `climb`."""
    return deque(climb(objective, start, settled, steps), maxlen=1)[0]


def at_top(point: Point) -> bool:
    """Whether the last point of a climb is a maximum, to a small fraction of a standard error."""
    return point.rise < 1e-6


def misses(margins: Floats) -> Floats:
    """The probability that the model gives to the wrong outcome."""
    return logistic(-np.minimum(margins, SURE))


def likelihood(z: Floats, beta: Floats) -> Point:
    """The log-likelihood of signed predictors `z`."""
    value, gradient, curvature = 0.0, np.zeros(len(z)), np.zeros((len(z), len(z)))
    for block in blocks(z):
        part = z[:, block]
        margin = beta @ part
        np.minimum(margin, SURE, out=margin)
        miss = np.exp(margin)
        miss += 1
        margin -= np.log(miss)
        value += margin.sum()
        np.reciprocal(miss, out=miss)
        gradient += part @ miss
        weighted = part * np.sqrt(miss - miss * miss)
        curvature += weighted @ weighted.T
    return Point(beta, value, gradient, inverse_root(curvature, lambda: _weighted(z, beta)))


def _weighted(z: Floats, beta: Floats) -> Iterator[Floats]:
    for block in blocks(z):
        miss = misses(np.abs(beta @ z[:, block]))
        yield z[:, block] * np.sqrt(miss - miss * miss)
