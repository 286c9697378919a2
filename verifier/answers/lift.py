"""Gain and lift, and the best k under a budget."""

import numpy as np

from core.arrays import Floats
from core.counting import share
from verifier.answers.cell import AnswerCell, Slip, checks
from verifier.answers.scored import Scored, expect_from_scores, judged


@checks("lift_positives")
def positives_in_each_share(answer: AnswerCell) -> None:
    _expect_positives(answer, answer.own("LiftTable[Share]") * len(judged(answer.audit).y))


@checks("lift_gain")
def gain(answer: AnswerCell) -> None:
    reached, mend = answer.own("LiftTable[Positives]"), "Divide by all the positives of these rows."
    precision = share(reached, answer.own("LiftTable[Rows]"))
    y = answer.audit.y
    slips = [
        Slip("precision-recall-swapped", precision, f"That is a share of the rows picked. {mend}"),
        *(
            Slip("rows-missing", reached / positives, f"That divides by the positives of other rows. {mend}")
            for positives in (y.sum(), y[answer.audit.is_train].sum())
        ),
    ]
    answer.expect("gain", reached / (judged(answer.audit).y == 1).sum(), slips=slips)


@checks("lift_lift")
def lift(answer: AnswerCell) -> None:
    gains, shares = answer.own("LiftTable[Gain]"), answer.own("LiftTable[Share]")
    upside_down = Slip("unexplained", share(shares, gains), "It is upside down: divide Gain by Share.")
    answer.expect(
        "lift", share(gains, shares), slips=[upside_down], sure=not answer.audit.is_wrong(answer.step)
    )


@checks("best_k")
def best_k(answer: AnswerCell) -> None:
    places, even = answer.own("Budget_Places"), answer.own("Break_Even")

    def paying(rows: Scored) -> Floats:
        tally = rows.tally(even)
        return tally.right("tp") + tally.right("fp")

    slips = [
        Slip("unexplained", places, "That fills every place. Stop where the scores fall below Break_Even."),
        Slip("unexplained", paying(judged(answer.audit)), "That is more than the budget has places for."),
    ]
    expect_from_scores(answer, "k", lambda rows: np.minimum(places, paying(rows)), slips=slips)


@checks("best_k_positives")
def positives_among_the_best(answer: AnswerCell) -> None:
    _expect_positives(answer, answer.own("Best_K"))


@checks("best_k_net")
def net_of_the_best(answer: AnswerCell) -> None:
    reached = answer.own("Best_K_Positives")[0]
    answer.expect_net("net", judged(answer.audit).counts(reached, answer.own("Best_K")[0] - reached))


def _expect_positives(answer: AnswerCell, places: Floats) -> None:
    """Rows that tie at the edge count in part. Counting all of them, or none, is right too."""
    rows = judged(answer.audit)
    known = (places >= 0) & (places <= len(rows.y))
    if not (rows.is_whole and known.any()):
        return answer.expect("number of positives", np.nan)
    last = np.ceil(np.where(known, places, 1).round(6)).clip(min=1).astype(int)
    edge = np.sort(rows.scores)[-last][:, None]
    part = (places - (rows.scores > edge).sum(axis=1)) / (rows.scores == edge).sum(axis=1)

    def reached(some: Scored, of_ties: Floats | float = part) -> Floats:
        found = (some.scores > edge) @ some.y + of_ties * ((some.scores == edge) @ some.y)
        return np.where(known, found, np.nan)

    alone = Slip(
        "unexplained",
        np.diff(reached(rows), prepend=0),
        "That is this tenth alone. Count everyone from the top of the list down to here.",
    )
    either_way = [reached(rows, 0), reached(rows, 1)]
    return expect_from_scores(answer, "number of positives", reached, either_way, [alone])
