"""The cost cells, the net at each threshold and the best threshold."""

from dataclasses import astuple, dataclass
from itertools import permutations, product

import numpy as np

from core.arrays import Floats
from core.money import TIE, Costs
from verifier.audit import Audit, Work
from verifier.parts import COSTS, COUNTS
from verifier.precedents import reads
from verifier.refs import Area
from verifier.stages.figures import Figures
from verifier.stages.mismatch import TOLERANCE, Blame, Causes, Mismatch, Verdict, close, holds, judge, shown

NAMES = ("TP benefit", "FP cost", "FN cost", "TN benefit")
NET = "The net is TP * benefit + TN * benefit - FP * cost - FN * cost."


@dataclass
class Amounts:
    """The cost cells beside the lab's, in the order of COSTS."""

    held: Floats
    given: Floats
    differs: list[int]


def read_costs(audit: Audit) -> None:
    """The student's own amounts, and the lab's for any that has no cell."""
    cells, lab = audit.parts.costs, audit.likely_lab
    if cells or lab:
        usual = lab.costs.amounts if lab else Costs()
        audit.costs = Costs(
            *(abs(_amount(audit, cells[name])) if name in cells else getattr(usual, name) for name in COSTS)
        )


def _amount(audit: Audit, cell: Area) -> float:
    return 0.0 if audit.book.value(cell) is None else float(audit.book.numbers(cell)[0])


def check_costs(audit: Audit, own: Figures | None) -> None:
    """Without a lab to go by, other amounts are the user's choice, and only a pattern is a mistake."""
    if audit.costs is None or not audit.parts.costs:
        return
    step, held = audit.works[0].step("net"), np.array(astuple(audit.costs))
    if np.isnan(held).any():
        cell = audit.parts.costs[COSTS[int(np.isnan(held).argmax())]]
        code = "text-numbers" if isinstance(audit.book.value(cell), str) else "error-cells"
        audit.report(
            code, cell, f"{holds(audit, cell)} Type the amount as a plain number, with no unit.", step
        )
        return
    if audit.likely_lab is None or _net_is_out_of_date(audit, own, audit.likely_lab.costs.amounts):
        return
    given = np.array(astuple(audit.likely_lab.costs.amounts))
    differs = [
        int(at) for at in np.flatnonzero(~close(held, given)) if not _is_a_mean(audit, COSTS[at], held[at])
    ]
    if not differs or (_is_another_unit(held, given) and not (audit.lab or audit.parts.manifest)):
        return
    cell, key = (
        audit.parts.costs[COSTS[differs[0]]],
        f"The lab's {NAMES[differs[0]]} is {shown(given[differs[0]])}.",
    )
    if all(audit.book.value(audit.parts.costs[COSTS[at]]) is None for at in differs):
        audit.mark(step, "empty")
    elif not COST_MISTAKES.report(Amounts(held, given, differs), audit, cell, step, key) and audit.lab:
        message = f"That is not the {NAMES[differs[0]]} that you were given. If you were trying another, put it back."
        audit.report("data-changed", cell, f"{holds(audit, cell)} {message}", step, key)


def _is_another_unit(held: Floats, given: Floats) -> bool:
    return bool(close(held * given.sum(), given * held.sum()).all())


def _net_is_out_of_date(audit: Audit, own: Figures | None, given: Costs) -> bool:
    """The net still shows the lab's costs, so the finding is that it does not follow the cells."""
    net = own.sweep.columns.get("net") if own else None
    if not (own and net and audit.costs):
        return False
    held = audit.book.numbers(net)
    return bool(
        close(held, given.net(own.counts)).all() and not close(held, audit.costs.net(own.counts)).all()
    )


def _is_a_mean(audit: Audit, name: str, amount: float) -> bool:
    """The handout also takes each cost from the mean balance of the class that it falls on."""
    rows = audit.y == (name in ("tp_benefit", "fn_cost"))
    balances = [column for column in audit.parts.data if "balance" in column.name.casefold()]
    means = [audit.book.numbers(column.area)[rows].mean() for column in balances]
    return name != "tn_benefit" and any(
        close(amount, [mean, *(round(mean, n) for n in range(2, 7))]).any() for mean in means
    )


COST_MISTAKES = Causes[Amounts]()


@COST_MISTAKES.add("cost-units")
def in_other_units(case: Amounts) -> Verdict:
    if all(close(case.held[at], case.given[at] * np.array([1000, 0.001])).any() for at in case.differs):
        return "It is out by a factor of 1,000. Give every amount in the lab's unit."
    return None


@COST_MISTAKES.add("cost-swapped")
def in_each_others_cells(case: Amounts) -> Verdict:
    if close(np.sort(case.held), np.sort(case.given)).all():
        return f"The {' and the '.join(NAMES[at] for at in case.differs)} have changed places. Put each beside its own label."
    return None


