"""What a student types, before it has a place on a sheet.

Formulas name their inputs in braces, as `places` explains. The second model's keys end in 2,
and those of the confusion matrix at the cutoff start with `at_`.
"""

import re
from dataclasses import dataclass, field

import pandas as pd

from tests.corpus.customers import LEVELS, OUTCOME, PAYMENT_COLUMNS
from tests.corpus.students import LOGIT_METHODS, Student

CORNERS = {"tp": (1, 1), "fp": (1, 0), "tn": (0, 0), "fn": (0, 1)}  # flagged, actual
COUNTS = tuple(CORNERS)
METRICS = ("accuracy", "precision", "recall", "f1")
RATES = ("precision", "recall", "f1", "tpr", "fpr")
COSTS = ("tp_benefit", "fp_cost", "fn_cost", "tn_benefit")
GRIDS = {
    "hundredths": [i / 100 for i in range(101)],
    "twentieths": [i / 20 for i in range(21)],
    "fine": [i / 200 for i in range(161)],
    "inner": [i / 100 for i in range(10, 91)],
    "wide": [i / 50 for i in range(-25, 76)],
}


@dataclass
class Model:
    """How a regression is run."""

    terms: list[str]
    method: str
    prefix: str  # of its coefficients' keys
    rows: int | None = None  # where the selected range stops, if early
    constant: bool = True
    solver: str = "converged"
    decimals: int | None = None


@dataclass
class Work:
    student: Student
    data: pd.DataFrame  # the columns in the order of the sheet
    grid: list = field(default_factory=list)
    second_grid: list = field(default_factory=list)
    models: list[Model] = field(default_factory=list)
    formulas: dict = field(default_factory=dict)  # or constants, for the input cells
    charts: dict = field(default_factory=lambda: dict.fromkeys(("tradeoff", "roc", "net"), "scatter"))
    texts: dict = field(default_factory=dict)  # (column, row) -> text that stands where a number should
    pasted: tuple = ()  # keys whose formulas are replaced by their results
    retyped: dict = field(default_factory=dict)  # key -> number, entered with calculation switched off
    calculated: bool = True

    @property
    def model(self):
        return self.models[0]

    def edit(self, keys, old, new):
        for key in keys:
            self.formulas[key] = self.formulas[key].replace(old, new)

    def swap(self, one, other):
        self.formulas[one], self.formulas[other] = self.formulas[other], self.formulas[one]

    def negate_costs(self):
        self.formulas.update({key: -self.formulas[key] for key in ("fp_cost", "fn_cost")})

    def guarded(self, ratio):
        return ratio if self.student.undefined is None else f"IFERROR({ratio},{self.student.undefined})"

    def linear(self, model, coefficients=None):
        """The score formula, with `coefficients` naming the term whose coefficient each column gets."""
        product = "{%s}*N({%s})" if self.texts else "{%s}*{%s}"
        pairs = zip(coefficients or model.terms, model.terms, strict=True)
        products = [product % (model.prefix + coefficient, term) for coefficient, term in pairs]
        return "+".join([f"{{{model.prefix}intercept}}", *products])

    def rescore(self):
        for model, suffix in zip(self.models, ("", "2"), strict=False):
            self.formulas[f"eta{suffix}"] = self.linear(model)

    def put_before(self, column, other):
        self.data.insert(0, column, self.data.pop(column))
        self.data.insert(self.data.columns.get_loc(other) - 1, column, self.data.pop(column))

    def add_dummy(self, column, level, test="="):
        key = f"{column}_{level}" + ("_up" if test == ">=" else "")
        values = self.data[column]
        self.data[key] = (values >= level if test == ">=" else values == level).astype(int)
        quoted = f'"{level}"' if isinstance(level, str) else level
        self.formulas[key] = f"--({{{column}}}{test}{quoted})"
        return key

    def count(self, test, actual, style=None):
        """Rows with this outcome whose score passes `test` against the row's threshold."""
        style = style or self.student.counting
        outcome = "{bad_ar:all}" if actual else "1-{bad_ar:all}"
        if style == "array":
            return f"SUM((--({{score:all}}{test}{{threshold}}))*({outcome}))"
        if style == "sumproduct":
            return f"SUMPRODUCT(({{score:all}}{test}{{threshold}})*({{bad_ar:all}}={actual}))"
        return f'COUNTIFS({{score:all}},"{test}"&{{threshold}},{{bad_ar:all}},{actual})'


def right_work(student, data, costs=(0.4, 0.5, 0.4, 0)):
    if student.sorted_by:
        data = data.sort_values(student.sorted_by, kind="stable")
    work = Work(student, data.reset_index(drop=True))
    work.formulas.update(zip(COSTS, costs, strict=True))
    for step in (_models, _scores, _at_the_cutoff, _grid, _counts, _rates, _area, _money, _second_table):
        step(work, student)
    return work


def _dummies(work, column):
    levels = list(LEVELS[column])
    del levels[work.student.base_level]
    return [work.add_dummy(column, level) for level in levels]


def _age(work):
    if work.student.age == "merged":
        bands = [work.add_dummy("age_decile", age) for age in (30, 40)]
        return [*bands, work.add_dummy("age_decile", 50, ">=")]
    return ["age_decile"] if work.student.age == "number" else _dummies(work, "age_decile")


