"""Slips in the data, the regression and the scores."""

from tests.corpus.customers import LEVELS, OUTCOME
from tests.corpus.places import short
from tests.corpus.slips.registry import slip
from tests.corpus.work import COUNTS

PASTED = ["toolpak", "solver", "addin"]


def _any_term(work):
    return work.student.dice("term").choice(work.model.terms)


@slip("rows-missing")
def regression_range_stops_early(work):
    work.model.rows = short(len(work.data))


@slip("rows-missing", needs_lab=True)
def last_rows_not_copied(work):
    work.data = work.data[: short(len(work.data))].copy()


@slip("rows-missing", needs_lab=True)
def filtered_rows_copied(work):
    work.data = work.data[work.data.num_recent_payments > 2].copy()


@slip("data-changed", needs_lab=True)
def predictor_sorted_alone(work):
    work.data["outstanding_balance"] = sorted(work.data.outstanding_balance)


@slip("data-changed", needs_lab=True, logit=False)
def outcome_sorted_alone(work):
    work.data[OUTCOME] = sorted(work.data[OUTCOME], reverse=True)


@slip("data-changed", needs_lab=True)
def cell_typed_over(work):
    work.data.loc[work.student.dice("row").choice(work.data.index), "credit_limit"] = 55


def _text_among_numbers(work, text):
    """The score formula then wraps its inputs in N(), which quiets #VALUE! by taking text for 0."""
    rows = work.student.dice("rows").sample(range(len(work.data)), 5)
    work.texts = {("credit_limit", row): text(work.data.credit_limit.iloc[row]) for row in rows}
    work.rescore()
    return work.data.index[rows]


@slip("text-numbers", method=PASTED)
def question_marks_count_as_zero(work):
    work.data.loc[_text_among_numbers(work, lambda value: "?"), "credit_limit"] = 0


@slip("text-numbers", method=PASTED)
def numbers_stored_as_text(work):
    _text_among_numbers(work, str)


def _leave_out(work, column):
    work.model.terms.remove(column)
    work.put_before(column, work.model.terms[0])
    for other in work.models[1:]:
        other.terms.sort(key=work.data.columns.get_loc)
    work.rescore()


@slip("predictor-missing", needs_lab=True)
def balance_left_out(work):
    _leave_out(work, "outstanding_balance")


@slip("predictor-missing", needs_lab=True)
def credit_limit_left_out(work):
    _leave_out(work, "credit_limit")


@slip("outcome-as-predictor", logit=False)
def outcome_inside_the_x_range(work):
    work.put_before(OUTCOME, work.model.terms[0])
    work.model.terms.insert(0, OUTCOME)
    work.rescore()


def _every_level(work, column):
    work.models[1].terms.append(work.add_dummy(column, list(LEVELS[column])[work.student.base_level]))
    work.rescore()


@slip("dummy-trap", method="toolpak", second_model=True, layout="handout")
def both_genders(work):
    _every_level(work, "gender")


@slip("dummy-trap", method="toolpak", second_model=True, layout="handout")
def every_marital_status(work):
    _every_level(work, "marital_status")


@slip("dummy-trap", method="toolpak", second_model=True, base_level=0)
def single_taken_as_not_married(work):
    work.data["marital_status_single"] = 1 - work.data.marital_status_married
    work.formulas["marital_status_single"] = "1-{marital_status_married}"


@slip("no-intercept", logit=False)
def constant_is_zero(work):
    work.model.constant = False


@slip("no-intercept")
def intercept_not_added(work):
    work.edit(["eta"], "{b_intercept}+", "")


@slip("solver-not-converged", method="solver")
def solver_kept_non_negative(work):
    work.model.solver = "non-negative"


@slip("solver-not-converged", method="solver")
def solver_stopped_early(work):
    work.model.solver = "stopped"


@slip("coefficient-order")
def coefficients_last_to_first(work):
    work.formulas["eta"] = work.linear(work.model, work.model.terms[::-1])


@slip("coefficient-order")
def handout_formula_on_other_columns(work):
    """The handout's formula has credit_limit last, though its task lists it first."""
    work.formulas["eta"] = work.linear(work.model, work.model.terms[1:] + work.model.terms[:1])


@slip("coefficient-order")
def two_coefficients_swapped(work):
    first, second, *rest = work.model.terms
    work.formulas["eta"] = work.linear(work.model, [second, first, *rest])


@slip("unanchored-reference")
def one_coefficient_not_anchored(work):
    key = f"b_{_any_term(work)}"
    work.edit(["eta"], f"{{{key}}}", f"{{{key}:loose}}")


@slip("unanchored-reference")
def no_coefficient_anchored(work):
    for term in ["intercept", *work.model.terms]:
        work.edit(["eta"], f"{{b_{term}}}", f"{{b_{term}:loose}}")


@slip("unanchored-reference")
def predictor_anchored(work):
    term = _any_term(work)
    work.edit(["eta"], f"{{{term}}}", f"{{{term}:stuck}}")


@slip("unanchored-reference")
def cutoff_not_anchored(work):
    work.edit(["hat"], "{cutoff}", "{cutoff:loose}")


@slip("unanchored-reference", spoils=["counts", "auc"])
def counted_ranges_not_anchored(work):
    work.edit(COUNTS, ":all}", ":loose}")


@slip("unanchored-reference", spoils=["money"])
def cost_not_anchored(work):
    work.edit(["net"], "{fp_cost}", "{fp_cost:loose}")


@slip("rounded-coefficients")
def coefficients_typed_into_the_formula(work):
    """A logit with three decimals or more can be as near as Solver gets, and so right."""
    decimals = 2 if work.student.logit else work.student.dice("decimals").choice([2, 3, 4])
    for term in ["intercept", *work.model.terms]:
        work.edit(["eta"], f"{{b_{term}}}", f"{{b_{term}:{decimals}}}")


@slip("rounded-coefficients", method=["toolpak", "addin"])
def coefficients_copied_as_shown(work):
    work.model.decimals = 2 if work.student.logit else 3


@slip("wrong-model", second_model=True)
def first_score_formula_reused(work):
    work.formulas["score2"] = work.formulas["score"]


@slip("wrong-model", second_model=True)
def second_decision_from_first_score(work):
    work.edit(["hat2"], "{score2}", "{score}")


@slip("wrong-model", second_model=True, second_table=True)
def second_table_counts_first_score(work):
    work.edit([f"{key}2" for key in COUNTS], "{score2:", "{score:")


@slip("sigmoid-of-ols", logit=False)
def ols_score_through_the_sigmoid(work):
    ways = ["1/(1+EXP(-({eta})))", "EXP({eta})/(1+EXP({eta}))"]
    work.formulas["score"] = work.student.dice("sigmoid").choice(ways)


@slip("log-odds-as-probability", logit=True)
def sigmoid_forgotten(work):
    work.formulas["score"] = "{eta}"


@slip("sign-reversed", logit=True)
def sigmoid_without_its_minus(work):
    work.formulas["score"] = "1/(1+EXP({eta}))"
