"""Comparing cells with what they should hold, and finding the cause of a difference.

A stage lists its mistakes in a `Causes`. Each is a function that works out what that mistake
would give, and returns its message if the workbook matches. The first match is the finding.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Generic, NamedTuple, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from core.arrays import Bools, Floats
from verifier.audit import Audit
from verifier.book import Cell, CellError
from verifier.precedents import precedents
from verifier.refs import Area
from xl_addin.terms import quoted

TOLERANCE = 1e-9
ROUNDED_PLACES = (3, 4, 5, 6)  # a rate or an amount may be kept to so many decimals


class Blame(NamedTuple):
    """A message about another cell than the first that differs."""

    cell: Area
    message: str


Case = TypeVar("Case")
Verdict = str | Blame | None


class Causes(Generic[Case]):
    def __init__(self) -> None:
        self.listed: list[tuple[str, Callable[[Case], Verdict]]] = []

    def add(self, code: str) -> Callable[[Callable[[Case], Verdict]], Callable[[Case], Verdict]]:
        def register(recognise: Callable[[Case], Verdict]) -> Callable[[Case], Verdict]:
            self.listed.append((code, recognise))
            return recognise

        return register

    def report(self, case: Case, audit: Audit, cell: Area, step: str, key: str = "") -> bool:
        """Report the first cause that fits, if any does."""
        for code, recognise in self.listed:
            verdict = recognise(case)
            if isinstance(verdict, Blame):
                own_key = key if verdict.cell == cell else ""
                audit.report(
                    code, verdict.cell, f"{holds(audit, verdict.cell)} {verdict.message}", step, own_key
                )
            elif verdict:
                audit.report(code, cell, f"{holds(audit, cell)} {verdict}", step, key)
            if verdict:
                return True
        return False


@dataclass
class Mismatch:
    """A cell or a column, beside what it should hold. Where `right` is NaN, anything goes."""

    audit: Audit
    area: Area
    what: str
    step: str
    right: Floats
    also: list[Floats] = field(default_factory=list)  # other right answers
    tolerance: float = TOLERANCE
    sure: bool = True  # False if what it is worked from is empty or in doubt
    may_be_typed: bool = False
    basis: str = "your earlier results"  # what it is worked from, for a message

    @cached_property
    def held(self) -> Floats:
        return self.audit.book.numbers(self.area)

    @cached_property
    def blank(self) -> Bools:
        if not np.isnan(self.held).any():
            return np.zeros(len(self.held), bool)
        return np.array([cell is None or cell == "" for cell in self.audit.book.cells(self.area)])

    @cached_property
    def judged(self) -> Bools:
        return ~self.blank & ~np.isnan(self.right)

    @cached_property
    def wrong(self) -> Bools:
        wrong = self.judged.copy()
        for values in (self.right, *self.also):
            wrong &= ~close(self.held, values, self.tolerance)
        return wrong

    @property
    def first(self) -> int:
        return int(self.wrong.argmax())

    @property
    def cell(self) -> Area:
        return self.area.nth(self.first)

    @property
    def key(self) -> str:
        return key(self.what, self.right[self.first])

    @cached_property
    def typed(self) -> Bools:
        """Which cells hold a constant. None is known to, in a file whose formulas cannot be read."""
        book = self.audit.book
        return ~book.has_formula(self.area) & ~self.blank if book.full else np.zeros(len(self.held), bool)

    def matches(self, *candidates: ArrayLike) -> bool:
        """Whether the cells hold one of these throughout, leaving aside where it has no value."""
        for candidate in candidates:
            values = np.broadcast_to(np.asarray(candidate, float), self.held.shape)
            rows = self.judged & np.isfinite(values)
            if (rows & self.wrong).any() and close(self.held, values, self.tolerance)[rows].all():
                return True
        return False

    def allow_rounding(self) -> None:
        """Accept the right answers if every one is rounded alike."""
        for places in ROUNDED_PLACES:
            if close(self.held, self.held.round(places), 1e-13)[np.isfinite(self.held)].all():
                self.tolerance = (
                    max(self.tolerance, 0.5001 * 10.0**-places) if self._rounds() else self.tolerance
                )
                return

    def _rounds(self) -> bool:
        formula = self.audit.book.formula(self.area)
        return formula is None or "ROUND(" in formula.upper()


Compared = TypeVar("Compared", bound=Mismatch)


def judge(case: Compared, causes: Causes[Compared] | None = None) -> Floats | None:
    """Mark the step and report what is wrong. Returns the student's values, or None if not begun."""
    if case.blank.all():
        case.audit.mark(case.step, "empty")
        return None
    if not case.wrong.any():
        accept(case)
    elif case.audit.found("stale-values") and case.audit.stale(case.cell, case.right[case.first]):
        case.audit.mark(case.step, "not checked")
    elif not (causes and causes.report(case, case.audit, case.cell, case.step, case.key)):
        explain(case)
    return case.held


