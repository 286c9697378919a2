"""TP, FP, TN and FN, at the cutoff or at every threshold, judged on the student's own scores."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from core.arrays import Bools, Floats
from core.counting import Counts, Ranking
from verifier.audit import Audit, Work
from verifier.parts import COUNTS, Sweep
from verifier.precedents import reads
from verifier.stages.figures import Figures
from verifier.stages.mismatch import (
    Blame,
    Causes,
    Mismatch,
    Verdict,
    accept,
    explain,
    holds,
    judge,
    slipped_reference,
)
from verifier.stages.scores import EITHER_WAY, is_percent

SAME_CLASS = {"tp": "fn", "fn": "tp", "fp": "tn", "tn": "fp"}
SAME_FLAG = {"tp": "fp", "fp": "tp", "tn": "fn", "fn": "tn"}
OPPOSITE = {"tp": "tn", "tn": "tp", "fp": "fn", "fn": "fp"}


@dataclass
class Tally:
    """The counts that some outcomes, scores and thresholds allow."""

    y: Floats
    scores: Floats
    thresholds: Floats

    @cached_property
    def _known(self) -> Bools:
        return ~np.isnan(self.y + self.scores)

    @cached_property
    def unknown(self) -> int:
        """Rows with no score or outcome, which a formula may count anywhere or nowhere."""
        return int((~self._known).sum())

    @cached_property
    def _sides(self) -> list[Counts]:
        ranking = Ranking.of(self.y[self._known], self.scores[self._known])
        return [ranking.counts(self.thresholds + side) for side in (-EITHER_WAY, EITHER_WAY)]

    def right(self, role: str) -> Floats:
        return np.where(np.isnan(self.thresholds), np.nan, getattr(self._sides[0], role))

    def nearest(self, role: str, held: Floats) -> Floats:
        """The student's count where it is allowed, `>` being as right as `>=`, and else the right one."""
        sides = [getattr(side, role) for side in self._sides]
        allowed = (held >= np.minimum(*sides)) & (held <= np.maximum(*sides) + self.unknown) & (held % 1 == 0)
        return np.where(allowed, held, self.right(role))


@dataclass
class Counted:
    """The student's four counts, and the tally that they should be."""

    audit: Audit
    work: Work
    sweep: Sweep
    tally: Tally
    step: str

    @cached_property
    def columns(self) -> dict[str, Mismatch]:
        areas = {role: self.sweep.columns[role] for role in COUNTS if role in self.sweep.columns}
        nearest = {
            role: self.tally.nearest(role, self.audit.book.numbers(area)) for role, area in areas.items()
        }
        return {
            role: Mismatch(self.audit, areas[role], f"{role.upper()} count", self.step, nearest[role])
            for role in areas
        }

    @cached_property
    def wrong(self) -> dict[str, Mismatch]:
        return {role: column for role, column in self.columns.items() if column.wrong.any()}

    @property
    def is_shaken(self) -> bool:
        """An earlier slip left errors or gaps in what is counted, so nearly anything may follow."""
        return bool(self.tally.unknown and self.audit.result.findings)

    @property
    def root(self) -> Mismatch:
        """The wrong column that is not just worked from another."""
        book, columns = self.audit.book, list(self.wrong.values())

        def follows(column: Mismatch) -> bool:
            return any(reads(book, column.cell, other.area) for other in columns if other is not column)

        return min(columns, key=lambda column: (not column.typed[column.first], follows(column)))

    def are(self, tally: Tally, roles: dict[str, str] | None = None) -> bool:
        """Whether each wrong column counts its role in `tally`, or is worked from one that does."""
        fitting = {role for role in self.wrong if self._fits(role, tally, (roles or {}).get(role, role))}
        return bool(fitting) and all(role in fitting or self._is_remainder(role) for role in self.wrong)

    def _fits(self, role: str, tally: Tally, other_role: str) -> bool:
        column = self.wrong[role]
        return bool((tally.nearest(other_role, column.held) == column.held)[column.judged].all())

    def _is_remainder(self, role: str) -> bool:
        """It is a total less other counts, so it is wrong by as much as they are, the other way."""
        column, book = self.wrong[role], self.audit.book
        if book.full and not any(reads(book, column.cell, other.area) for other in self.wrong.values()):
            return False
        errors = {name: column.held - column.right for name, column in self.wrong.items()}
        partners = ([SAME_CLASS[role]], [other for other in COUNTS if other != role])
        return any(
            not np.nan_to_num(errors[role] + sum(errors.get(name, 0) for name in names)).any()
            for names in partners
        )


