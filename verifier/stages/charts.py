"""The three charts that the lab asks for, known by the columns that they plot."""

from verifier.audit import Audit, Work
from verifier.book import Chart
from verifier.locate.words import words
from verifier.refs import Area, parse_area

STEP = "charts"
WANTED = {  # each chart's columns, and the words that may stand for them in a title
    "the ROC curve (TPR against FPR)": ("fpr", {"roc"}),
    "precision and recall against the threshold": ("precision", {"precision"}),
    "the net against the threshold": ("net", {"net", "profit"}),
}
ROC = next(iter(WANTED))


def check_charts(audit: Audit) -> None:
    works = [work for work in audit.works if work.model.table and work.own]
    if not (works and audit.book.full):
        return
    shown = [(chart, _subjects(audit, works, chart)) for chart in audit.book.charts]
    for chart, subjects in shown:
        if ROC in subjects and chart.kind in ("line", "area", "bar"):
            message = (
                f"The ROC curve is a {chart.kind} chart, which spaces the FPR values evenly and so bends the "
                "curve out of shape. Change its type to Scatter, with FPR across and TPR up."
            )
            audit.report("line-chart-roc", _anchor(chart), message, STEP)
    missing = [
        subject
        for subject, (role, _) in WANTED.items()
        if any(role in work.own for work in works) and not any(subject in subjects for _, subjects in shown)
    ]
    if not missing:
        audit.mark(STEP, "done" if shown else "not checked")
    elif audit.parts.layout == "other":
        audit.mark(STEP, "not checked")
    elif _is_at_the_end(audit, works):
        table = works[0].model.table
        message = f"There is no chart of {', or of '.join(missing)}. Select those columns of this table and insert a Scatter chart."
        audit.report("chart-missing", table.body.at(-1) if table and table.body else None, message, STEP)
    else:
        audit.mark(STEP, "empty")


def _is_at_the_end(audit: Audit, works: list[Work]) -> bool:
    """The charts come last in the handout, so until then a missing one is only work to come."""
    return any("net" in work.own for work in works) and "empty" not in audit.result.steps.values()


def _subjects(audit: Audit, works: list[Work], chart: Chart) -> set[str]:
    areas = [audit.book.find(text) for series in chart.series for text in (series.x, series.y) if text]
    tables = [work.model.table for work in works if work.model.table]
    roles = {
        role
        for table in tables
        for role, column in table.columns.items()
        if any(area and area.overlaps(column) for area in areas)
    }
    title = set(words(chart.title or ""))
    return {subject for subject, (role, names) in WANTED.items() if role in roles or title & names}


def _anchor(chart: Chart) -> Area:
    return parse_area(chart.cell or "", chart.sheet) or Area.cell(chart.sheet, 1, 1)