def accept(case: Mismatch) -> None:
    audit = case.audit
    if (case.blank & ~np.isnan(case.right)).any():
        audit.mark(case.step, "empty")
    audit.mark(case.step, "done" if case.judged.any() else "not checked")
    if not case.may_be_typed and audit.parts.layout != "other" and _is_pasted(case):
        audit.pasted.append((case.area, case.step))


def _is_pasted(case: Mismatch) -> bool:
    """Most of a sample of cells are constants: one end of a column is often typed on purpose."""
    book, filled = case.audit.book, np.flatnonzero(case.judged)
    if not (book.full and filled.size):
        return False
    sample = {filled[int(share * (len(filled) - 1))] for share in (0, 0.25, 0.5, 0.75, 1)}
    return sum(book.formula(case.area.nth(at)) is None for at in sample) > len(sample) / 2


def explain(case: Mismatch) -> None:
    """The causes that any cell can have, for a difference that fits none of its stage's mistakes."""
    audit, right = case.audit, float(case.right[case.first])
    if not case.sure:
        audit.mark(case.step, "not checked")
    elif not ANY_COLUMN.report(case, audit, case.cell, case.step, case.key):
        is_typed = case.typed[case.first] and not (case.may_be_typed and case.typed[case.judged].all())
        others = int(case.wrong.sum()) - 1
        explain_cell(
            Oddity(audit, case.cell, case.what, case.basis, right, bool(is_typed), others), case.step
        )


ANY_COLUMN = Causes[Mismatch]()


@ANY_COLUMN.add("unanchored-reference")
def slipped_reference(case: Mismatch) -> Verdict:
    for cell, first, second in _references_down(case):
        if first != second and not _is_in_row(case.audit, first):
            return (
                f"{cell.address} reads {first.address}, but {cell.at(1).address} reads {second.address}: the "
                "reference slid as you filled down. Anchor it with $ signs (press F4), and fill down again."
            )
    return None


@ANY_COLUMN.add("unanchored-reference")
def stuck_reference(case: Mismatch) -> Verdict:
    for cell, first, second in _references_down(case):
        if first == second and first.top == first.bottom == cell.top and _is_in_row(case.audit, first):
            return (
                f"{cell.address} and every cell below it read {first.address}, where each should read its "
                "own row. Take the $ off that row number, and fill down again."
            )
    return None


def _references_down(case: Mismatch) -> Iterator[tuple[Area, Area, Area]]:
    """If only the first row is right: its formula or a helper's, a reference there, and the next row's."""
    if case.wrong[0] or case.wrong.sum() < 2:
        return
    audit, top = case.audit, case.area.at(0)
    judged = [area for model in audit.parts.models for area in model.areas]
    helpers = [
        area
        for area in precedents(audit.book, top)
        if area.height == area.width == 1 and _is_in_row(audit, area) and not any(map(area.overlaps, judged))
    ]
    for cell in (top, *helpers):
        first, second = precedents(audit.book, cell), precedents(audit.book, cell.at(1))
        if len(first) == len(second):
            yield from ((cell, *pair) for pair in zip(first, second, strict=True))


def _is_in_row(audit: Audit, area: Area) -> bool:
    """Whether it is a row's own cell of the data or of a threshold table, or that and its neighbour."""
    tables = [model.table.body for model in audit.parts.models if model.table and model.table.body]
    tables += [table.body for table in audit.book.tables if table.body.height > 2 and table.body.width > 2]
    return area.height <= 2 and any(map(area.overlaps, [*tables, *(c.area for c in audit.parts.data)]))


