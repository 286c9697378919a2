"""From coefficients to scores, and back."""

import numpy as np
from scipy.special import expit, logit

from core.arrays import Floats
from core.ols import fit_ols


def linear(X: Floats, coef: Floats) -> Floats:
    return np.asarray(X @ coef[1:] + coef[0])


def link(kind: str | None, values: Floats) -> Floats:
    return np.asarray(expit(values)) if kind == "logit" else values


def implied_coefficients(X: Floats, scores: Floats) -> Floats | None:
    """The coefficients that give exactly these scores, or their log-odds, if there are any.

    This shows what a score formula really does, whatever it looks like.
    """
    for values in (scores, logit(np.where((scores > 1e-6) & (scores < 1 - 1e-6), scores, np.nan))):
        rows = (np.abs(values) < 1e100) & np.isfinite(X).all(axis=1)
        if rows.sum() > X.shape[1] + 1:
            coef = fit_ols(X[rows], values[rows]).coef
            if np.abs(linear(X[rows], coef) - values[rows]).max() < 1e-8 * max(1, np.abs(values[rows]).max()):
                return np.where(np.abs(coef) * np.append(1, np.abs(X[rows]).max(axis=0)) < 1e-9, 0, coef)
    return None
