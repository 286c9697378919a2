"""The independent answers: OLS and logit from statsmodels, and AUC from scikit-learn.

statsmodels is given an orthonormal basis of the predictors and its answers are mapped back, which
keeps it right on columns that are huge, tiny, far from zero or dependent.
"""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from scipy.special import expit, ndtr, stdtr
from sklearn.metrics import roc_auc_score
from statsmodels.discrete.discrete_model import Logit
from statsmodels.regression.linear_model import OLS

from core.arrays import Bools, Floats

DEPENDENT = 1e-7  # as in R: the share of a column's length that the earlier columns must leave unexplained
NEWTON_STEPS = 8  # between looks for separation
NEWTON_ROUNDS = 12


@dataclass(frozen=True)
class Fit:
    """Arrays start with the intercept. A dependent column has `kept` False, coefficient 0 and NaN beside it."""

    coef: Floats
    se: Floats
    p: Floats
    kept: Bools
    is_logit: bool
    statistics: dict[str, float] = field(repr=False)  # OLS: r2, adjusted_r2, f, ...; logit: loglik, pseudo_r2

    def predict(self, X: Floats) -> Floats:
        linear = X @ self.coef[1:] + self.coef[0]
        return np.asarray(expit(linear)) if self.is_logit else linear


class Reference:
    """Both fits of `y` on `X` (rows by terms, no intercept, no NaN), each made when first asked for."""

    def __init__(self, y: Floats, X: Floats, names: Sequence[str], intercept: bool = True) -> None:
        self.y = np.asarray(y, dtype=float)
        self.X = X
        self.names = list(names)
        self.intercept = intercept

    @property
    def dependent(self) -> list[str]:
        """The columns that earlier ones already explain."""
        return [name for name, kept in zip(self.names, self._basis.kept[1:], strict=True) if not kept]

    @cached_property
    def ols(self) -> Fit:
        model = OLS(self.y, self._basis.columns, hasconst=self.intercept)
        with warnings.catch_warnings(action="ignore"):
            result = model.fit(method="qr")
            statistics = {
                "r2": result.rsquared,
                "adjusted_r2": result.rsquared_adj,
                "f": result.fvalue,
                "standard_error": np.sqrt(result.scale),
                "df": result.df_resid,
            }
            coef, se = self._basis.restore(result.params, result.cov_params())
            p = 2 * stdtr(result.df_resid, -np.abs(coef / se))
        return Fit(coef, se, p, self._basis.kept, False, {key: float(x) for key, x in statistics.items()})

    @property
    def logit(self) -> Fit | None:
        """None when there is no finite fit; `separating` then names the columns to blame."""
        return self._logit_or_blame[0]

    @property
    def separating(self) -> list[str]:
        return self._logit_or_blame[1]

    @cached_property
    def marginal_effects(self) -> Floats | None:
        """The logit's average effect of each term; for a 0/1 column, the change from 0 to 1."""
        if self.logit is None:
            return None
        slopes = self.logit.coef[1:]
        linear = self.X @ slopes + self.logit.coef[0]
        scores = expit(linear)
        effects: Floats = slopes * np.mean(scores * (1 - scores))
        for at, column in enumerate(self.X.T):
            if ((column == 0) | (column == 1)).all():
                sign = 1 - 2 * column
                effects[at] = np.mean(sign * (expit(linear + sign * slopes[at]) - scores))
        return effects

    @cached_property
    def _basis(self) -> "_Basis":
        return _Basis(self.X, self.intercept)

    @cached_property
    def _logit_or_blame(self) -> tuple[Fit | None, list[str]]:
        if not 0 < self.y.mean() < 1:
            return None, []
        model = Logit(self.y, self._basis.columns, check_rank=False, hasconst=self.intercept)
        start = np.zeros(self._basis.columns.shape[1])
        for _ in range(NEWTON_ROUNDS):
            result, step = _newton(model, start)
            if result.mle_retvals["converged"] and np.abs(step).max() < 1e-6:
                return self._logit_fit(result), []
            if _separates(self._basis.columns @ step, self.y):
                break
            start = result.params
        return None, self._blame(step)

    def _logit_fit(self, result: Any) -> Fit:
        rate = self.y.mean()
        null = len(self.y) * (rate * np.log(rate) + (1 - rate) * np.log1p(-rate))
        loglik = -len(self.y) * float(result.mle_retvals["fopt"])
        coef, se = self._basis.restore(result.params, result.normalized_cov_params)
        statistics = {"loglik": loglik, "pseudo_r2": float(1 - loglik / null)}
        return Fit(coef, se, 2 * ndtr(-np.abs(coef / se)), self._basis.kept, True, statistics)

    def _blame(self, step: Floats) -> list[str]:
        """The columns whose coefficients were still running away."""
        pull = np.abs(self._basis.to_terms[1:] @ step) * np.ptp(self.X, axis=0)
        return [name for name, size in zip(self.names, pull, strict=True) if size > 0.05 * pull.max()]