@dataclass
class Oddity:
    """A wrong cell that no mistake of its stage explains."""

    audit: Audit
    cell: Area
    what: str
    basis: str
    right: float
    is_typed: bool
    others: int  # how many more cells are wrong with it

    @property
    def value(self) -> Cell:
        return self.audit.book.value(self.cell)

    @property
    def more(self) -> str:
        cells = "cell is" if self.others == 1 else "cells are"
        return f" {self.others:,} more {cells} wrong with it." if self.others else ""


def explain_cell(oddity: Oddity, step: str) -> None:
    """An error spreads to every cell that reads it, so each kind is reported where it first shows."""
    audit, value = oddity.audit, oddity.value
    if isinstance(value, CellError) and value.value in audit.errors:
        audit.mark(step, "not checked")
    else:
        ANY_CELL.report(oddity, audit, oddity.cell, step, key(oddity.what, oddity.right))


ANY_CELL = Causes[Oddity]()
ERRORS = {
    "#DIV/0!": "Its formula divides by a cell that is empty or 0: check what it divides by.",
    "#NAME?": "Its formula has a misspelt function or name, or needs an add-in that was not loaded.",
    "#REF!": "Its formula points at a cell that was deleted or lies outside its range: point it again.",
    "#VALUE!": "Its formula meets text, or ranges of unequal size: check each range.",
    "#N/A": "Its formula looks for something that is not there: check what it looks up, and where.",
    "#NUM!": "Its formula was given a number that it cannot use: check its inputs.",
}


@ANY_CELL.add("error-cells")
def an_error(case: Oddity) -> Verdict:
    if isinstance(case.value, CellError):
        mend = ERRORS.get(case.value.value, "Step through its formula with Evaluate Formula.")
        return f"The {case.what} should be a number.{case.more} {mend}"
    return None


@ANY_CELL.add("text-numbers")
def text_for_a_number(case: Oddity) -> Verdict:
    if isinstance(case.value, str):
        return (
            f"That is text, and the {case.what} should be a number.{case.more} Take off any quotes or TEXT()."
        )
    return None


@ANY_CELL.add("pasted-values")
def typed_over(case: Oddity) -> Verdict:
    if case.is_typed:
        return (
            f"It is a typed or pasted value, and not the {case.what} that {case.basis} give.{case.more} "
            "Put a formula there."
        )
    return None


@ANY_CELL.add("stale-values")
def out_of_date(case: Oddity) -> Verdict:
    if case.audit.stale(case.cell, case.right):
        return (
            "Its formula gives something else now: the results were saved without being recalculated. "
            "Set Formulas > Calculation Options to Automatic, and save again."
        )
    return None


@ANY_CELL.add("unexplained")
def none_of_these(case: Oddity) -> Verdict:
    return f"That is not the {case.what} that {case.basis} give.{case.more} Work it again from those."


def report_pasted(audit: Audit) -> None:
    """One finding for all right answers that lack a formula, though each of their steps is wrong."""
    if not audit.pasted:
        return
    (area, step), *others = audit.pasted
    more = (
        f" So do {', '.join(str(other) for other, _ in others[:5])}{' and more' * (len(others) > 5)}."
        if others
        else ""
    )
    message = (
        f"{area.address} holds typed or pasted values, which will not follow a change in the inputs.{more} "
        "The lab asks for formulas: put them back."
    )
    audit.report("pasted-values", area, message, step)
    for _, other_step in others:
        audit.mark(other_step, "wrong")


def close(held: ArrayLike, right: ArrayLike, tolerance: float = TOLERANCE) -> Bools:
    return np.isclose(held, right, rtol=TOLERANCE, atol=tolerance)


def holds(audit: Audit, cell: Area) -> str:
    value = audit.book.value(cell)
    return f"{cell.address} is empty." if value is None else f"{cell.address} holds {shown(value)}."


def key(what: str, right: float) -> str:
    return f"The right {what} is {shown(right)}." if np.isfinite(right) else ""


def shown(value: Cell) -> str:
    if isinstance(value, CellError):
        return str(value.value)
    if isinstance(value, bool):
        return str(value).upper()
    return f"{value + 0.0:,.8g}" if isinstance(value, float | int | np.number) else quoted(str(value))
