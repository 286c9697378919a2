"""The best threshold and its net, judged on the student's own nets."""

from dataclasses import dataclass

import numpy as np

from core.arrays import Floats
from core.money import TIE
from verifier.audit import Audit, Work
from verifier.parts import COUNTS
from verifier.precedents import reads
from verifier.stages.causes import TOLERANCE, Causes, Verdict, close
from verifier.stages.figures import Figures
from verifier.stages.mismatch import Mismatch, judge


@dataclass(kw_only=True)
class Optimum(Mismatch):
    thresholds: Floats
    net: Floats
    column: Floats  # whichever of the two this cell should be taken from

    @property
    def best_rows(self) -> list[int]:
        return best_rows(self.net)


def best_rows(net: Floats) -> list[int]:
    return [int(row) for row in np.flatnonzero(net >= net.max() - TIE * np.abs(net).max())]


def check_optimum(audit: Audit, work: Work, own: Figures | None) -> None:
    """The best net first. Either may be looked up from the other, and is then judged on the other."""
    for role in ("optimal_net", "optimal_threshold"):
        if role in work.model.results:
            held = judge(_optimum(audit, work, own, role), OPTIMUM_MISTAKES)
            work.own_results |= {} if held is None else {role: float(held[0])}


def _optimum(audit: Audit, work: Work, own: Figures | None, role: str) -> Optimum:
    cells, step, is_net = work.model.results, work.step("optimum"), role == "optimal_net"
    thresholds, shown_net = (own.thresholds, own["net"]) if own else (np.array([np.nan]),) * 2
    net = shown_net * own.net_sign if own else shown_net
    column, other_column = (shown_net, thresholds) if is_net else (thresholds, shown_net)
    right, *also = [column[[row]] for row in best_rows(net)] or [np.array([np.nan])]
    if own and own.sweep.thresholds and not is_net:  # the table may show them as percentages
        also += [audit.book.numbers(own.sweep.thresholds)[[row]] for row in best_rows(net)]
    sure = bool(own and own.sure_of("net", *COUNTS) and ("net" in own.sweep.columns or audit.parts.costs))
    other = cells.get("optimal_threshold" if is_net else "optimal_net")
    if other and (reads(audit.book, cells[role], other) or audit.is_wrong(step)):
        rows = np.flatnonzero(close(other_column, audit.book.numbers(other)[0]))
        also += [column[[row]] for row in rows]
        if not rows.size and reads(audit.book, cells[role], other) and (is_net or audit.is_wrong(step)):
            right = right * np.nan
    may_be_typed = audit.parts.layout != "generated"  # the handout has it read off the table
    is_rounded = is_net and may_be_typed and not audit.book.formula(cells[role])
    return Optimum(
        audit,
        cells[role],
        "best net" if is_net else "best threshold",
        step,
        right,
        also,
        1e-4 * abs(float(right[0])) if is_rounded else TOLERANCE,
        sure,
        may_be_typed,
        "the nets in your table",
        thresholds=thresholds,
        net=net,
        column=column,
    )


OPTIMUM_MISTAKES = Causes[Optimum]()


@OPTIMUM_MISTAKES.add("optimum-min")
def the_worst_row(case: Optimum) -> Verdict:
    if case.matches(*case.column[best_rows(-case.net)]):
        return (
            "That belongs to the lowest net. The best is the highest, even when all are negative: "
            "use MAX, not MIN."
        )
    return None


@OPTIMUM_MISTAKES.add("optimum-value")
def net_for_threshold(case: Optimum) -> Verdict:
    if case.column is case.thresholds and case.matches(*case.net[case.best_rows]):
        return (
            "That is the best net, not the threshold that gives it. "
            "Look the threshold up with INDEX and MATCH."
        )
    if case.column is case.net and case.matches(*case.thresholds[case.best_rows]):
        return "That is the best threshold, not the net that it gives. Take the MAX of the net column."
    return None


@OPTIMUM_MISTAKES.add("optimum-off-by-one")
def the_next_row(case: Optimum) -> Verdict:
    beside = [row + side for row in case.best_rows for side in (-1, 1) if 0 <= row + side < len(case.net)]
    if case.matches(*case.column[beside]):
        return (
            "That is from the row next to the best. "
            "Start the INDEX and MATCH ranges on the same row, and end MATCH with 0."
        )
    return None


@OPTIMUM_MISTAKES.add("optimum-value")
def position_for_threshold(case: Optimum) -> Verdict:
    if case.column is case.thresholds and case.matches(*(row + 1 for row in case.best_rows)):
        return (
            "That is the best row's position, not its threshold. "
            "Put the MATCH inside an INDEX of the thresholds."
        )
    return None
