"""The model: are the coefficients the OLS or logit fit of the workbook's own data?"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import expit

from core.arrays import Bools, Floats
from core.ols import fit_ols
from verifier.audit import Audit, Kind, Work
from verifier.linear import implied_coefficients, linear, link
from verifier.reference import Reference
from verifier.refs import Area
from verifier.stages.mismatch import Blame, Causes, Oddity, Verdict, close, explain_cell, key
from verifier.stages.terms import check_terms

EXACT = 1e-6  # how far the scores of a direct fit may be from the reference's
SOLVER = 1e-3  # and those of a fit that Solver searched for


@dataclass
class Fitted:
    """The student's coefficients, read as one kind of model."""

    audit: Audit
    work: Work
    reference: Reference
    cells: list[Area]  # the first score stands for each, if the coefficients are only implied by the scores
    held: Floats  # NaN where a cell holds no number
    kind: Kind
    right: Floats

    @cached_property
    def coef(self) -> Floats:
        return np.nan_to_num(self.held)

    @cached_property
    def design(self) -> Floats:
        return np.column_stack([np.ones(len(self.reference.y)), self.reference.X])

    @cached_property
    def reach(self) -> Floats:
        """How far a change of 1 in each coefficient can move a row."""
        return np.maximum(np.abs(self.design).max(axis=0), 1e-300)

    @cached_property
    def differs(self) -> Bools:
        return np.isnan(self.held) | (np.abs(self.coef - self.right) * self.reach > EXACT / len(self.coef))

    @cached_property
    def pulls(self) -> Floats:
        """Each row's pull on each coefficient. A fit is where the pulls of its rows add up to 0."""
        residual = self.reference.y - self.scores(self.coef)
        return self.design / self.reach * residual[:, None]

    @cached_property
    def is_settled(self) -> Bools:
        """Which coefficients are the best that they can be, given the others."""
        return np.abs(self.pulls.mean(axis=0)) < (1e-4 if self.kind == "logit" else 1e-8)

    @property
    def is_searched(self) -> bool:
        """Whether Solver may have found them."""
        source = self.work.model.coefficients
        return self.kind == "logit" or (
            source is not None and not source.is_ols and "solver_adj" in self.audit.book.names
        )

    def scores(self, coef: Floats) -> Floats:
        return link(self.kind, linear(self.reference.X, coef))

    def gap(self, coef: Floats) -> float:
        return float(np.abs(self.scores(coef) - self.scores(self.right)).max())

    def odd_one_out(self, tolerance: float) -> tuple[int, float] | None:
        """The one coefficient whose mending would mend the fit, and its right value."""
        error = linear(self.reference.X, self.coef - self.right)
        for at, column in enumerate(self.design.T):
            mended = self.coef.copy()
            mended[at] -= column @ error / max(column @ column, 1e-300)
            if self.gap(mended) <= tolerance:
                return at, float(mended[at])
        return None


def check_coefficients(audit: Audit, work: Work, kind_of_step: str = "model") -> None:
    step, source = work.step(kind_of_step), work.model.coefficients
    if source and all(audit.book.value(cell) in (None, "") for cell in source.cells):
        audit.mark(step, "empty")
        source = None
    readings = list(_readings(audit, work, source is not None))
    if not (work.reference and readings):
        audit.mark(step, "not checked")
        return
    if not check_terms(audit, work):
        work.sound = False
    case = _best_fitting(audit, work, work.reference, readings)
    if case is None:
        columns = ", ".join(work.reference.separating)
        audit.remark("no-finite-logit", readings[0][0][0], NO_FINITE_LOGIT.format(columns), step)
        audit.mark(step, "not checked")
        work.kind, work.coef = "logit", readings[0][1]
        return
    work.kind, work.coef = case.kind, case.held
    _judge(case, step)
    work.sound &= not audit.is_wrong(step)


NO_FINITE_LOGIT = (
    "The logit has no finite fit, because some outcomes are predicted perfectly by {}. Its coefficients "
    "depend on when the search stopped, so they were not checked. Merge rare levels, or leave that out."
)


