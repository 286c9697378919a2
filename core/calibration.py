"""Whether a score of 0.8 means 80%, and two ways to mend it where it does not."""

from dataclasses import dataclass, replace

import numpy as np

from core.arrays import Bools, Floats, Ints
from core.counting import Ranking, require_each_class, share
from core.distributions import Z95
from core.fit import linear, logistic
from core.logit import signed_basis
from core.newton import Point, likelihood, summit


@dataclass(frozen=True)
class Reliability:
    """Per bin, NaN where it is empty. `low` and `high` are Wilson's 95% interval for the rate."""

    edges: Floats
    rows: Ints
    mean_score: Floats
    rate: Floats
    low: Floats
    high: Floats
    brier: float


def reliability(y: Bools, score: Floats, bins: int) -> Reliability:
    """Equal bins over 0..1, each closed on the right as in scikit-learn; the end bins take any overflow."""
    edges = np.arange(bins + 1) / bins
    place = edges[1:-1].searchsorted(score)
    rows, ones = np.bincount(place, minlength=bins), np.bincount(place, y, bins)
    rate = share(ones, rows)
    middle = (ones + Z95**2 / 2) / (rows + Z95**2)
    half = Z95 * np.sqrt(ones * (1 - rate) + Z95**2 / 4) / (rows + Z95**2)
    low, high = np.clip([middle - half, middle + half], 0, 1)
    mean_score = share(np.bincount(place, score, bins), rows)
    return Reliability(edges, rows, mean_score, rate, low, high, float(np.square(score - y).mean()))


def sigmoid(score: Floats, y: Bools, new: Floats) -> Floats:
    """Platt's scaling: a logit on the score, with outcomes pulled in from 0 and 1 so that it is finite."""
    require_each_class(y, 1, "Calibration")
    basis = signed_basis(score[:, None], y)
    pull = basis.z @ np.where(y, 1 / (y.sum() + 2), 1 / ((~y).sum() + 2))

    def softened(beta: Floats) -> Point:
        plain = likelihood(basis.z, beta)
        return replace(plain, value=plain.value - float(pull @ beta), gradient=plain.gradient - pull)

    top = summit(softened, np.zeros(len(pull)), settled=1e-5, steps=200)
    return logistic(linear(basis.coefficients(top.beta + top.step), new[:, None]))


def isotonic(score: Floats, y: Bools, new: Floats) -> Floats:
    """The best never-falling curve through the actual rates, level beyond the scores seen."""
    from sklearn.isotonic import isotonic_regression

    require_each_class(y, 1, "Calibration")
    cuts, counts = Ranking.of(y, score).every_cut()
    rows = np.diff(counts.flagged)[::-1]
    rates = isotonic_regression(np.diff(counts.tp)[::-1] / rows, sample_weight=rows)
    corners = np.diff(rates, prepend=-1) + np.diff(rates, append=2) > 0
    return np.asarray(np.interp(new, cuts[:0:-1][corners], rates[corners]))


CALIBRATORS = {"sigmoid": sigmoid, "isotonic": isotonic}
