"""A logit on named columns, where a category is one predictor however many dummies it has."""

from collections.abc import Sequence

import numpy as np

from core.arrays import Bools, Floats
from core.design import Category, Column, Numeric, design_matrix, term_names
from core.fit import logistic
from core.logit import LogitFit, fit_logit
from core.separation import separation


def fit_columns(columns: Sequence[Column], y: Bools, firth: bool = False) -> LogitFit:
    """`fit_logit`, except that a level with a single outcome is named, even if it is the base."""
    if not firth and y.any() and not y.all():
        for column in columns:
            if isinstance(column, Category):
                _refuse_one_sided_level(column, y)
    return fit_logit(design_matrix(columns), y, term_names(columns), firth)


def shares(columns: Sequence[Column], coef: Floats) -> list[Floats]:
    """The slopes that belong to each column."""
    return np.split(coef[1:], np.cumsum([len(column.terms) for column in columns])[:-1])


def linear_predictor(columns: Sequence[Column], coef: Floats) -> Floats:
    """The log-odds or OLS score of each row, with no matrix of dummies; NaN where a cell is blank."""
    total = np.full(len(columns[0]), coef[0])
    for column, slopes in zip(columns, shares(columns, coef), strict=True):
        total += _contribution(column, slopes)
    return total


def marginal_effects(columns: Sequence[Column], coef: Floats) -> Floats:
    """The average change in probability per term: the figure to set beside an OLS slope.

    For a number it is the derivative. For a 0/1 column it is the change from 0 to 1, and for a
    level the change from the base level to that one.
    """
    log_odds = linear_predictor(columns, coef)
    probability = logistic(log_odds)
    steepness = float((probability - probability * probability).mean())
    effects: list[float] = []
    for column, slopes in zip(columns, shares(columns, coef), strict=True):
        if isinstance(column, Numeric) and not _is_dummy(column.values):
            effects.append(slopes[0] * steepness)
            continue
        at_base = log_odds - _contribution(column, slopes)
        before = logistic(at_base).mean()
        effects += [logistic(at_base + slope).mean() - before for slope in slopes]
    return np.array(effects)


def _contribution(column: Column, slopes: Floats) -> Floats:
    if isinstance(column, Numeric):
        return float(slopes[0]) * column.values
    return np.array([0, *slopes, np.nan]).take(column.codes)


def _is_dummy(values: Floats) -> bool:
    return values[0] in (0, 1) and bool(((values == 0) | (values == 1)).all())


def _refuse_one_sided_level(column: Category, y: Bools) -> None:
    rows = np.bincount(2 * column.codes + y, minlength=2 * len(column.levels)).reshape(-1, 2)
    if one_sided := np.flatnonzero((rows > 0).sum(axis=1) == 1).tolist():
        terms, (zeros, ones) = [column.term(column.levels[at]) for at in one_sided], rows[one_sided[0]]
        where = "its only row" if zeros + ones == 1 else f"all its {zeros + ones:,} rows"
        raise separation(f'"{terms[0][:70]}" separates the outcomes (y is {int(ones > 0)} in {where})', terms)
