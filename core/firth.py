"""Firth's logit: the likelihood plus half the log-determinant of the information. Always finite."""

import math
from functools import partial

import numpy as np

from core.arrays import Floats
from core.basis import blocks, inverse_root
from core.errors import InputError
from core.newton import Point, at_top, likelihood, misses, summit


def firth_fit(z: Floats, start: Floats, ones: int) -> tuple[Point, float]:
    """The plain likelihood at Firth's estimate, and the penalised likelihood-ratio statistic."""
    top = summit(partial(_penalised, z), start, settled=1e-9, steps=2000)
    if not at_top(top):
        raise InputError("Firth's method did not settle. Leave out columns that nearly repeat others.")
    terms, rows = z.shape
    null = np.zeros(terms)
    null[0] = math.log((ones + terms / 2) / (rows - ones + terms / 2))
    return likelihood(z, top.beta), 2 * (top.value - _penalised(z, null).value)


def _penalised(z: Floats, beta: Floats) -> Point:
    """The penalty acts as half a success and half a failure on each row, times the row's leverage."""
    plain = likelihood(z, beta)
    miss = misses(beta @ z)
    weight = miss - miss * miss
    leverage = weight * np.concatenate([np.square(plain.root.T @ z[:, b]).sum(axis=0) for b in blocks(z)])
    weighted = z * np.sqrt(weight * (1 + leverage))
    return Point(
        beta,
        plain.value - np.linalg.slogdet(plain.root).logabsdet,
        plain.gradient + z @ (leverage * (miss - 0.5)),
        inverse_root(weighted @ weighted.T, lambda: [weighted]),
    )
