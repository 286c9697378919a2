"""A regression's output, as each tool leaves it on a sheet."""

import numpy as np
import statsmodels.api as sm
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.formula import ArrayFormula
from scipy.optimize import minimize
from scipy.special import expit

from tests.corpus.customers import OUTCOME
from tests.corpus.places import Place
from tests.corpus.students import LOGIT_METHODS


def size(model):
    """Rows and columns that are enough for the output of any tool."""
    return len(model.terms) + 20, max(10, len(model.terms) + 3)


def fit_model(work, model):
    """The statsmodels fit, and the coefficients that the student ends up with."""
    data = work.data[: model.rows]
    design = data[model.terms].astype(float)
    design.insert(0, "intercept", float(model.constant))
    fit = _fit(model, data[OUTCOME], design)
    coefficients = _solve(model, fit) if model.method == "solver" else fit.params
    coefficients = coefficients.reindex(design.columns, fill_value=0.0)
    if model.decimals:
        coefficients = coefficients.round(model.decimals)
    return fit, coefficients


def write_regression(places, model, corner, labels):
    """Put the output at `corner`, and give each coefficient its place. `labels` has the columns' headers."""
    fit, coefficients = fit_model(places.work, model)
    labels = {**labels, "intercept": "Intercept"}
    tool = {"toolpak": _toolpak, "linest": _linest, "solver": _solver, "addin": _addin}[model.method]
    rows, spots = tool(fit, coefficients, labels, places.work.student.dice("regression"))
    for down, row in enumerate(rows):
        for across, value in enumerate(row):
            corner.sheet.cell(corner.top + down, corner.column + across, value)
    for (term, value), (down, across) in zip(coefficients.items(), spots, strict=True):
        place = Place(corner.sheet, corner.column + across, corner.top + down, value=value)
        places[model.prefix + term] = place
    if model.method == "linest":
        _enter_linest(places, model)


def _fit(model, y, design):
    """Like Excel, leave out a column that repeats the ones before it."""
    kept = []
    for term in design:
        if np.linalg.matrix_rank(design[[*kept, term]]) > len(kept):
            kept.append(term)
    if model.method in LOGIT_METHODS:
        return sm.Logit(y, design[kept]).fit(disp=False)
    return sm.OLS(y, design[kept]).fit()


def _solve(model, fit):
    """Solver stops near the best fit, unless its non-negative option or its patience stops it sooner."""
    if model.solver == "converged":
        design = fit.model.exog
        step = fit.bse.to_numpy() * np.cos(np.arange(design.shape[1]))
        moved = np.abs(expit(design @ (fit.params.to_numpy() + 1e-4 * step)) - fit.predict()).max()
        return fit.params + step * 1e-4 * 5e-4 / moved  # moves no score by more than 5e-4
    start = 0 * fit.params
    stop = {"non-negative": {"bounds": [(0, None)] * len(start)}, "stopped": {"options": {"maxiter": 5}}}
    found = minimize(lambda b: -fit.model.loglike(b), start, method="L-BFGS-B", **stop[model.solver])
    return start + found.x


def _toolpak(fit, coefficients, labels, dice):
    if dice.random() < 0.15:  # the Labels box left unticked
        labels = {term: f"X Variable {n}" if n else "Intercept" for n, term in enumerate(coefficients.index)}
    rows = [
        ["SUMMARY OUTPUT"],
        [],
        ["Regression Statistics"],
        ["Multiple R", fit.rsquared**0.5],
        ["R Square", fit.rsquared],
        ["Adjusted R Square", fit.rsquared_adj],
        ["Standard Error", fit.mse_resid**0.5],
        ["Observations", fit.nobs],
        [],
        ["ANOVA"],
        [None, "df", "SS", "MS", "F", "Significance F"],
        ["Regression", fit.df_model, fit.ess, fit.mse_model, fit.fvalue, fit.f_pvalue],
        ["Residual", fit.df_resid, fit.ssr, fit.mse_resid],
        ["Total", fit.df_model + fit.df_resid, fit.ess + fit.ssr],
        [],
        [None, "Coefficients", "Standard Error", "t Stat", "P-value"],
    ]
    rows[-1] += ["Lower 95%", "Upper 95%", "Lower 95.0%", "Upper 95.0%"]
    spots = [(len(rows) + n, 1) for n in range(len(coefficients))]
    for term, value in coefficients.items():
        if term in fit.params:
            rest = _inference(fit, term) + list(fit.conf_int().loc[term])
        else:
            rest = ["#N/A"] * 7 if term == "intercept" else [0, 65535, "#NUM!", 0, 0, 0, 0]
        rows.append([labels[term], value, *rest])
    return rows, spots


def _inference(fit, term):
    return [fit.bse[term], fit.tvalues[term], fit.pvalues[term], *fit.conf_int().loc[term]]


def _linest(fit, coefficients, labels, dice):
    terms = list(coefficients.index)
    heading = [labels[term] for term in reversed(terms)] if dice.random() < 0.7 else ["LINEST"]
    return [heading], [(1, len(terms) - 1 - n) for n in range(len(terms))]


def linest(model):
    how = "short" if model.rows else "all"
    columns = f"{{{model.terms[0]}..{model.terms[-1]}:{how}}}"
    return f"LINEST({{{OUTCOME}:{how}}},{columns},{str(model.constant).upper()},TRUE)"


def _enter_linest(places, model):
    first, last = places[model.prefix + model.terms[-1]], places[model.prefix + "intercept"]
    extent = f"{first.address(anchor='')}:{get_column_letter(last.column)}{last.top + 4}"
    first.cell().value = ArrayFormula(extent, places.formula(linest(model), first))


def _solver(fit, coefficients, labels, dice):
    names = [labels[term] for term in coefficients.index]
    if dice.random() < 0.3:
        names = [f"b{n}" for n in range(len(names))]
    if dice.random() < 0.5:
        return [names, list(coefficients)], [(1, n) for n in range(len(names))]
    rows = [["Variable", "Coefficient"], *zip(names, coefficients, strict=True)]
    return rows, [(1 + n, 1) for n in range(len(names))]


def _addin(fit, coefficients, labels, dice):
    rows = [["Term", "Coef", "Std Err", "z", "p", "Low 95%", "High 95%", "Odds Ratio"]]
    rows += [[labels[term], b, *_inference(fit, term), np.exp(b)] for term, b in coefficients.items()]
    rows += [[], ["Model", "logit"], ["Observations", fit.nobs], ["Log-likelihood", fit.llf]]
    return rows, [(1 + n, 1) for n in range(len(coefficients))]
