"""A workbook made from a blank one and the handout, with its parts wherever this student put them."""

from openpyxl import Workbook
from openpyxl.worksheet.table import Table

from tests.corpus import words
from tests.corpus.charts import chart
from tests.corpus.places import Place, Places
from tests.corpus.regressions import size, write_regression
from tests.corpus.work import CORNERS, COSTS, COUNTS, METRICS, RATES

EXTRAS = {
    "check": "{tp}+{fp}+{tn}+{fn}",
    "specificity": "{tn}/({tn}+{fp})",
    "accuracy": "({tp}+{tn})/({tp}+{fp}+{tn}+{fn})",
}


class Desk:
    """Hands out free room, on one crowded sheet as in the handout or on several."""

    def __init__(self, dice):
        self.book, self.dice = Workbook(), dice
        self.book.remove(self.book.active)
        self.titles = {part: dice.choice(titles) for part, titles in words.SHEETS.items()}
        sharing = dice.choice([1, 0.5, 0])
        for part, host in (("model", "data"), ("model2", "model"), ("table", "data"), ("cells", "table")):
            if dice.random() < sharing:
                self.titles[part] = self.titles[host]
        titles = list(dict.fromkeys(self.titles.values()))
        for title in dice.sample(titles, len(titles)):
            self.book.create_sheet(title)
        self.free = dict.fromkeys(titles, (1, 0, None))  # next column; column and row under the last part

    def room(self, part, height, width):
        title = self.titles[part]
        right, column, row = self.free[title]
        if row is None or row > 60 or self.dice.random() < 0.5:
            column, row = right + self.dice.choice([0, 0, 1, 2]), self.dice.choice([1, 1, 1, 2, 4, 12])
        self.free[title] = (max(right, column + width + 1), column, row + height + self.dice.randint(1, 3))
        return Place(self.book[title], column, row)


def write_handout(work):
    dice = work.student.dice("layout")
    desk, places = Desk(dice), Places(work)
    typed = {}  # formulas that only this layout has, and the grids
    labels = _data(desk, places, typed)
    _labelled(desk, places, {"cutoff": dice.choice(words.LABELS["cutoff"])})
    for model, part in zip(work.models, ("model", "model2"), strict=False):
        write_regression(places, model, desk.room(part, *size(model)), labels)
    headers = dice.choice(words.HEADERS)
    steps = [_thresholds, _costs, _results, _matrix]
    for step in dice.sample(steps, len(steps)):
        step(desk, places, typed, headers)
    for key in places:
        if key in typed or key in work.formulas:
            places.fill(key, typed.get(key))
    _charts(desk, places)
    return desk.book, places


def _table(desk, places, part, headers, rows):
    name = desk.dice.choice(words.TABLES[part])
    corner = desk.room(part.rstrip("2"), rows + 1, len(headers))
    for across, (key, header) in enumerate(headers.items()):
        places[key] = last = Place(
            corner.sheet, corner.column + across, corner.top + 1, rows, name, name and header
        )
        last.cell(-1).value = header
    if name:
        extent = f"{corner.address(anchor='')}:{last.address(rows - 1, '')}"
        corner.sheet.add_table(Table(displayName=name, ref=extent))


def _data(desk, places, typed):
    work, dice = places.work, desk.dice
    brief = dice.random() < 0.5
    headers = {key: _brief(key) if brief and key in work.formulas else key for key in work.data}
    named = zip(("score", "hat", "score2", "hat2"), dice.choice(words.SCORES), strict=True)
    scores = {key: header for key, header in named if key in work.formulas}
    if work.student.method == "solver":
        scores = {"eta": "logit", **scores, "likelihood": "LL"}
        typed["likelihood"] = "{bad_ar}*{eta}-LN(1+EXP({eta}))"
    columns = list(headers.items())
    at = dice.choice([1, len(columns)])  # the handout has its scores beside the outcome
    columns[at:at] = scores.items()
    _table(desk, places, "data", dict(columns), len(work.data))
    for key in work.data:
        places.put_data(key)
    return headers


def _brief(dummy):
    for long, short in (("gender_", ""), ("education", "edu"), ("marital_status_", ""), ("_decile", "")):
        dummy = dummy.replace(long, short)
    return dummy.replace("_this_month", "").split("-")[0]


def _thresholds(desk, places, typed, headers):
    work, dice = places.work, desk.dice
    extras = [key for key in EXTRAS if dice.random() < 0.5]
    rates = [*RATES, *extras]
    keys = ["threshold", *dice.sample(COUNTS, 4), *dice.sample(rates, len(rates)), "area", "net"]
    _table(desk, places, "table", {key: headers[key] for key in keys}, len(work.grid))
    typed.update({key: EXTRAS[key] for key in extras}, threshold=work.grid)
    if "tp2" in work.formulas:
        second = {f"{key}2": headers[key] for key in keys if key not in (*extras, "net")}
        _table(desk, places, "table2", second, len(work.grid))
        typed["threshold2"] = work.second_grid


def _labelled(desk, places, labels, title=None):
    """Cells with their labels to the left, or now and then above."""
    across = desk.dice.random() < 0.2
    corner = desk.room("cells", len(labels) + 2, len(labels) + 1)
    corner.cell().value = title
    for n, (key, label) in enumerate(labels.items()):
        column, row = corner.column + n * across, corner.top + bool(title) + n * (not across)
        corner.sheet.cell(row, column, label)
        places[key] = Place(corner.sheet, column + (not across), row + across)


def _costs(desk, places, typed, headers):
    labels = desk.dice.choice(words.COST_LABELS)
    title = desk.dice.choice(["Costs and benefits ($ thousands)", "Cost/benefit per customer (thousands)"])
    _labelled(desk, places, {key: labels[key] for key in desk.dice.sample(COSTS, 4)}, title)


def _results(desk, places, typed, headers):
    for group in (("auc", "auc2"), ("best_threshold", "best_net")):
        keys = [key for key in group if key in places.work.formulas]
        _labelled(desk, places, {key: desk.dice.choice(words.LABELS[key]) for key in keys})
    if "likelihood" in typed:
        _labelled(desk, places, {"objective": "Sum of LL"})
        typed["objective"] = "SUM({likelihood:all})"


def _matrix(desk, places, typed, headers):
    """Exercise 1's confusion matrix at the cutoff, and its metrics."""
    corner = desk.room("cells", 3, 3)
    for n, outcome in enumerate(("Pay", "Default"), 1):
        corner.sheet.cell(corner.top, corner.column + n, f"Predicted {outcome}")
        corner.sheet.cell(corner.top + n, corner.column, f"Actual {outcome}")
    for key, (flagged, actual) in CORNERS.items():
        places[f"at_{key}"] = Place(corner.sheet, corner.column + 1 + flagged, corner.top + 1 + actual)
    _labelled(desk, places, {f"at_{key}": headers[key] for key in METRICS})


def _charts(desk, places):
    titled, lines = desk.dice.random() < 0.7, desk.dice.random() < 0.4
    for name, kind in places.work.charts.items():
        corner = desk.room("table", 15, 9)
        evenly_spaced = name != "roc" and places.work.student.grid != "scores"
        drawn = chart(places, name, "line" if lines and evenly_spaced else kind, titled)
        corner.sheet.add_chart(drawn, corner.address(anchor=""))
