"""The one reader of users' tables: finds the header, then says what each column holds."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from core.arrays import Bools, Floats, Ints
from core.design import Category, Column, Numeric
from core.errors import InputError
from workbook_templates import numerals
from workbook_templates.table_files import HEAD, Grid, Text, read_grid
from xl_addin.levels import fold, merge_levels
from xl_addin.terms import find_header


class MixedColumnError(InputError):
    """A column of numbers holds a word, or a number of another kind."""


@dataclass(frozen=True)
class Table:
    """Cells stay text until a column is asked for, so a fault in an unused column stops nothing."""

    source: str
    header: tuple[str, ...]
    cells: list[Text]
    lines: Ints  # where each row is in the file, for messages
    decimal: str | None = "."  # None leaves it to the numbers to show
    usual_decimal: str | None = "."  # taken when they do not
    words: frozenset[int] = frozenset()  # columns known to be text

    def __len__(self) -> int:
        return len(self.lines)

    def find(self, name: str) -> int:
        """The index of a column, whatever its letter case."""
        try:
            return find_header(name, self.header)
        except InputError as error:
            raise InputError(f"{self.source}: {error}") from None

    def text(self, index: int) -> list[str]:
        """The cells as typed, less outer spaces, so that an ID keeps its leading zeros."""
        return list(self._trimmed(index).to_pylist())

    def category(self, index: int) -> Category:
        """The column as levels, even where they look like numbers."""
        spellings, codes = self._distinct(index)
        labels = [None if cell == "#N/A" else cell for cell in spellings.to_pylist()]
        return merge_levels(self.header[index], labels, codes)

    def column(self, index: int) -> Column:
        """Numbers if it holds numbers, levels if it holds words, and a refusal if it cannot be told."""
        if index in self.words:
            return self.category(index)
        if (self.decimal or self.usual_decimal) == "." and (plain := self._plain(index)) is not None:
            return Numeric(self.header[index], plain)
        spellings, codes = self._distinct(index)
        blank = numerals.markers(spellings)
        reads = {mark: numerals.readable(spellings, mark) & ~blank for mark in ".,"}
        number = reads["."] | reads[","]
        word = ~number & ~blank
        if number[codes].sum() < word[codes].sum() or not number.any():
            return self.category(index)
        if word.any():
            name = self.header[index]
            fix = f"Mend or empty the cell; or, if {name} is a category, write C({name})."
            raise MixedColumnError(
                self._fault(index, word[codes], f"is not a number, as the rest are. {fix}")
            )
        decimal = self._decimal_of(index, {mark: (number & ~reads[mark])[codes] for mark in reads})
        values = np.full(len(spellings), np.nan)
        values[number] = numerals.parse(spellings.filter(number), decimal)
        self._check_units(index, spellings, codes, values)
        return Numeric(self.header[index], values[codes])

    def where(self, index: int, rows: Bools) -> str:
        """The start of a message about the first of these cells."""
        row = int(rows.argmax())
        cell = self.cells[index][row].as_py().strip()
        return f"{self.source}, line {self.lines[row]}: {cell[:60]!r} in {self.header[index]}"

    def _fault(self, index: int, rows: Bools, what: str) -> str:
        return f"{self.where(index, rows)} {what}"

    def _trimmed(self, index: int) -> Text:
        return pc.utf8_trim_whitespace(self.cells[index])

    def _distinct(self, index: int) -> tuple[Text, Ints]:
        """Each spelling once, and which one each row has."""
        encoded = pc.dictionary_encode(self._trimmed(index))
        if isinstance(encoded, pa.ChunkedArray):
            encoded = encoded.combine_chunks()
        return encoded.dictionary, np.asarray(encoded.indices, dtype=np.intp)

    def _plain(self, index: int) -> Floats | None:
        values = numerals.plain(self.cells[index])
        if (
            values is None
            or self.decimal
            or not numerals.matching(self.cells[index][:HEAD], r"\.\d{3}$").any()
        ):
            return values
        return None if numerals.readable(self.cells[index][:HEAD], ",").all() else values

    def _decimal_of(self, index: int, misfits: dict[str, Bools]) -> str:
        """The decimal mark of a column, given the rows that could not be read with each mark."""
        marks = [self.decimal] if self.decimal else sorted(misfits, key=lambda mark: misfits[mark].sum())
        if misfits[marks[0]].any():
            fix = f"is not written like the other numbers, whose decimal mark is {marks[0]!r}. Retype it."
            raise MixedColumnError(self._fault(index, misfits[marks[0]], fix))
        if len(marks) == 1 or misfits[marks[1]].any():
            return marks[0]
        in_doubt = numerals.matching(self.cells[index], "[.,]\\d")
        if not in_doubt.any():
            return "."
        if decimal := self._decimal_shown or self.usual_decimal:
            return decimal
        fix = 'Put decimal = "." or decimal = "," in lab.toml (for `new`, give --decimal).'
        raise InputError(self._fault(index, in_doubt, f"could have a decimal or a thousands mark. {fix}"))

    @cached_property
    def _decimal_shown(self) -> str | None:
        """The mark that the table's other numbers use, if they agree."""
        shown = set()
        for cells in self.cells:
            cells = pc.utf8_trim_whitespace(cells[:5000])
            cells = cells.filter(~numerals.markers(cells))
            fitting = [mark for mark in ".," if numerals.readable(cells, mark).all()]
            shown |= set(fitting) if len(fitting) == 1 else set()
        return shown.pop() if len(shown) == 1 else None

    def _check_units(self, index: int, spellings: Text, codes: Ints, values: Floats) -> None:
        """Refuse a column whose numbers are not on one scale."""
        signs, percent = numerals.currencies(spellings), numerals.matching(spellings, "%")
        first = signs.drop_null()[:1].to_pylist() or [""]
        faults = {
            "is too large a number. Mend or empty the cell.": np.isinf(values),
            f"is not in {first[0]}, as earlier rows are. Convert the column to one currency.": np.asarray(
                pc.not_equal(signs, first[0]).fill_null(False), dtype=bool
            ),
            "has no % sign, where other rows have one. Add it.": percent.any() & ~percent & (abs(values) > 1),
        }
        for fault, found in faults.items():
            if found.any():
                raise MixedColumnError(self._fault(index, found[codes], fault))


