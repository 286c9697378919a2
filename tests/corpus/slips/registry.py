"""The catalogue's codes by stage, and the list of ways to seed them."""

from collections.abc import Callable
from dataclasses import dataclass

# In the order in which a student meets them.
STAGES = {
    "data": "rows-missing data-changed text-numbers",
    "model": "predictor-missing outcome-as-predictor dummy-trap no-intercept solver-not-converged",
    "scores": "coefficient-order unanchored-reference rounded-coefficients wrong-model sigmoid-of-ols "
    "log-odds-as-probability sign-reversed",
    "counts": "fp-fn-swapped class-reversed counts-dont-sum fixed-threshold threshold-scale",
    "metrics": "precision-recall-swapped fpr-formula f1-mean missing-brackets",
    "auc": "auc-sign auc-flipped auc-rectangles auc-from-classes auc-open-curve",
    "money": "cost-sign cost-swapped cost-units optimum-min optimum-value optimum-off-by-one",
    "charts": "line-chart-roc chart-missing",
    "file": "not-calculated pasted-values stale-values error-cells",
}
STAGE_OF = {code: stage for stage, codes in STAGES.items() for code in codes.split()}

# These leave the scores and the marks unharmed, so naming them in a remark is right.
REMARKS = {"dummy-trap", "auc-open-curve"}
# These are slips although every number stays as it was.
NUMBERLESS = {"line-chart-roc", "chart-missing", "pasted-values", "not-calculated"}


@dataclass(frozen=True)
class Slip:
    code: str
    make: Callable
    by: dict  # the habits of a student who could make it
    needs_lab: bool  # only what was handed out shows that this is a slip
    spoils: tuple  # other stages whose cells it overwrites or wipes out, and so is not paired with

    @property
    def name(self):
        return self.make.__name__

    @property
    def stage(self):
        return STAGE_OF[self.code]

    def fits(self, layout):
        return layout in self.by.get("layout", [layout])

    def suits(self, student):
        return all(getattr(student, habit) in ways for habit, ways in self.by.items())


SLIPS = {}


def slip(code, needs_lab=False, spoils=(), **by):
    """Register a function that edits a `Work`. Other keywords give a habit's value, or a list of them."""
    by = {habit: ways if isinstance(ways, list) else [ways] for habit, ways in by.items()}

    def register(make):
        SLIPS[make.__name__] = Slip(code, make, by, needs_lab, tuple(spoils))
        return make

    return register
