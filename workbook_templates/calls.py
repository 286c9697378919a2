"""Add-in calls in a sheet: each is written once, and gives both its formula and its result."""

from collections.abc import Sequence
from dataclasses import dataclass

from workbook_templates.cells import Block, Formula, Value, bracketed, literal
from workbook_templates.layout import Book
from xl_addin import functions
from xl_addin.catalog import CATALOG
from xl_addin.hosts import Host
from xl_addin.hosts.stored import attach, stored_formula


@dataclass(frozen=True)
class Operand:
    """Part of a formula: what a user types, and the cells that a host makes of it."""

    typed: str
    rows: Block

    @property
    def refusal(self) -> str | None:
        first = self.rows[0][0]
        return first if isinstance(first, str) and first.startswith("#INPUT!") else None

    def column(self, header: str, name: str) -> "Operand":
        """The cells under a header of this result, which the workbook calls `name`."""
        index = self.rows[0].index(header)
        return Operand(name, [[row[index]] for row in self.rows[1:]])

    def formula(self, host: Host, result: Block | None = None) -> Formula:
        """As `host` stores it. Every host takes an array formula, whatever the size of the result."""
        return Formula("=" + stored_formula(host, self.typed), result or self.rows, array=True)


def call(name: str, *arguments: Operand | float | str | None) -> Operand:
    """A call to a worksheet function, run here. None is an argument left out."""
    result = getattr(functions, name)(*(a.rows if isinstance(a, Operand) else a for a in arguments))
    typed = f"{name}({','.join(map(_typed, arguments)).rstrip(',')})"
    return Operand(typed, result if isinstance(result, list) else [[result]])


def _typed(argument: Operand | float | str | None) -> str:
    if isinstance(argument, Operand):
        return argument.typed
    if isinstance(argument, str):
        return literal(argument)
    return "" if argument is None else repr(argument)


def table_columns(table: str, columns: dict[str, Sequence[Value]]) -> Operand:
    """Neighbouring columns of a table, with their headers."""
    first, *rest = map(bracketed, columns)
    span = f"{first}:{rest[-1]}" if rest else first
    return Operand(f"{table}[[#All],{span}]", [tuple(columns), *zip(*columns.values(), strict=True)])


def keeping_blanks(cells: Operand) -> Operand:
    """Office.js may hand an empty cell over as 0, but hands empty text over as it is."""
    return Operand(f'IF({cells.typed}="","",{cells.typed})', cells.rows)


def signature(name: str) -> str:
    arguments = (f"[{a.name}]" if a.optional else a.name for a in CATALOG[name].arguments)
    return f"{name}({', '.join(arguments)})"


def equip(book: Book, host: Host, scikit_learn: bool = False) -> None:
    """Have the finished file carry what `host` needs for the calls in it."""

    def finish(stored: bytes) -> bytes:
        contents = (cell.content for sheet in book.sheets for cell in sheet.cells.values())
        calls = [content.text for content in contents if isinstance(content, Formula) and content.array]
        return attach(stored, host, calls, scikit_learn)

    book.finishers.append(finish)
