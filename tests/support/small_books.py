"""Small workbooks for the reader's tests, and a way to tamper with their XML."""

import io
import zipfile

import openpyxl
from openpyxl.worksheet.table import Table

SHEET = "xl/worksheets/sheet1.xml"


def table_book(cells=None):
    """`DataTable` in A1:C5 of the sheet `My data`, and any further `cells` by address."""
    book = openpyxl.Workbook()
    sheet = book.active
    sheet.title = "My data"
    for row in [("y", "x [1]", "score"), (0, 1, 0.2), (1, 2, 0.4), (0, 3, 0.6), (1, 4, 0.8)]:
        sheet.append(row)
    sheet.add_table(Table(displayName="DataTable", ref="A1:C5"))
    for address, value in (cells or {}).items():
        sheet[address] = value
    return book


def saved(book, folder, name="book.xlsx"):
    book.save(folder / name)
    return folder / name


def tampered(path, change, part=SHEET):
    """Rewrite one part of the file, which need not exist yet, as `change(old bytes)`."""
    with zipfile.ZipFile(io.BytesIO(path.read_bytes())) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    parts[part] = change(parts.get(part, b""))
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return path
