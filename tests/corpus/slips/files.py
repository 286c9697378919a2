"""Slips in how the workbook was calculated and saved."""

from tests.corpus.slips.registry import STAGES, slip
from tests.corpus.work import COUNTS


@slip("not-calculated", spoils=STAGES)
def add_in_scores_never_calculated(work):
    """No results are stored, and no engine knows the function that would give them."""
    terms = work.model.terms
    work.formulas["score"] = f"_xll.RiskScore({{{terms[0]}..{terms[-1]}}})"
    work.calculated = False


@slip("pasted-values", needs_lab=True)
def scores_pasted_as_values(work):
    work.pasted = ("score",)


@slip("pasted-values", needs_lab=True)
def counts_pasted_as_values(work):
    work.pasted = COUNTS


@slip("pasted-values", needs_lab=True)
def auc_typed_in(work):
    work.pasted = ("auc",)


@slip("stale-values", costs="typed", spoils=["money"])
def cost_changed_with_calculation_off(work):
    work.retyped["fn_cost"] = work.formulas["fn_cost"]
    work.formulas["fn_cost"] *= 2


@slip("stale-values", spoils=["counts"])
def cutoff_changed_with_calculation_off(work):
    work.formulas["cutoff"], work.retyped["cutoff"] = 0.3, 0.5


@slip("error-cells", spoils=STAGES)
def coefficient_cell_deleted(work):
    work.edit(["eta"], "{b_intercept}", "#REF!")


@slip("error-cells", spoils=["money"])
def cost_cell_deleted(work):
    work.edit(["net"], "{fp_cost}", "#REF!")


@slip("error-cells", spoils=["auc"])
def function_name_mistyped(work):
    work.edit(["area"], "AVERAGE(", "AVG(")