def _models(work, student):
    terms = [column for column in work.data if column in PAYMENT_COLUMNS]
    if student.layout == "handout":
        student.dice("columns").shuffle(terms)
    if student.pay == "categories":
        at = terms.index("pay_this_month")
        terms[at : at + 1] = _dummies(work, "pay_this_month")
    work.models = [Model(terms, student.method, "b_")]
    if student.second_model:
        people = [key for name in ("gender", "education", "marital_status") for key in _dummies(work, name)]
        method = student.method if student.layout == "handout" else "linest"  # ours is past the ToolPak's 16
        work.models.append(Model([*terms, *people, *_age(work)], method, "c_"))
    used = work.models[-1].terms  # a regression needs its columns side by side
    work.data = work.data[[column for column in work.data if column not in used] + used].copy()


def _scores(work, student):
    work.rescore()
    work.formulas["cutoff"] = 0.5
    for model, n in zip(work.models, ("", "2"), strict=False):
        logit = model.method in LOGIT_METHODS
        work.formulas[f"score{n}"] = f"1/(1+EXP(-({{eta{n}}})))" if logit else f"{{eta{n}}}"
        work.formulas[f"hat{n}"] = f"--({{score{n}}}{student.cutoff_test}{{cutoff}})"


def _at_the_cutoff(work, student):
    for key, (flagged, actual) in CORNERS.items():
        work.formulas[f"at_{key}"] = f"COUNTIFS({{bad_ar:all}},{actual},{{hat:all}},{flagged})"
    work.formulas.update(
        at_accuracy="({at_tp}+{at_tn})/({at_tp}+{at_fp}+{at_tn}+{at_fn})",
        at_precision="{at_tp}/({at_tp}+{at_fp})",
        at_recall="{at_tp}/({at_tp}+{at_fn})",
        at_f1="2*{at_precision}*{at_recall}/({at_precision}+{at_recall})",
    )


def _grid(work, student):
    if student.grid == "scores":
        grid = [f"PERCENTILE({{score:all}},{share})" for share in GRIDS["hundredths"]]
    else:
        grid = GRIDS[student.grid]
    work.grid = grid[::-1] if student.descending else list(grid)


def _counts(work, student):
    flagged, passed = student.table_test, {">": "<=", ">=": "<"}[student.table_test]
    work.formulas.update(tp=work.count(flagged, 1), fp=work.count(flagged, 0))
    if student.counting == "subtraction":
        work.formulas["tn"] = f"COUNTIF({{{OUTCOME}:all}},0)-{work.count(flagged, 0)}"
        work.formulas["fn"] = f"COUNTIF({{{OUTCOME}:all}},1)-{work.count(flagged, 1)}"
    else:
        work.formulas.update(tn=work.count(passed, 0), fn=work.count(passed, 1))


def _rates(work, student):
    work.formulas.update(
        precision=work.guarded("{tp}/({tp}+{fp})"),
        recall="{tp}/({tp}+{fn})",
        f1=work.guarded("2*({precision}*{recall})/({precision}+{recall})"),
        tpr="{tp}/({tp}+{fn})",
        fpr=student.dice("fpr").choice(["{fp}/({fp}+{tn})", "1-{tn}/({tn}+{fp})"]),
    )


def _area(work, student):
    width = "({fpr:next}-{fpr})" if student.descending else "({fpr}-{fpr:next})"
    work.formulas.update(width=width, area="{width}*AVERAGE({tpr},{tpr:next})", auc="SUM({area:all})")
    if student.closed:
        low, high = ("first", "last") if student.descending else ("last", "first")
        work.formulas["auc"] += f"+{{fpr:{low}}}*{{tpr:{low}}}/2+(1-{{fpr:{high}}})*(1+{{tpr:{high}}})/2"


def _money(work, student):
    sign = "+" if student.costs == "negative" else "-"
    if student.costs == "negative":
        work.negate_costs()
    if student.costs == "balances":
        for key, actual in (("tp_benefit", 1), ("fp_cost", 0), ("fn_cost", 1)):
            work.formulas[key] = f"AVERAGEIF({{bad_ar:all}},{actual},{{outstanding_balance:all}})"
    work.formulas["net"] = sign.join(
        ["{tp}*{tp_benefit}+{tn}*{tn_benefit}", "{fp}*{fp_cost}", "{fn}*{fn_cost}"]
    )
    work.formulas["best_net"] = "MAX({net:all})"
    work.formulas["best_threshold"] = {
        "first": "INDEX({threshold:all},MATCH(MAX({net:all}),{net:all},0))",
        "last": "INDEX({threshold:all},SUMPRODUCT(MAX(({net:all}=MAX({net:all}))*ROW({net:all})))"
        "-ROW({net:first})+1)",
        "highest": "_xlfn.MAXIFS({threshold:all},{net:all},MAX({net:all}))",
    }[student.tie]


def _second_table(work, student):
    if not (student.second_model and student.second_table):
        return
    copied = (*COUNTS, *RATES, "width", "area", "auc")
    own = re.compile(rf"\{{({'|'.join([*copied, 'score', 'threshold'])})\b")
    work.formulas.update({f"{key}2": own.sub(r"{\g<1>2", work.formulas[key]) for key in copied})
    work.second_grid = [own.sub(r"{\g<1>2", t) if isinstance(t, str) else t for t in work.grid]
