"""The lab's three charts."""

from openpyxl.chart import LineChart, Reference, ScatterChart, Series

PLOTS = {
    "tradeoff": ("Precision and Recall", "threshold", ("precision", "recall")),
    "roc": ("ROC Curve", "fpr", ("tpr",)),
    "net": ("Net result by threshold", "threshold", ("net",)),
}


def chart(places, name, kind, titled=True):
    title, across, lines = PLOTS[name]
    drawn = LineChart() if kind == "line" else ScatterChart(scatterStyle="lineMarker")
    drawn.title = title if titled else None
    for key in lines:
        along = None if kind == "line" else _cells(places[across])
        drawn.series.append(Series(_cells(places[key]), along, title=places[key].cell(-1).value))
    if kind == "line":
        drawn.set_categories(_cells(places[across]))
    return drawn


def _cells(place):
    return Reference(place.sheet, place.column, place.top, place.column, place.top + place.rows - 1)
