"""The profit curve, its peak, and the money under five rules."""

import numpy as np

from core.arrays import Floats
from verifier.answers.cell import AnswerCell, Slip, checks
from verifier.answers.scored import Scored, expect_from_scores, fitted, judged


@checks("profit_tp", "profit_fp")
def count_at_each_threshold(answer: AnswerCell) -> None:
    role = answer.quantity.removeprefix("profit_")
    stuck = Slip(
        "fixed-threshold",
        fitted(answer.audit).tally(answer.audit.cutoff).right(role),
        "Every row counts at Cutoff. Use each row's own threshold.",
    )
    _expect_counts(answer, role, answer.own("ProfitTable[Threshold]"), [stuck], on_train=True)


@checks("profit_net")
def net_at_each_threshold(answer: AnswerCell) -> None:
    _expect_net(answer, fitted(answer.audit), "ProfitTable[TP]", "ProfitTable[FP]")


@checks("tuned_net", "tuned_threshold")
def peak_of_the_curve(answer: AnswerCell) -> None:
    best_net = answer.audit.book.find("Tuned_Net") if answer.quantity == "tuned_threshold" else None
    answer.expect_best(answer.own("ProfitTable[Threshold]"), answer.own("ProfitTable[Net]"), best_net)


@checks("rule_tp", "rule_fp")
def count_under_each_rule(answer: AnswerCell) -> None:
    role = answer.quantity.removeprefix("rule_")

    def thresholds(chosen: str) -> Floats:
        own = (answer.own(name)[0] for name in ("Break_Even", chosen))
        return np.array([answer.audit.cutoff, *own, -np.inf, np.inf])

    earlier = Slip(
        "fixed-threshold",
        judged(answer.audit).tally(thresholds("Optimal_Threshold")).right(role),
        "That is the count at Optimal_Threshold, which was chosen for other scores. Use Tuned_Threshold.",
    )
    _expect_counts(answer, role, thresholds("Tuned_Threshold"), [earlier])


@checks("rule_net")
def net_under_each_rule(answer: AnswerCell) -> None:
    _expect_net(answer, judged(answer.audit), "Rule_TP", "Rule_FP")


def _expect_counts(
    answer: AnswerCell, role: str, thresholds: Floats, slips: list[Slip], on_train: bool = False
) -> None:
    def count(rows: Scored) -> Floats:
        tally = rows.tally(thresholds)
        return tally.nearest(role, answer.held) if len(answer.held) == len(thresholds) else tally.right(role)

    expect_from_scores(answer, f"{role.upper()} count", count, slips=slips, on_train=on_train)


def _expect_net(answer: AnswerCell, rows: Scored, tp: str, fp: str) -> None:
    caught, alarms = answer.own(tp), answer.own(fp)
    if len(caught) != len(alarms):
        return answer.expect("net", np.nan)
    return answer.expect_net("net", rows.counts(caught, alarms))