def _newton(model: Any, start: Floats) -> tuple[Any, Floats]:
    """A few of statsmodels' Newton steps, and the last of them."""
    path = [start]
    with warnings.catch_warnings(action="ignore"):
        model._check_perfect_pred = lambda *_: None  # a pass over the rows, and blind to partial separation
        result = model.fit(start, maxiter=NEWTON_STEPS, disp=False, callback=path.append, tol=1e-7)
    return result, path[-1] - path[-2]


def _separates(change: Floats, y: Floats) -> bool:
    """A direction that helps some rows and harms none can be followed for ever."""
    gain = change * (2 * y - 1)
    return bool(gain.max() > 0.01 and gain.min() > -1e-7 * gain.max())


class _Basis:
    """Orthogonal columns of unit variance that span the intercept and the predictors."""

    def __init__(self, X: Floats, intercept: bool) -> None:
        rows, terms = X.shape
        centre = X.mean(axis=0) if intercept else np.zeros(terms)
        scaled = np.empty((rows, terms + 1), order="F")
        scaled[:, 0] = intercept
        np.subtract(X, centre, out=scaled[:, 1:])
        scale = np.abs(scaled).max(axis=0)
        scale[1:][scale[1:] <= 1e-14 * np.abs(centre)] = np.inf  # constant, but for rounding
        scale[0] = 1
        scaled /= scale
        triangle = np.linalg.qr(scaled, mode="r")
        self.kept = _independent(triangle)
        weights = np.zeros((terms + 1, self.kept.sum()))
        weights[self.kept] = np.linalg.inv(np.linalg.qr(triangle[:, self.kept], mode="r")) * np.sqrt(rows)
        self.columns = (weights.T @ scaled.T).T
        self.to_terms = weights / scale[:, None]
        self.to_terms[0] -= centre @ self.to_terms[1:]

    def restore(self, params: Floats, covariance: Floats) -> tuple[Floats, Floats]:
        """Coefficients and standard errors of the original columns."""
        variance = np.einsum("ij,ij->i", self.to_terms @ covariance, self.to_terms)
        return self.to_terms @ params, np.where(self.kept, np.sqrt(np.abs(variance)), np.nan)


def _independent(columns: Floats) -> Bools:
    """From left to right, which columns add something to those already kept."""
    kept = np.zeros(columns.shape[1], dtype=bool)
    span = np.empty((len(columns), 0))
    for at, column in enumerate(columns.T):
        rest = column - span @ (span.T @ column)
        rest -= span @ (span.T @ rest)
        if np.linalg.norm(rest) > DEPENDENT * np.linalg.norm(column):
            kept[at] = True
            span = np.column_stack([span, rest / np.linalg.norm(rest)])
    return kept


def exact_auc(y: Floats, score: Floats) -> float:
    """Ties count half; NaN when only one class occurs."""
    return float(roc_auc_score(y.astype(bool), score)) if 0 < y.mean() < 1 else float("nan")