def _readings(audit: Audit, work: Work, in_cells: bool) -> Iterator[tuple[list[Area], Floats]]:
    """The ways to read the coefficients: from their cells, or failing that from the scores."""
    source, scores, terms = work.model.coefficients, work.model.scores, len(work.names)
    if work.reference is None:
        return
    if source and in_cells and len(source.cells) == terms:
        held = np.array([audit.book.numbers(cell)[0] for cell in source.cells])
        for order in [np.arange(terms)] if source.in_order else _orders(held, work.reference):
            yield [source.cells[at] for at in order], held[order]
    elif scores and (implied := implied_coefficients(work.X, audit.book.numbers(scores.area))) is not None:
        yield [scores.area.at(0)] * terms, implied


def _orders(held: Floats, reference: Reference) -> Iterator[list[int]]:
    """Where unlabelled coefficients may stand: as written, as LINEST gives them, or anyhow if right."""
    places = list(range(len(held)))
    yield from (places, places[::-1], [places[-1], *places[:-1]])
    for fit in (reference.ols, reference.logit):
        if fit is not None:
            order = held.argsort()[fit.coef.argsort().argsort()]
            if np.allclose(held[order], fit.coef, rtol=0.05, atol=0):
                yield order.tolist()


def _best_fitting(
    audit: Audit, work: Work, reference: Reference, readings: list[tuple[list[Area], Floats]]
) -> Fitted | None:
    """The reading and the kind of model that come nearest; None for a logit that has no finite fit."""
    as_ols = [
        Fitted(audit, work, reference, cells, held, "ols", reference.ols.coef) for cells, held in readings
    ]
    nearest = min(as_ols, key=_distance)
    source = work.model.coefficients
    if nearest.gap(nearest.coef) <= SOLVER or (source and source.is_ols):
        return nearest
    squeezed = any(_scores_are_squeezed(audit, work, held) for _, held in readings)
    if reference.logit is None:
        return None if squeezed and reference.separating else nearest
    as_logit = [  # a logit may be written the other way round, as 1 / (1 + EXP(x)) with every sign reversed
        Fitted(audit, work, reference, cells, sign * held, "logit", reference.logit.coef)
        for cells, held in readings
        for sign in (1, -1)
    ]
    return min(as_logit if squeezed else [nearest, *as_logit], key=_distance)


def _distance(case: Fitted) -> float:
    """Each coefficient counts for at most 1, so that one wild value does not decide."""
    size = np.abs(case.coef) + np.abs(case.right) + 1e-300
    return float((np.abs(case.coef - case.right) / size).sum())


def _scores_are_squeezed(audit: Audit, work: Work, held: Floats) -> bool:
    if work.model.scores is None:
        return False
    scores, squeezed = audit.book.numbers(work.model.scores.area), expit(linear(work.X, np.nan_to_num(held)))
    return bool((close(scores, squeezed, EXACT) | close(scores, 1 - squeezed, EXACT)).mean() > 0.5)


def _judge(case: Fitted, step: str) -> None:
    audit, book = case.audit, case.audit.book
    blank = np.array([book.value(cell) in (None, "") for cell in case.cells])
    gap = case.gap(case.coef)
    odd = case.odd_one_out(EXACT) if gap > EXACT else None
    if gap <= (SOLVER if case.is_searched and not odd else EXACT) and not np.isnan(case.held[~blank]).any():
        case.work.coef = case.coef
        audit.mark(step, "done")
        _remark_on_dependence(case, step)
        return
    if not case.differs[~blank].any():
        audit.mark(step, "empty")
        return
    odd = odd or (case.odd_one_out(SOLVER) if case.is_searched else None)
    at, right = odd or (first := int((case.differs & ~blank).argmax()), float(case.right[first]))
    cell, what = case.cells[at], f"coefficient of {case.work.names[at]}"
    if MISTAKES.report(case, audit, cell, step, key(what, right)):
        return
    if not audit.data_is_sound or audit.is_wrong(step):
        audit.mark(step, "not checked")
    elif odd or not LIKELY_MISTAKES.report(case, audit, cell, step, key(what, right)):
        typed_over = not book.formula(cell) and any(book.formula(other) for other in case.cells)
        others = 0 if odd else int(case.differs.sum()) - 1
        explain_cell(Oddity(audit, cell, what, "the rows of your data", right, typed_over, others), step)


