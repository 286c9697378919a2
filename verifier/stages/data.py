"""The data: reading it as numbers, and whatever in it is not one."""

import numpy as np

from core.arrays import Bools, Floats
from core.errors import InputError
from verifier.audit import Audit, Work
from verifier.book import CellError
from verifier.outcomes import read_outcomes
from verifier.parts import Column, Model
from verifier.reference import Reference
from verifier.refs import Area
from verifier.stages.mismatch import holds
from xl_addin.numerals import number

STEP = "data"


def report_data(audit: Audit, code: str, cell: Area, message: str, key: str = "") -> None:
    """Later stages are still judged, but a difference with no known cause is put down to this."""
    audit.report(code, cell, message, STEP, key)
    audit.data_is_sound = False


def read_outcome(audit: Audit) -> None:
    outcome, book = audit.parts.outcome, audit.book
    cells = book.cells(outcome.area)
    audit.y = read_outcomes(cells)
    if not (0 in audit.y and 1 in audit.y):
        raise InputError(f"The outcome in {outcome.area} needs both 0s and 1s, so nothing can be checked.")
    if audit.parts.is_train:
        audit.is_test = book.numbers(audit.parts.is_train.area) == 0
    unread = np.flatnonzero(np.isnan(book.numbers(outcome.area)) | np.isnan(audit.y))
    is_spelt_out = len(unread) == len(cells) and not any(cell in ("0", "1") for cell in cells)
    for at in unread:
        if cells[at] is not None and not (is_spelt_out and np.isfinite(audit.y[at])):
            cell = outcome.area.nth(at)
            code = {str: "text-numbers", CellError: "error-cells"}.get(type(cells[at]), "data-changed")
            report_data(
                audit,
                code,
                cell,
                f"{holds(audit, cell)} The outcome should be the number 0 or 1 in every row.",
            )
            return


def start_work(audit: Audit, model: Model) -> Work:
    """The model's predictors as numbers, and the reference that they should give."""
    X = np.empty((len(audit.y), len(model.predictors)), order="F")
    for at, column in enumerate(model.predictors):
        X[:, at] = _read_predictor(audit, model, column)
    rows = audit.is_train & np.isfinite(X).all(axis=1) & np.isfinite(audit.y)
    y, names = audit.y[rows], [column.name for column in model.predictors]
    unfinished = audit.result.steps.get("dummies" + model.suffix) == "empty"
    can_fit = names and len(y) > len(names) + 1 and 0 < y.mean() < 1 and not unfinished
    reference = Reference(y, X if rows.all() else X[rows], names) if can_fit else None
    return Work(model, X, reference, audit.cutoff_in(model.cutoff or audit.parts.cutoff))


def _read_predictor(audit: Audit, model: Model, column: Column) -> Floats:
    """Text that spells no number counts as 0, as it does in SUMPRODUCT."""
    values = audit.book.numbers(column.area)
    if not np.isnan(values).any() or any(
        dummy.column == column and dummy.step != STEP for dummy in audit.parts.dummies
    ):
        return values
    values, cells = values.copy(), audit.book.cells(column.area)
    odd = [at for at in np.flatnonzero(np.isnan(values) & _is_scored(audit, model, cells))]
    for at in odd:
        if not isinstance(cells[at], CellError):
            values[at] = (number(cells[at]) or 0) if isinstance(cells[at], str) else 0
    if odd:
        _report_odd(audit, column, column.area.nth(odd[0]), len(odd) - 1)
    return values


def _is_scored(audit: Audit, model: Model, cells: list[object]) -> Bools:
    """A row with a blank that has no score either was left out, which is no mistake."""
    has_score = np.isfinite(audit.book.numbers(model.scores.area)) if model.scores else False
    must_be_whole = audit.parts.layout == "generated"
    return np.isfinite(audit.y) & (np.array([cell is not None for cell in cells]) | has_score | must_be_whole)


def _report_odd(audit: Audit, column: Column, cell: Area, others: int) -> None:
    value = audit.book.value(cell)
    more = (
        f" So {'is 1 more cell' if others == 1 else f'are {others:,} more cells'} of {column.name}."
        if others
        else ""
    )
    if isinstance(value, CellError):
        code, message = (
            "error-cells",
            f"A predictor should be a number, and this is an error.{more} Mend its formula.",
        )
    elif isinstance(value, str) and number(value) is not None:
        code = "text-numbers"
        message = f"That number is stored as text, which a formula may count as 0 or refuse.{more} Use Convert to Number."
    else:
        code = "text-numbers"
        message = f"It is not a number, and a formula counts it as 0 or refuses it.{more} Fill it in, or leave the row out."
    report_data(audit, code, cell, f"{holds(audit, cell)} {message}")
