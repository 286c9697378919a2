"""Slips in the threshold table and in what is read from it."""

from tests.corpus.slips.registry import slip
from tests.corpus.work import COSTS, COUNTS

NUMBER_GRIDS = ["hundredths", "twentieths", "fine", "inner", "wide"]


@slip("fp-fn-swapped")
def false_counts_swapped(work):
    work.swap("fp", "fn")


@slip("fp-fn-swapped")
def matrix_filled_in_crosswise(work):
    work.swap("at_fp", "at_fn")


@slip("class-reversed")
def paying_taken_as_positive(work):
    work.swap("tp", "tn")
    work.swap("fp", "fn")


@slip("class-reversed")
def outcome_flipped(work):
    work.swap("tp", "fp")
    work.swap("tn", "fn")


@slip("class-reversed")
def low_scores_flagged(work):
    work.swap("tp", "fn")
    work.swap("fp", "tn")


@slip("counts-dont-sum", grid="scores", counting=["array", "sumproduct"])
def ties_counted_on_neither_side(work):
    work.formulas.update(tp=work.count(">", 1), fp=work.count(">", 0))
    work.formulas.update(tn=work.count("<", 0), fn=work.count("<", 1))


@slip("counts-dont-sum")
def counted_range_stops_early(work):
    work.edit(COUNTS, ":all}", ":short}")


@slip("counts-dont-sum")
def one_counted_range_stops_early(work):
    work.edit(["tn"], ":all}", ":short}")


@slip("fixed-threshold", spoils=["auc"])
def every_row_uses_the_cutoff(work):
    work.edit(COUNTS, "{threshold}", "{cutoff}")


@slip("fixed-threshold", spoils=["auc"])
def every_row_counts_the_decisions(work):
    work.formulas.update({key: work.formulas[f"at_{key}"] for key in COUNTS})


@slip("threshold-scale", grid=NUMBER_GRIDS)
def thresholds_in_percent(work):
    work.grid = [round(100 * threshold, 6) for threshold in work.grid]


@slip("threshold-scale")
def cutoff_of_fifty(work):
    work.formulas["cutoff"] = 50


@slip("precision-recall-swapped")
def precision_and_recall_swapped(work):
    work.swap("precision", "recall")


@slip("precision-recall-swapped")
def precision_and_recall_swapped_at_the_cutoff(work):
    work.swap("at_precision", "at_recall")


@slip("fpr-formula")
def false_positives_over_all_rows(work):
    work.formulas["fpr"] = "{fp}/({tp}+{fp}+{tn}+{fn})"


@slip("fpr-formula")
def specificity_for_fpr(work):
    work.formulas["fpr"] = "{tn}/({tn}+{fp})"


@slip("f1-mean")
def f1_as_a_plain_mean(work):
    ways = ["({precision}+{recall})/2", "AVERAGE({precision},{recall})"]
    work.formulas["f1"] = work.guarded(work.student.dice("mean").choice(ways))


@slip("f1-mean")
def f1_as_a_plain_mean_at_the_cutoff(work):
    work.formulas["at_f1"] = "({at_precision}+{at_recall})/2"


@slip("missing-brackets")
def accuracy_without_brackets(work):
    work.edit(["at_accuracy"], "({at_tp}+{at_tn})/", "{at_tp}+{at_tn}/")


@slip("missing-brackets")
def precision_without_brackets(work):
    work.formulas["precision"] = work.guarded("{tp}/{tp}+{fp}")


@slip("missing-brackets")
def recall_without_brackets(work):
    work.formulas["recall"] = work.guarded("{tp}/{tp}+{fn}")


@slip("missing-brackets")
def f1_without_brackets(work):
    work.formulas["f1"] = work.guarded("2*{precision}*{recall}/{precision}+{recall}")


def _sum_of(work, area):
    work.formulas.update(area=area, auc="SUM({area:all})")


