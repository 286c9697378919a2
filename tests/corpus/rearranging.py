"""Moves cells, inserts rows and renames sheets, with every reference following as it does in Excel."""

import re

from openpyxl.formula import Tokenizer
from openpyxl.utils import column_index_from_string, get_column_letter, quote_sheetname
from openpyxl.worksheet.formula import ArrayFormula

CELL = re.compile(r"(\$?)([A-Z]{1,3})(\$?)(\d+)")
REFERENCE = re.compile(rf"(?:(?P<sheet>.+)!)?(?P<cells>{CELL.pattern}(?::{CELL.pattern})?)")
MOVABLE = ["Cutoff", "TP_Benefit", "FP_Cost", "FN_Cost", "Model_AUC", "Optimal_Threshold", "Optimal_Net"]
TITLES = ["Sheet1", "my work", "Q1 & Q2", "Kim's part", "FINAL", "final (2)", "Données", "2024"]


def rearrange(book, dice):
    shown = [sheet for sheet in book if sheet.sheet_state == "visible"]
    titles = dict(zip((sheet.title for sheet in dice.sample(shown, len(shown))), TITLES, strict=False))
    inserted = {sheet.title: _insertion(sheet, dice) for sheet in shown}
    moved = {}
    for n, name in enumerate(dice.sample(MOVABLE, 4)):
        ((title, address),) = book.defined_names[name].destinations
        moved[title, address.replace("$", "")] = (3 + 2 * n, book[title].max_column + 5)
    change = Change(titles, inserted, moved)
    for sheet in book:
        _follow(sheet, change)
    for name in book.defined_names.values():
        name.value = change.formula(f"={name.value}", None)[1:]
    for sheet in shown:
        _move(sheet, change)
    book.move_sheet(shown[-1], -dice.randrange(len(shown)))


def _insertion(sheet, dice):
    """Where rows go in (at the top, or at a gap between parts), how many, and how many columns before A."""
    gaps = [row[0].row for row in sheet.iter_rows() if all(cell.value is None for cell in row)]
    arrays = [cell.value.ref for cell in _cells(sheet) if isinstance(cell.value, ArrayFormula)]
    inside = {row[0].row for ref in arrays if ":" in ref for row in sheet[ref]}
    return (
        dice.choice([1, *(row for row in gaps if row not in inside)]),
        dice.randint(1, 6),
        dice.randint(0, 2),
    )


class Change:
    def __init__(self, titles, inserted, moved):
        self.titles, self.inserted, self.moved = titles, inserted, moved

    def cells(self, text, title):
        """The new address of a cell or range on the sheet that had this title."""
        at, rows, columns = self.inserted.get(title, (1, 0, 0))

        def shifted(cell):
            here = int(cell[4]), column_index_from_string(cell[2])
            row, column = self.moved.get((title, text.replace("$", "")), here)
            return f"{cell[1]}{get_column_letter(column + columns)}{cell[3]}{row + rows * (row >= at)}"

        return CELL.sub(shifted, text)

    def formula(self, text, home):
        return "=" + "".join(self._token(token, home) for token in Tokenizer(text).items)

    def _token(self, token, home):
        found = token.subtype == token.RANGE and REFERENCE.fullmatch(token.value)
        if not found:
            return token.value
        if not found["sheet"]:
            return self.cells(found["cells"], home)
        title = found["sheet"].strip("'")
        return f"{quote_sheetname(self.titles.get(title, title))}!{self.cells(found['cells'], title)}"


def _cells(sheet):
    return (cell for row in sheet.iter_rows() for cell in row)


def _follow(sheet, change):
    for cell in _cells(sheet):
        if isinstance(cell.value, ArrayFormula):
            extent = change.cells(cell.value.ref, sheet.title)
            cell.value = ArrayFormula(extent, change.formula(cell.value.text, sheet.title))
        elif cell.data_type == "f":
            cell.value = change.formula(cell.value, sheet.title)
    for table in sheet.tables.values():
        table.ref, table.autoFilter = change.cells(table.ref, sheet.title), None
    for series in (series for chart in sheet._charts for series in chart.series):
        for source in filter(None, (series.xVal, series.yVal, series.cat, series.val)):
            source.numRef.f = change.formula(f"={source.numRef.f}", None)[1:]


def _move(sheet, change):
    for (title, address), (row, column) in change.moved.items():
        if title == sheet.title:
            sheet.move_range(address, row - sheet[address].row, column - sheet[address].column)
    at, rows, columns = change.inserted[sheet.title]
    sheet.insert_rows(at, rows)
    if columns:
        sheet.insert_cols(1, columns)
    sheet.title = change.titles.get(sheet.title, sheet.title)