def _remark_on_dependence(case: Fitted, step: str) -> None:
    if names := _dependent_dummies(case):
        message = (
            f"The other columns already determine {', '.join(names)}, so the fit could not use every column. "
            "The scores are unharmed. Leave out one dummy of each category."
        )
        case.audit.remark("dummy-trap", case.cells[case.work.names.index(names[0])], message, step)


def _dependent_dummies(case: Fitted) -> list[str]:
    columns = zip(case.reference.names, case.reference.X.T, strict=True)
    return [name for name, column in columns if name in case.reference.dependent and np.ptp(column)]


MISTAKES = Causes[Fitted]()  # each reproduces the student's numbers
LIKELY_MISTAKES = Causes[Fitted]()  # these only fit the signs, so they yield to anything surer


@MISTAKES.add("outcome-as-predictor")
def perfect_fit(case: Fitted) -> Verdict:
    sizes = np.sort(np.abs(case.coef))
    if close(sizes[-1], (0, 1)).any() and close(sizes[:-1], 0).all() and sizes.any():
        return Blame(
            case.cells[int(np.abs(case.coef).argmax())],
            "The fit needs none of the real predictors, which means that the outcome is among them. "
            "Take its column out of the X range and fit again.",
        )
    return None


@MISTAKES.add("coefficient-order")
def out_of_order(case: Fitted) -> Verdict:
    if case.differs.sum() > 1 and _same_numbers(case.coef, case.right):
        return (
            "These are the right coefficients, but against the wrong terms. LINEST gives them last to first, "
            "with the intercept at the end: put each beside its own predictor."
        )
    return None


@MISTAKES.add("solver-not-converged")
def held_at_zero(case: Fitted) -> Verdict:
    pinned = (case.coef == 0) & (case.right < 0)
    if case.is_searched and pinned.any() and (case.coef >= 0).all() and not np.isnan(case.held).any():
        return Blame(
            case.cells[int(pinned.argmax())],
            "It should be negative, but Solver was not allowed below 0. "
            'Untick "Make Unconstrained Variables Non-Negative" and solve again.',
        )
    return None


@MISTAKES.add("no-intercept")
def through_the_origin(case: Fitted) -> Verdict:
    X, y = case.reference.X, case.reference.y
    if (close(case.coef[0], 0) and case.is_settled[1:].all()) or _same_numbers(
        case.coef, np.linalg.lstsq(X, y)[0]
    ):
        return Blame(
            case.cells[0],
            'The model was fitted with no intercept. Untick "Constant is Zero" in the ToolPak, '
            "or give LINEST TRUE as its third argument, and fit again.",
        )
    return None


@MISTAKES.add("predictor-missing")
def fitted_without_some(case: Fitted) -> Verdict:
    if left_out := _left_out(case):
        names = ", ".join(case.work.names[at] for at in left_out)
        return Blame(
            case.cells[left_out[0]],
            f"These coefficients come from a fit without {names}. Widen the X range to every predictor, "
            "and fit again.",
        )
    return None


def _left_out(case: Fitted) -> list[int]:
    """Terms whose absence explains the numbers, even if the others then moved to the wrong cells."""
    unused = np.abs(case.coef) * case.reach < 1e-12
    if not unused.any() or unused[1:].all():
        return []
    if not unused[0] and case.is_settled[~unused].all():
        return [int(at) for at in np.flatnonzero(unused & ~case.is_settled)]
    X, gone = case.reference.X, int(unused.sum())
    for start in range(X.shape[1] - gone + 1):
        rest = np.delete(X, slice(start, start + gone), axis=1)
        if _same_numbers(case.coef, fit_ols(rest, case.reference.y).coef):
            return list(range(start + 1, start + gone + 1))
    return []


