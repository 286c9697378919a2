"""Where things are on the sheets, and formulas with their placeholders turned into references.

`{key}` is a cell, or this row of a column; `{first..last}` is the range between two keys. A key with no
place of its own stands for its formula. After a colon:

    all, first, last, next   the whole column, or that cell of it
    short, headed            the column stopping early, or with its header
    loose, stuck             a `$` missing, or one too many, and then filled down
    a number                 the value, typed in with that many decimals
"""

import re
from dataclasses import dataclass

from openpyxl.utils import get_column_letter, quote_sheetname
from openpyxl.worksheet.formula import ArrayFormula
from openpyxl.worksheet.worksheet import Worksheet

PLACEHOLDER = re.compile(r"\{([^{}:]+)(?::(\w+))?\}")


@dataclass(frozen=True)
class Place:
    sheet: Worksheet
    column: int
    top: int
    rows: int = 1
    table: str | None = None
    name: str | None = None  # its header in a table, or else its defined name
    value: float | None = None

    def cell(self, row=0):
        return self.sheet.cell(self.top + row, self.column)

    def cells(self):
        return [self.cell(row) for row in range(self.rows)]

    def address(self, row=0, anchor="$"):
        return f"{anchor}{get_column_letter(self.column)}{anchor}{self.top + row}"


class Places(dict):
    """The place of each key in one workbook."""

    def __init__(self, work):
        super().__init__()
        self.work = work

    def put_data(self, key):
        for row, value in enumerate(self.work.data[key].tolist()):
            self[key].cell(row).value = self.work.texts.get((key, row), value)

    def fill(self, key, content=None, last=None):
        """Type the key's formula in its place, and fill it down. A list gives each row its own content.

        A formula that reads the next row stops short of the last row, which gets `last`.
        """
        place = self[key]
        content = self.work.formulas[key] if content is None else content
        for row in range(place.rows):
            self.enter(place, row, content[row] if isinstance(content, list) else content)
        if place.rows > 1 and isinstance(content, str) and ":next}" in self._spelled_out(content):
            place.cell(place.rows - 1).value = last

    def enter(self, place, row, content):
        cell = place.cell(row)
        if not isinstance(content, str):
            cell.value = content
            return
        formula = self.formula(content, place, row)
        is_array = "SUM((" in formula  # as Excel stores the handout's counts
        cell.value = ArrayFormula(cell.coordinate, formula) if is_array else formula

    def formula(self, template, at, row=0):
        def reference(match):
            return self._reference(match[1], match[2] or "", at, row)

        return "=" + PLACEHOLDER.sub(reference, self._spelled_out(template)).replace("+-", "-")

    def _spelled_out(self, template):
        def inline(match):
            if match[1] in self or ".." in match[1]:
                return match[0]
            return self._spelled_out(self.work.formulas[match[1]])

        return PLACEHOLDER.sub(inline, template)

    def _reference(self, key, how, at, row):
        first, _, last = key.partition("..")
        place = self[first]
        if how.isdigit():
            return f"{place.value:.{how}f}"
        if not last and (named := self._by_name(place, how, at)):
            return named
        start, end = _ends(place, self[last or first], how, row)
        sheet = "" if place.sheet is at.sheet else f"{quote_sheetname(place.sheet.title)}!"
        return sheet + (start if start == end else f"{start}:{end}")

    def _by_name(self, place, how, at):
        if not (self.work.student.structured and place.name):
            return None
        if not place.table:
            return None if how else place.name
        header = re.sub(r"([\[\]#'])", r"'\1", place.name)
        if how == "all":
            return f"{place.table}[{header}]"
        return f"{place.table}[[#This Row],[{header}]]" if not how and place.table == at.table else None


def _ends(start, end, how, row):
    """The addresses of a reference's two corners, as seen from this row of a filled column."""
    last = start.rows - 1
    if how == "loose":
        return start.address(row, ""), end.address(row + last, "")
    if start.rows == 1:
        return start.address(), end.address()
    if how in ("", "next"):
        row += how == "next"
        return start.address(row, ""), end.address(row, "")
    top, bottom = {
        "all": (0, last),
        "first": (0, 0),
        "stuck": (0, 0),
        "last": (last, last),
        "short": (0, short(start.rows) - 1),
        "headed": (-1, last),
    }[how]
    return start.address(top), end.address(bottom)


def short(rows):
    """Where a drag with the mouse gave up."""
    return rows * 9 // 10
