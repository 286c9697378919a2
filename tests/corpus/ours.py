"""A student's work in a generated Lab 10 workbook.

It starts from the key, which is what a student arrives at by following the starter. Only what this student
does differently is typed over it.
"""

from dataclasses import replace

import numpy as np
import pandas as pd
from openpyxl.utils import range_boundaries
from openpyxl.worksheet.formula import ArrayFormula

from tests.corpus.charts import chart
from tests.corpus.customers import COLUMNS, OUTCOME
from tests.corpus.places import Place, Places
from tests.corpus.regressions import fit_model, linest, write_regression
from tests.corpus.work import COSTS, COUNTS, METRICS, RATES, right_work

SUFFIXES = {"": "", "2": "_demographics"}  # of our keys, and of the workbook's names
CELLS = {
    "cutoff": "Cutoff",
    **dict(zip(COSTS, ("TP_Benefit", "FP_Cost", "FN_Cost", "TN_Benefit"), strict=True)),
    **{f"at_{key}": f"Model_{key.upper()}" for key in COUNTS},
    **{f"at_{key}": f"Model_{key.title()}" for key in METRICS},
    "auc": "Model_AUC",
    "auc2": "Model_AUC_demographics",
    "best_threshold": "Optimal_Threshold",
    "best_net": "Optimal_Net",
}
# The key's formulas lean on each other within a group, so a group is retyped whole.
GROUPS = [
    *([f"{key}{n}" for key in keys] for n in SUFFIXES for keys in (COUNTS, RATES, ("area", "auc"))),
    ["best_threshold", "best_net"],
]


def work_in(book, student):
    """This student's right work on the data and costs of a key."""
    columns = _columns(book, "DataTable")
    given = {name: place.cells() for name, place in columns.items() if name in COLUMNS}
    data = pd.DataFrame({name: [cell.value for cell in cells] for name, cells in given.items()})
    return right_work(student, data, [_named(book, CELLS[key]).cell().value for key in COSTS])


def write_ours(book, right, work):
    """Type into the key `book` whatever sets `work` apart from the `right` work, or from the key."""
    _cut_table(book, len(work.data))
    places = _locate(book, work)
    for name in COLUMNS:
        places.put_data(name)
    for model, usual, suffix in zip(work.models, right.models, SUFFIXES.values(), strict=True):
        _regression(book, places, model, usual, suffix)
    _formulas(places, right)
    _grids(book, places, right)
    _charts(book, places)
    return places


def _named(book, name):
    ((title, cells),) = book.defined_names[name].destinations
    left, top, _, bottom = range_boundaries(cells)
    return Place(book[title], left, top, bottom - top + 1, name=name)


def _table(book, name):
    return next((sheet, sheet.tables[name]) for sheet in book if name in sheet.tables)


def _columns(book, name):
    sheet, table = _table(book, name)
    left, top, _, bottom = range_boundaries(table.ref)
    headers = enumerate(table.column_names, left)
    return {header: Place(sheet, column, top + 1, bottom - top, name, header) for column, header in headers}


def _cut_table(book, rows):
    sheet, table = _table(book, "DataTable")
    _, top, right, bottom = range_boundaries(table.ref)
    if top + rows < bottom:
        sheet.delete_rows(top + rows + 1, bottom - top - rows)
        table.ref, table.autoFilter = f"A{top}:{sheet.cell(top + rows, right).coordinate}", None


def _locate(book, work):
    places = Places(work)
    places.update(_columns(book, "DataTable"))
    places.update({key: _named(book, name) for key, name in CELLS.items()})
    for n, suffix in SUFFIXES.items():
        places[f"score{n}"] = places.pop(f"{OUTCOME}_prob{suffix}")
        places[f"hat{n}"] = places.pop(f"{OUTCOME}_hat{suffix}")
        table = _columns(book, f"ThresholdTable{suffix}")
        places.update({header.lower() + n: place for header, place in table.items()})
    return places


def _regression(book, places, model, usual, suffix):
    """LINEST stays in its block, if it can. Other tools put their output on a new sheet."""
    terms = ["intercept", *usual.terms]
    fit, coefficients = fit_model(places.work, model)
    dependent = len(fit.params) < len(model.terms) + model.constant  # LibreOffice's LINEST fails on that
    if model.method == "linest" and (model.terms != usual.terms or dependent):
        model = replace(model, method="toolpak")
    if model.method == "linest":
        _edit_linest(places, model, usual, _named(book, f"Model_Linest{suffix}"))
    elif model.method != "sheet":
        corner = Place(book.create_sheet(f"Regression{suffix}"), 1, 1)
        write_regression(places, model, corner, {term: term for term in model.terms})
    if model.method in ("toolpak", "addin"):
        _copy_results(book, suffix, fit, coefficients.reindex(terms, fill_value=0.0))
    if model.method != "solver" and set(model.terms) <= set(terms):
        column = _named(book, "Logit_Coefs" if model.method == "sheet" else f"Model_Coefs{suffix}")
        for row, term in enumerate(terms):
            value = coefficients.get(term)
            places[model.prefix + term] = Place(column.sheet, column.column, column.top + row, value=value)


def _edit_linest(places, model, usual, block):
    if model != usual:
        formula = places.formula(f'IFERROR(TRANSPOSE({linest(model)}),"")', block)
        block.cell().value = ArrayFormula(block.cell().value.ref, formula)


def _copy_results(book, suffix, fit, coefficients):
    columns = {"Coefs": coefficients, "Errors": fit.bse, "T_Stats": fit.tvalues, "P_Values": fit.pvalues}
    for name, values in columns.items():
        cells = _named(book, f"Model_{name}{suffix}").cells()
        for cell, value in zip(cells, values.reindex(coefficients.index), strict=True):
            cell.value = value if np.isfinite(value) else None
    r2 = fit.rsquared if hasattr(fit, "rsquared") else fit.prsquared
    _named(book, f"Model_R2{suffix}").cell().value = r2


def _formulas(places, right):
    work = places.work
    changed = {key for key, formula in work.formulas.items() if formula != right.formulas.get(key)}
    changed |= {f"score{n}" for n in SUFFIXES if f"eta{n}" in changed}
    changed |= {"score"} if work.student.logit else set()
    changed |= set(COSTS) | {key for group in GROUPS if changed.intersection(group) for key in group}
    for key in work.formulas:
        if key in places and (key in changed or work.student.retypes):
            places.fill(key, last=0)


def _grids(book, places, right):
    work = places.work
    if work.student.retypes or work.grid != right.grid:
        places.fill("threshold", work.grid)
        places.fill("threshold2", work.second_grid)
        places["scenario"] = _columns(book, "ScenarioTable")["Threshold"]
        places.fill("scenario", "{threshold}")


def _charts(book, places):
    charts = places.work.charts
    for sheet in book:
        for drawn in list(sheet._charts):
            is_roc = "ROC" in drawn.title.tx.rich.p[0].r[0].t
            if not charts or (is_roc and charts.get("roc") != "scatter"):
                sheet._charts.remove(drawn)
            if is_roc and charts.get("roc") == "line":
                sheet.add_chart(chart(places, "roc", "line"), drawn.anchor)