@slip("auc-sign")
def widths_subtracted_backwards(work):
    width = "({fpr}-{fpr:next})" if work.student.descending else "({fpr:next}-{fpr})"
    _sum_of(work, width + "*AVERAGE({tpr},{tpr:next})")


@slip("auc-flipped")
def one_minus_the_area(work):
    work.formulas["auc"] = f"1-({work.formulas['auc']})"


@slip("auc-flipped")
def axes_swapped_in_the_area(work):
    _sum_of(work, work.formulas["width"].replace("fpr", "tpr") + "*AVERAGE({fpr},{fpr:next})")


@slip("auc-rectangles")
def height_from_this_row(work):
    _sum_of(work, "{width}*{tpr}")


@slip("auc-rectangles")
def height_from_the_next_row(work):
    _sum_of(work, "{width}*{tpr:next}")


@slip("auc-from-classes", spoils=["counts"])
def table_built_on_the_decisions(work):
    work.edit(COUNTS, "{score:", "{hat:")


@slip("auc-from-classes")
def area_under_the_cutoff_point(work):
    recall, fpr = (f"AVERAGEIF({{bad_ar:all}},{actual},{{hat:all}})" for actual in (1, 0))
    work.formulas["auc"] = f"(1+{recall}-{fpr})/2"


@slip("auc-open-curve", closed=True, logit=False, grid=["hundredths", "twentieths", "fine", "inner"])
def ends_of_the_curve_left_out(work):
    _sum_of(work, "{width}*({tpr}+{tpr:next})/2")


@slip("cost-sign", costs=["typed", "balances"])
def costs_added(work):
    work.edit(["net"], "-", "+")


@slip("cost-sign", costs=["typed", "balances"])
def one_cost_added(work):
    work.edit(["net"], "-{fn}", "+{fn}")


@slip("cost-sign", costs="typed")
def negative_costs_subtracted(work):
    work.negate_costs()


@slip("cost-swapped")
def costs_on_the_wrong_counts(work):
    for old, new in (("{fp}*{fp_cost}", "{fp}*{fn_cost}"), ("{fn}*{fn_cost}", "{fn}*{fp_cost}")):
        work.edit(["net"], old, new)


@slip("cost-swapped", needs_lab=True, costs="typed")
def costs_in_the_wrong_cells(work):
    work.swap("fp_cost", "fn_cost")


@slip("cost-units", needs_lab=True, costs="typed")
def one_cost_in_dollars(work):
    work.formulas["fp_cost"] *= 1000


@slip("cost-units", needs_lab=True, costs="typed")
def dollars_under_a_label_of_thousands(work):
    work.formulas.update({key: 1000 * work.formulas[key] for key in COSTS})


@slip("cost-units")
def benefit_alone_turned_into_dollars(work):
    work.edit(["net"], "{tp_benefit}", "{tp_benefit}*1000")


@slip("optimum-min")
def lowest_net_taken(work):
    """The handout asks for the threshold that "minimizes expected costs"."""
    work.edit(["best_threshold", "best_net"], "MAX({net:all})", "MIN({net:all})")


@slip("optimum-value")
def best_net_given_as_the_threshold(work):
    work.formulas["best_threshold"] = "MAX({net:all})"


@slip("optimum-off-by-one")
def match_counts_the_header(work):
    work.formulas["best_threshold"] = "INDEX({threshold:all},MATCH(MAX({net:all}),{net:headed},0))"


@slip("optimum-off-by-one")
def index_counts_the_header(work):
    work.formulas["best_threshold"] = "INDEX({threshold:headed},MATCH(MAX({net:all}),{net:all},0))"


@slip("line-chart-roc")
def roc_as_a_line_chart(work):
    work.charts["roc"] = "line"


@slip("chart-missing", needs_lab=True)
def no_roc_chart(work):
    del work.charts["roc"]


@slip("chart-missing", needs_lab=True)
def no_charts(work):
    work.charts.clear()