def check_counts(audit: Audit, work: Work, sweep: Sweep) -> Figures:
    step = work.step("counts" if sweep.body else "confusion")
    cases = [Counted(audit, work, sweep, tally, step) for tally in _tallies(audit, work, sweep)]
    case = next((case for case in cases if not case.wrong), cases[0])
    if case.wrong:
        root = case.root
        if not MISTAKES.report(case, audit, root.cell, step, root.key):
            explain(replace(root, sure=not case.is_shaken, basis="your scores, outcomes and threshold"))
    elif not (_loses_ties(case) or _is_in_percent(case)):
        for column in case.columns.values():
            (judge if column.blank.all() else accept)(column)
    figures = Figures(audit, work, sweep, case.tally.thresholds)
    for role in COUNTS:
        figures.take(role, case.tally.right(role))
    if case.is_shaken:
        figures.unfinished.update(COUNTS)
    return figures


def _tallies(audit: Audit, work: Work, sweep: Sweep) -> list[Tally]:
    """Each right way to count. A mistake is measured from the first."""
    rows = audit.is_train
    thresholds = audit.book.numbers(sweep.thresholds) if sweep.thresholds else np.array([work.cutoff])
    if work.scores is None or np.isnan(work.scores).mean() > 0.5:
        return [Tally(audit.y[:0], audit.y[:0], thresholds * np.nan)]
    tally = Tally(audit.y[rows], work.scores[rows], thresholds)
    if sweep.body:
        return [tally, replace(tally, thresholds=thresholds / 100)] if _are_percent(tally) else [tally]
    if work.classes is None:
        return [tally]
    return [replace(tally, scores=work.classes[rows], thresholds=np.array([0.5])), tally]


def _are_percent(tally: Tally) -> bool:
    return is_percent(float(np.nan_to_num(tally.thresholds).max()))


def _is_in_percent(case: Counted) -> bool:
    """Reports counts that are true to thresholds which no score could reach."""
    area, tally = case.sweep.thresholds, case.tally
    if not (area and _are_percent(tally) and np.nanmax(tally.scores) < np.nanmax(tally.thresholds) / 10):
        return False
    cell = area.nth(int((tally.thresholds > 1).argmax()))
    message = (
        "The thresholds are percentages, but scores run from about 0 to 1. Divide the thresholds by 100."
    )
    case.audit.report("threshold-scale", cell, f"{holds(case.audit, cell)} {message}", case.step)
    return True


def _loses_ties(case: Counted) -> bool:
    """Reports counts that are each right by `>` or `>=`, but disagree about the rows on the threshold."""
    for role in ("tp", "fp"):
        pair = [case.columns.get(name) for name in (role, SAME_CLASS[role])]
        if pair[0] is None or pair[1] is None or case.tally.unknown:
            continue
        lost = np.nan_to_num(
            case.tally.right(role) + case.tally.right(SAME_CLASS[role]) - pair[0].held - pair[1].held
        )
        if lost.any():
            row = int(np.flatnonzero(lost)[0])
            is_odd = pair[1].typed[row] or (
                not pair[0].typed[row] and pair[0].held[row] == case.tally.right(role)[row]
            )
            cell = (pair[1] if is_odd else pair[0]).area.nth(row)
            message = (
                f"The counts do not add up to the number of rows: scores equal to the threshold are "
                f"{'left out' if lost[row] > 0 else 'counted twice'}. Pair >= with <, or > with <=."
            )
            case.audit.report("counts-dont-sum", cell, f"{holds(case.audit, cell)} {message}", case.step)
            return True
    return False


MISTAKES = Causes[Counted]()


@MISTAKES.add("fp-fn-swapped")
def errors_swapped(case: Counted) -> Verdict:
    if case.are(case.tally, {"fp": "fn", "fn": "fp"}):
        return (
            "FP and FN have changed places. A false positive is flagged but has outcome 0; "
            "a false negative is not flagged but has outcome 1."
        )
    return None


@MISTAKES.add("class-reversed")
def other_class_as_positive(case: Counted) -> Verdict:
    if case.are(case.tally, OPPOSITE) or case.are(case.tally, SAME_FLAG):
        return "The counts take outcome 0 as the positive class. Positive means outcome 1: TP counts flagged 1s, and FP flagged 0s."
    return None


