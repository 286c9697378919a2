"""What a saved workbook holds under a defined name."""

import openpyxl


def named_values(path, names, formulas=False):
    """Rows of stored results (or of formulas) by name. Numbers are floats, and an empty cell is ""."""
    book, found = openpyxl.load_workbook(path, read_only=True, data_only=not formulas), {}
    for name in names:
        ((sheet, address),) = book.defined_names[name].destinations
        left, top, right, bottom = openpyxl.utils.range_boundaries(address)
        rows = book[sheet].iter_rows(top, bottom, left, right, values_only=True)
        found[name] = [[_plain(cell) for cell in row] for row in rows]
    book.close()
    return found


def _plain(cell):
    return "" if cell is None else float(cell) if isinstance(cell, int) else getattr(cell, "text", cell)
