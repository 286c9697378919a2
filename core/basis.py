"""Predictors made safe to compute with: centred, scaled, and without dependent columns."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from core.arrays import Bools, Floats
from core.errors import InputError

DEPENDENT = 1e-7  # as in R: a column is left out when earlier ones explain all but this share of it
ROUNDING = 4e-15  # a cell holds 15 digits, so a smaller share of a number's size is noise
WELL_CONDITIONED = 1e7  # up to this summed variance inflation, cross-products keep nine digits
BLOCK_CELLS = 40_000  # a block and its weighted copy fit in a core's cache


@dataclass(frozen=True)
class Basis:
    """`z` has a row per kept term, ones first, and a column per observation, all within -2..2."""

    z: Floats
    gram: Floats  # z @ z.T
    root: Floats  # root @ root.T inverts gram
    kept: Bools  # per term, intercept first
    centre: Floats
    scale: Floats
    null: Floats  # a column per left-out term: scaled coefficients that give 0 on every row

    @classmethod
    def of(cls, x: Floats, tolerance: float = DEPENDENT) -> "Basis":
        rows, terms = x.shape
        z = np.empty((terms + 1, rows))
        z[0] = 1
        # A median, unlike a mean, is not dragged by an outlier and leaves a dummy's zeros exact.
        sample = np.sort(x[:: rows // 64 + 1], axis=0)
        centre = sample[len(sample) // 2]
        for block in blocks(z):
            np.subtract(x[block].T, centre[:, None], out=z[1:, block])
        reach = np.maximum(z[1:].max(axis=1), -z[1:].min(axis=1))
        if not np.isfinite(reach).all():
            raise InputError("The predictors hold numbers too large to compute with. Use larger units.")
        scale = np.ldexp(0.5, np.maximum(np.frexp(reach)[1], -1000))  # a power of two divides exactly
        z[1:] *= 1 / scale[:, None]
        gram = sum((z[:, block] @ z[:, block].T for block in blocks(z)), np.zeros((terms + 1, terms + 1)))
        noise = ROUNDING * np.append(0, np.sqrt(np.diag(gram)[1:]) + np.abs(centre) / scale * rows**0.5)
        root = _cholesky_root(gram)
        if root is not None and (noise @ np.abs(root)).max() < 1:
            return cls(z, gram, root, np.ones(terms + 1, bool), centre, scale, np.empty((terms + 1, 0)))
        kept, recipes = _dependence(_triangle(z[:, block] for block in blocks(z)), noise, tolerance)
        root, null = recipes[np.ix_(kept, kept)], recipes[:, ~kept]
        return cls(z if kept.all() else z[kept], gram[np.ix_(kept, kept)], root, kept, centre, scale, null)

    def spread(self, values: Floats) -> Floats:
        """Values for the kept terms, with zeros put in for those left out."""
        full = np.zeros((len(self.kept), *values.shape[1:]))
        full[self.kept] = values
        return full

    def coefficients(self, beta: Floats) -> Floats:
        """Coefficients of `z` as coefficients of the original columns."""
        full = self.spread(beta)
        return np.append(full[0] - (self.centre / self.scale) @ full[1:], full[1:] / self.scale)

    def errors(self, root: Floats) -> Floats:
        """Standard errors for the original columns, where `root @ root.T` is the covariance for `z`."""
        full = self.spread(root)
        full[0] -= (self.centre / self.scale) @ full[1:]
        return np.where(self.kept, np.linalg.norm(full, axis=1) / np.append(1, self.scale), np.nan)


def blocks(z: Floats) -> Iterator[slice]:
    """Runs of observations that are small enough to work on in cache."""
    size = max(BLOCK_CELLS // len(z), 4 * len(z))
    return (slice(start, start + size) for start in range(0, z.shape[1], size))


def inverse_root(products: Floats, parts: Callable[[], Iterable[Floats]]) -> Floats:
    """Upper-triangular U such that `U @ U.T` inverts `products`, the sum of `part @ part.T`.

    Cross-products lose twice the digits that the data does, so `parts` is factored instead when
    they are ill-conditioned. A singular matrix gives NaN.
    """
    root = _cholesky_root(products)
    if root is not None:
        return root
    try:
        return np.linalg.inv(_triangle(parts())).astype(float)
    except np.linalg.LinAlgError:
        return np.full_like(products, np.nan)


def _cholesky_root(products: Floats) -> Floats | None:
    size = np.sqrt(products.diagonal())
    if not size.all():
        return None
    try:
        inverse = np.linalg.inv(np.linalg.cholesky(products / size / size[:, None]))
    except np.linalg.LinAlgError:
        return None
    return (inverse / size).T if np.vdot(inverse, inverse) < WELL_CONDITIONED else None


def _triangle(parts: Iterable[Floats]) -> Floats:
    """R of the QR factorisation of all the observations, found a block at a time."""
    return np.asarray(np.linalg.qr(np.vstack([np.linalg.qr(part.T, mode="r") for part in parts]), mode="r"))


def _dependence(triangle: Floats, noise: Floats, tolerance: float) -> tuple[Bools, Floats]:
    """Going left to right, keep each column that adds something to those kept before it."""
    terms = triangle.shape[1]
    kept = np.zeros(terms, bool)
    axes = np.zeros_like(triangle)  # orthonormal, one per kept column
    recipes = np.eye(terms)  # each axis, or each left-out column's remainder, as a sum of columns
    for term in range(terms):
        rest = triangle[:, term].copy()
        for _ in range(2):  # the second sweep removes the rounding of the first
            overlap = rest @ axes
            rest -= axes @ overlap
            recipes[:, term] -= recipes @ overlap
        size = np.linalg.norm(rest)
        if size > tolerance * np.linalg.norm(triangle[1:, term]) + noise @ np.abs(recipes[:, term]):
            kept[term] = True
            axes[:, term] = rest / size
            recipes[:, term] /= size
    return kept, recipes