def read_table(path: Path, header: bool = True, decimal: str | None = None) -> Table:
    """Read a CSV, TSV, workbook or a zip of one. With no `header`, the first row is data too."""
    try:
        grid = read_grid(Path(path))
        return _table(grid, Path(path).name, header, decimal)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _table(grid: Grid, source: str, header: bool, decimal: str | None) -> Table:
    rows = np.flatnonzero(_filled_rows(grid.columns, len(grid.lines)))
    if not len(rows):
        raise InputError("is empty.")
    names = [""] * len(grid.columns)
    if header:
        head = _rows(grid.columns, rows[:HEAD])
        at = _header_row(head)
        names, rows = [" ".join(name.split()) for name in head[at]], rows[at + 1 :]
        if len(rows):
            rows = rows[: len(rows) - _footer_rows(_rows(grid.columns, rows[-10:]), names)]
        if not len(rows):
            raise InputError("has a header but no rows below it.")
    unbroken = rows[-1] - rows[0] + 1 == len(rows)
    cells = [column[rows[0] : rows[-1] + 1] if unbroken else column.take(rows) for column in grid.columns]
    kept = [at for at, name in enumerate(names) if name or _filled(cells[at]).any()]
    titles = tuple(names[at] or f"column {number}" for number, at in enumerate(kept, 1))
    usual = "." if grid.separator in (None, ",") else None
    return Table(source, titles, [cells[at] for at in kept], grid.lines[rows], decimal, usual)


def _filled(cells: Text) -> Bools:
    return np.asarray(pc.not_equal(pc.utf8_trim_whitespace(cells), ""), dtype=bool)


def _filled_rows(columns: list[Text], count: int) -> Bools:
    filled = np.zeros(count, dtype=bool)
    for cells in columns:
        filled |= _filled(cells)
        if filled.all():
            break
    return filled


def _rows(columns: list[Text], rows: Ints) -> list[tuple[str, ...]]:
    picked = (cells[rows[0] : rows[-1] + 1].take(rows - rows[0]).to_pylist() for cells in columns)
    return [tuple(cell.strip() for cell in row) for row in zip(*picked, strict=True)]


def _header_row(head: list[tuple[str, ...]]) -> int:
    """The first row that is about as full as the data. Titles and notes are thinner."""
    counts = [sum(map(bool, row)) for row in head]
    usual = sorted(counts)[len(counts) * 3 // 4]
    for at, (row, count) in enumerate(zip(head, counts, strict=True)):
        unnamed_index = count > 1 and not row[0]
        if count + unnamed_index >= 0.75 * usual:
            return at
    return 0


def _footer_rows(tail: list[tuple[str, ...]], names: list[str]) -> int:
    """How many rows at the end are a total, or a note alone on its line."""
    for count, row in enumerate(reversed(tail)):
        filled = [cell for cell in row if cell]
        note = len(filled) == 1 and sum(map(bool, names)) > 2 and " " in filled[0]
        if not note and fold(filled[0]).rstrip(":") not in ("total", "totals", "grand total"):
            return count
    return 0