@dataclass(kw_only=True)
class Net(Mismatch):
    own: Figures
    amounts: Floats  # in the order of COSTS

    def is_priced_at(self, *amounts: Floats) -> bool:
        return self.matches(*(Costs(*each).net(self.own.counts) for each in amounts))


def check_net(audit: Audit, own: Figures) -> None:
    costs = audit.costs or Costs(*[np.nan] * 4)
    if area := own.sweep.columns.get("net"):
        own.net_sign = -1 if _is_a_cost_to_minimise(audit, own, area, costs) else 1
        amounts = own.net_sign * np.array(astuple(costs))
        right = Costs(*amounts).net(own.counts)
        tolerance = 1e-12 * float(np.nan_to_num(np.abs(right)).max()) + 1e-12
        sure = own.sure_of(*COUNTS) and bool(audit.parts.costs or audit.lab)
        step, basis = own.work.step("net"), "your counts and the cost cells"
        case = Net(
            audit, area, "net", step, right, [], tolerance, sure, basis=basis, own=own, amounts=amounts
        )
        case.allow_rounding()
        judge(case, NET_MISTAKES)
    own.take("net", own.net_sign * costs.net(own.counts))


def _is_a_cost_to_minimise(audit: Audit, own: Figures, area: Area, costs: Costs) -> bool:
    """The handout also speaks of expected costs: the net with its sign turned, whose least is the best."""
    held, chosen = audit.book.numbers(area), own.work.model.results.get("optimal_threshold")
    if audit.parts.layout == "generated" or not close(held, -costs.net(own.counts)).all():
        return False
    if chosen is None:
        return "cost" in str(audit.book.value(area.at(-1))).casefold()
    return bool(close(own.thresholds[best_rows(-held)], audit.book.numbers(chosen)[0]).any())


NET_MISTAKES = Causes[Net]()


@NET_MISTAKES.add("cost-sign")
def negative_cost_subtracted(case: Net) -> Verdict:
    cells = case.audit.parts.costs
    negative = [name for name in cells if _amount(case.audit, cells[name]) < 0]
    if negative and case.is_priced_at(case.amounts * [-1 if name in negative else 1 for name in COSTS]):
        return Blame(
            cells[negative[0]],
            "With this minus sign, the net counts it the wrong way. Enter it as a positive number.",
        )
    return None


@NET_MISTAKES.add("cost-sign")
def costs_added(case: Net) -> Verdict:
    if case.is_priced_at(*(case.amounts * signs for signs in product((1, -1), repeat=4))):
        return f"The formula adds a cost or subtracts a benefit. {NET}"
    return None


@NET_MISTAKES.add("cost-swapped")
def amounts_on_the_wrong_counts(case: Net) -> Verdict:
    if case.is_priced_at(*map(np.array, permutations(case.amounts))):
        return "The formula multiplies a count by another count's amount. FP goes with the FP cost, and FN with the FN cost."
    return None


@NET_MISTAKES.add("cost-units")
def scaled_by_a_thousand(case: Net) -> Verdict:
    if case.is_priced_at(*(case.amounts * scales for scales in product((1, 1000, 0.001), repeat=4))):
        return "The formula is out by a factor of 1,000 in at least one amount. Keep them all in the unit of the cost cells."
    return None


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
    sure = bool(own and own.sure_of("net", *COUNTS) and ("net" in own.sweep.columns or audit.parts.costs))
    other = cells.get("optimal_threshold" if is_net else "optimal_net")
    if other and (reads(audit.book, cells[role], other) or audit.is_wrong(step)):
        rows = np.flatnonzero(close(other_column, audit.book.numbers(other)[0]))
        also += [column[[row]] for row in rows]
        sure &= bool(rows.size) or not reads(audit.book, cells[role], other)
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
        return "That belongs to the lowest net. The best is the highest, even when all are negative: use MAX, not MIN."
    return None


@OPTIMUM_MISTAKES.add("optimum-value")
def net_for_threshold(case: Optimum) -> Verdict:
    if case.column is case.thresholds and case.matches(*case.net[case.best_rows]):
        return "That is the best net, not the threshold that gives it. Look the threshold up with INDEX and MATCH."
    if case.column is case.net and case.matches(*case.thresholds[case.best_rows]):
        return "That is the best threshold, not the net that it gives. Take the MAX of the net column."
    return None


@OPTIMUM_MISTAKES.add("optimum-off-by-one")
def the_next_row(case: Optimum) -> Verdict:
    beside = [row + side for row in case.best_rows for side in (-1, 1) if 0 <= row + side < len(case.net)]
    if case.matches(*case.column[beside]):
        return "That is from the row next to the best. Start the INDEX and MATCH ranges on the same row, and end MATCH with 0."
    return None


@OPTIMUM_MISTAKES.add("optimum-value")
def position_for_threshold(case: Optimum) -> Verdict:
    if case.column is case.thresholds and case.matches(*(row + 1 for row in case.best_rows)):
        return "That is the best row's position, not its threshold. Put the MATCH inside an INDEX of the thresholds."
    return None