@MISTAKES.add("class-reversed")
def low_scores_flagged(case: Counted) -> Verdict:
    if case.are(case.tally, SAME_CLASS):
        return "The comparison is the wrong way round. TP and FP count scores at or above the threshold; TN and FN, those below."
    return None


@MISTAKES.add("wrong-model")
def counts_another_models_scores(case: Counted) -> Verdict:
    others = [work.scores for work in case.audit.works if work is not case.work and work.scores is not None]
    thresholds = case.tally.thresholds if case.sweep.body else np.array([case.work.cutoff])
    if any(case.are(Tally(case.tally.y, scores[case.audit.is_train], thresholds)) for scores in others):
        return "This counts the other model's scores. Point the formula at this model's own column."
    return None


@MISTAKES.add("fixed-threshold")
def same_in_every_row(case: Counted) -> Verdict:
    root, thresholds = case.root, case.sweep.thresholds
    is_flat = root.wrong.sum() > 1 and np.ptp(root.held[root.judged]) == 0
    if thresholds and is_flat and not reads(case.audit.book, root.area.at(1), thresholds.at(1)):
        return (
            "Every row has this same count, so all of them use one threshold. "
            "Compare with the threshold in the row itself."
        )
    return None


@MISTAKES.add("threshold-scale")
def compared_on_two_scales(case: Counted) -> Verdict:
    if case.sweep.body and any(
        case.are(replace(case.tally, thresholds=case.tally.thresholds * by)) for by in (100, 0.01)
    ):
        return "The scores and the thresholds are compared on different scales, like 0.5 and 50. Keep both from 0 to 1."
    return None


@MISTAKES.add("auc-from-classes")
def counts_the_flags(case: Counted) -> Verdict:
    classes = case.work.classes
    if (
        case.sweep.body
        and classes is not None
        and case.are(replace(case.tally, scores=classes[case.audit.is_train]))
    ):
        return (
            "This compares the 0/1 flags with each threshold, so the ROC curve has only one corner. "
            "Compare the scores instead."
        )
    return None


@MISTAKES.add("unanchored-reference")
def ranges_slide(case: Counted) -> Verdict:
    return slipped_reference(case.root)


@MISTAKES.add("wrong-model")
def counts_test_rows_too(case: Counted) -> Verdict:
    audit, scores = case.audit, case.work.scores
    if audit.is_test is not None and scores is not None:
        thresholds = case.tally.thresholds if case.sweep.body else np.array([case.work.cutoff])
        if case.are(Tally(audit.y, scores, thresholds)):
            return "This counts the test rows too, and they must stay unseen until the end. Count the train rows only."
    return None


@MISTAKES.add("counts-dont-sum")
def range_stops_early(case: Counted) -> Verdict:
    tally, root = case.tally, case.root
    role = next(role for role, column in case.wrong.items() if column is root)
    if root.typed[root.first] or not (root.held <= root.right)[root.judged].all() or root.wrong.sum() < 2:
        return None
    row = int(np.nanargmax(root.held))  # where the most rows are counted, the end of the range shows best
    flagged = tally.scores >= tally.thresholds[row]
    members = np.flatnonzero((tally.y == (role in ("tp", "fn"))) & (flagged == (role in ("tp", "fp"))))
    counted = int(root.held[row])
    if 0 < counted < len(members):
        for rows in (slice(members[counted - 1] + 1), slice(members[-counted], None)):
            if case._fits(role, Tally(tally.y[rows], tally.scores[rows], tally.thresholds), role):
                return "The count misses rows at one end of the data. Make its ranges run from the first row to the last."
    return None


@MISTAKES.add("counts-dont-sum")
def total_is_off(case: Counted) -> Verdict:
    root, total = case.root, sum(column.held for column in case.columns.values())
    if len(case.columns) < 4 or root.typed[root.first] or case.is_shaken:
        return None
    held = np.asarray(total)[root.first]
    is_off = np.isfinite(held) and held != len(case.tally.y)
    if is_off and not case.audit.stale(root.cell, root.right[root.first]):
        message = (
            f"The four counts add up to {held:,.0f}, but there are {len(case.tally.y):,} rows. "
            "Check this formula's ranges and conditions, so that each row is counted exactly once."
        )
        return Blame(root.cell, message)
    return None
