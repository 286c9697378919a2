"""Comparing cells with what they should hold, and finding the cause of a difference.

A stage lists its mistakes in a `Causes`. Each is a function that works out what that mistake
would give, and returns its message if the workbook matches. The first match is the finding.
"""

from collections.abc import Callable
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
        return "ROUND(" in formula.upper() if formula else self.may_be_typed


Compared = TypeVar("Compared", bound=Mismatch)


def judge(case: Compared, causes: Causes[Compared] | None = None) -> Floats | None:
    """Mark the step and report what is wrong. Returns the student's values, or None if not begun."""
    audit = case.audit
    if case.blank.all():
        audit.mark(case.step, "empty")
        return None
    if not case.wrong.any():
        accept(case)
    elif not (
        causes and causes.report(case, audit, case.cell, case.step, key(case.what, case.right[case.first]))
    ):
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
    if not case.sure:
        case.audit.mark(case.step, "not checked")
    elif verdict := slipped_reference(case) or stuck_reference(case):
        message = f"{holds(case.audit, case.cell)} {verdict}"
        case.audit.report(
            "unanchored-reference", case.cell, message, case.step, key(case.what, case.right[case.first])
        )
    else:
        is_typed = bool(case.typed[case.first]) and not (case.may_be_typed and case.typed[case.judged].all())
        others = int(case.wrong.sum()) - 1
        explain_cell(case.audit, case.cell, case.what, case.step, case.right[case.first], is_typed, others)


def explain_cell(
    audit: Audit, cell: Area, what: str, step: str, right: float, is_typed: bool, others: int = 0
) -> None:
    value = audit.book.value(cell)
    more = f" {others:,} more {'cell differs' if others == 1 else 'cells differ'} too." if others else ""
    if isinstance(value, CellError):
        code, message = "error-cells", ERRORS.get(value.value, "Step through it with Evaluate Formula.")
        message = f"The {what} should be a number. {message}"
    elif isinstance(value, str):
        code, message = (
            "text-numbers",
            f"That is text, and the {what} should be a number. Take off any quotes or TEXT().",
        )
    elif is_typed:
        code, message = (
            "pasted-values",
            f"It is a typed or pasted value, and not the right {what}. Put a formula there.",
        )
    elif audit.stale(cell, right):
        code, message, more = "stale-values", STALE, ""
    else:
        code, message = (
            "unexplained",
            f"That is not the {what} that your earlier results give. Work it again from them.",
        )
    audit.report(code, cell, f"{holds(audit, cell)} {message}{more}", step, key(what, right))


STALE = (
    "Its formula gives something else now: the results were saved without being recalculated. "
    "Set Formulas > Calculation Options to Automatic, and save again."
)
ERRORS = {
    "#DIV/0!": "Its formula divides by a cell that is empty or 0: check what it divides by.",
    "#NAME?": "Its formula has a misspelt function or name, or needs an add-in that was not loaded.",
    "#REF!": "Its formula points at a cell that was deleted or lies outside its range: point it again.",
    "#VALUE!": "Its formula meets text, or ranges of unequal size: check each range.",
    "#N/A": "Its formula looks for something that is not there: check what it looks up, and where.",
    "#NUM!": "Its formula was given a number that it cannot use: check its inputs.",
}


def slipped_reference(case: Mismatch) -> str | None:
    """The first row is right, and a reference that should stay put moves as the formula is filled down."""
    for first, second in _references_down(case):
        if first != second and not _is_in_row(case.audit, first):
            return (
                f"The first row reads {first.address} but the next reads {second.address}: the reference "
                "slid as you filled down. Anchor it with $ signs (press F4), and fill down again."
            )
    return None


def stuck_reference(case: Mismatch) -> str | None:
    """The first row is right, and a reference that should follow the row stays on it."""
    for first, second in _references_down(case):
        if (
            first == second
            and first.top == case.area.top
            and first.height == 1
            and _is_in_row(case.audit, first)
        ):
            return (
                f"Every row reads {first.address}, where each should read its own row. "
                "Take the $ off that row number, and fill down again."
            )
    return None


def _references_down(case: Mismatch) -> list[tuple[Area, Area]]:
    if case.wrong[0] or case.wrong.sum() < 2:
        return []
    first, second = (precedents(case.audit.book, case.area.at(row)) for row in (0, 1))
    return list(zip(first, second, strict=True)) if len(first) == len(second) else []


def _is_in_row(audit: Audit, area: Area) -> bool:
    """Whether it is a row's own cell of the data or of a threshold table, or that and its neighbour."""
    tables = [model.table.body for model in audit.parts.models if model.table and model.table.body]
    return area.height <= 2 and any(
        area.overlaps(other) for other in [*tables, *(c.area for c in audit.parts.data)]
    )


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