@MISTAKES.add("rows-missing")
def fitted_to_some_rows(case: Fitted) -> Verdict:
    rows, source = len(case.pulls), case.work.model.coefficients
    mend = f"but the data has {rows:,}. Clear any filter, make the ranges cover every row, and fit again."
    if source and source.observations and (used := case.audit.book.numbers(source.observations)[0]) < rows:
        return Blame(source.observations, f"The regression used {used:,.0f} rows, {mend}")
    for end, pulls in (("first", case.pulls), ("last", case.pulls[::-1])):
        balanced = np.flatnonzero(np.abs(pulls.cumsum(axis=0)).max(axis=1)[:-1] < 1e-6)
        if balanced.size and balanced[-1] > len(case.coef):
            return f"These coefficients fit only the {end} {balanced[-1] + 1:,} rows, {mend}"
    return None


@MISTAKES.add("rounded-coefficients")
def rounded(case: Fitted) -> Verdict:
    if is_rounded(case.held, case.right, case.differs):
        return "The coefficient is rounded, and every score is off as a result. Use all its digits."
    return None


@MISTAKES.add("class-reversed")
def fitted_to_the_other_class(case: Fitted) -> Verdict:
    if case.cells[0] != case.cells[-1] and case.gap(_other_class(case.coef)) <= EXACT:
        return "The model was fitted to 1 minus the outcome. Fit it to the outcome column as it was given."
    return None


@MISTAKES.add("sign-reversed")
def signs_reversed(case: Fitted) -> Verdict:
    if min(case.gap(-case.coef), case.gap(_other_class(case.coef))) <= EXACT:
        return "The signs are reversed, so the likeliest cases get the lowest scores. Take out the minus."
    return None


@MISTAKES.add("wrong-model")
def fitted_to_test_rows_too(case: Fitted) -> Verdict:
    audit, X = case.audit, case.work.X
    if (
        audit.is_test is not None
        and np.isfinite(X).all()
        and case.gap(case.coef - fit_ols(X, audit.y).coef + case.right) <= EXACT
    ):
        return (
            "The model was fitted to the test rows too, so they no longer test it. Fit it to the train rows."
        )
    return None


@MISTAKES.add("wrong-model")
def another_models_coefficients(case: Fitted) -> Verdict:
    for other in case.audit.works:
        if other is not case.work and other.reference and _same_numbers(case.coef, other.reference.ols.coef):
            return "These are the other model's coefficients. Fit this model to its own predictors."
    return None


@LIKELY_MISTAKES.add("dummy-trap")
def upset_by_dependence(case: Fitted) -> Verdict:
    if names := _dependent_dummies(case):
        return (
            f"The other columns already determine {', '.join(names)}, and that has upset the fit. "
            "Leave out one dummy of each category, and fit again."
        )
    return None


@LIKELY_MISTAKES.add("solver-not-converged")
def stopped_early(case: Fitted) -> Verdict:
    if case.is_searched and not np.isnan(case.held).any():
        return (
            "These coefficients are not yet the best fit: Solver stopped early. Run it again from here, "
            "with automatic scaling on and a smaller convergence setting, until they stop changing."
        )
    return None


def is_rounded(held: Floats, right: Floats, differs: Bools) -> bool:
    """Whether each value that differs is the right one cut to some number of decimals."""
    roundings = np.array([right.round(places) for places in range(13)])
    return bool(held[differs].any() and close(roundings, held, 1e-11).any(axis=0)[differs].all())


def _same_numbers(ours: Floats, theirs: Floats) -> bool:
    """In any order, zeros aside."""
    ours, theirs = (np.sort(values[np.abs(values) > 1e-14]) for values in (ours, theirs))
    return len(ours) == len(theirs) and np.allclose(ours, theirs, rtol=1e-6, atol=0)


def _other_class(coef: Floats) -> Floats:
    return np.append(1 - coef[0], -coef[1:])
