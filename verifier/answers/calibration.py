"""The bins of the calibration curve, and the Brier score."""

import numpy as np

from core.arrays import Floats
from core.counting import share
from verifier.answers.cell import AnswerCell, Slip, checks
from verifier.answers.scored import Scored, expect_from_scores, judged

WHAT = {"rows": "number of rows", "mean_score": "mean score", "actual_rate": "actual rate"}
MISTAKEN_FOR = {"mean_score": "actual_rate", "actual_rate": "mean_score"}


@checks(*(f"calibration_{figure}" for figure in WHAT))
def figure_of_each_bin(answer: AnswerCell) -> None:
    figure, rows = answer.quantity.removeprefix("calibration_"), judged(answer.audit)
    above, up_to = (answer.own(f"CalibrationTable[{edge}]")[:, None] for edge in ("Above", "Up to"))

    def binned(some: Scored, closed_on_the_left: bool = False) -> dict[str, Floats]:
        score = np.nextafter(some.scores, np.inf) if closed_on_the_left else some.scores
        inside = (score > above) & (score <= up_to)
        size = np.where(np.isnan(above + up_to)[:, 0], np.nan, inside.sum(axis=1))
        means = {"mean_score": share(inside @ some.scores, size), "actual_rate": share(inside @ some.y, size)}
        return {"rows": size, **means}

    slips = []
    if other := MISTAKEN_FOR.get(figure):
        message = f"That is the {WHAT[other]}. Average the other column."
        slips.append(Slip("unexplained", binned(rows)[other], message))
    also = [binned(rows, closed_on_the_left=True)[figure]]
    expect_from_scores(answer, WHAT[figure], lambda some: binned(some)[figure], also, slips)


@checks("brier")
def brier_score(answer: AnswerCell) -> None:
    rows = judged(answer.audit)
    gaps = rows.scores - rows.y
    total, size = float(gaps @ gaps), max(len(gaps), 1)
    slips = [
        Slip("unexplained", total, "That is the sum of the squared gaps. Divide it by the number of rows."),
        Slip("unexplained", np.sqrt(total / size), "That is its square root. Give the mean square itself."),
        Slip("unexplained", np.abs(gaps).sum() / size, "That is the mean gap. Square each gap first."),
        *(
            Slip("rows-missing", total / others, "It is divided by other rows than those that were summed.")
            for others in (len(answer.audit.y), answer.audit.is_train.sum())
        ),
    ]
    expect_from_scores(answer, "Brier score", lambda some: np.mean((some.scores - some.y) ** 2), slips=slips)
