"""One example's sheet: the help, the formula, and the live result beside the expected one."""

from collections.abc import Sequence

from workbook_templates.calls import signature
from workbook_templates.cells import FINE, Area, Block, Cell, Formula, Value
from workbook_templates.layout import BAD, GOOD, LABELS, TO_DO, Book, Sheet
from workbook_templates.tour.examples import Example
from xl_addin.catalog import CATALOG
from xl_addin.hosts import Host
from xl_addin.results import NO_VALUE

# The live cells are saved holding this, so that stored results can never pass for a working add-in.
WAITING = "not computed"
AGREES, DIFFERS, NOT_YET = f"{GOOD} Agrees", f"{BAD} Differs", f"{TO_DO} Not computed"
FIGURE_WIDTH, LABEL_WIDTH, LEAST_COLUMNS = 12.0, 22.0, 8


def new_page(book: Book, example: Example) -> Sheet:
    rows = example.call.rows
    one_side = [width_of(column) for column in zip(*rows, strict=True)]
    one_side[0] = LABEL_WIDTH
    widths = [2.0, *one_side, 3.0 if len(one_side) > 1 else FIGURE_WIDTH, *one_side]
    return book.sheet(example.title, widths=widths + [FIGURE_WIDTH] * (LEAST_COLUMNS + 1 - len(widths)))


def width_of(column: Sequence[Value]) -> float:
    return max([FIGURE_WIDTH, *(len(cell) + 1 for cell in column if isinstance(cell, str))])


def describe_function(sheet: Sheet, name: str) -> None:
    function = CATALOG[name]
    sheet.title(name, function.summary)
    sheet.text(f"={signature(name)}", "code")
    for argument in function.arguments:
        sheet.line(argument.name, note=argument.help)


def work(sheet: Sheet, example: Example, host: Host) -> tuple[Area, Area]:
    """Returns the cell that says whether the two sides agree, and the expected side."""
    rows = example.call.rows
    sheet.heading("Example")
    sheet.text(f"={example.call.typed}", "code")
    sheet.text(example.remark)
    sheet.block(Cell("Back to the list", role="link", link="Verdict"), LABELS)
    status = Area(sheet.name, sheet.row, LABELS)
    sheet.row += 2
    right = LABELS + len(rows[0]) + 1
    for left, text in ((LABELS, "From your add-in"), (right, "Expected")):
        sheet.headers(text, *[""] * (len(rows[0]) - 1), left=left)
        sheet.row -= 1
    sheet.gap()
    live = sheet.block(Cell(example.call.formula(host, waiting(rows)), name=example.name), LABELS)
    expected = Area(sheet.name, live.top, right, live.height, live.width)
    for (row, column), value in zip(expected.places(), (cell for row in rows for cell in row), strict=True):
        format = "0" if isinstance(value, float) and whole(rows, column - right, value) else FINE
        sheet.put(row, column, Cell(Formula("=NA()") if value == NO_VALUE else value, format))
        sheet.restyle(Area(sheet.name, row, column - right + LABELS), format)
    sheet.put(status.top, status.left, Cell(agreement(live, expected), role="check"))
    return status, expected


def whole(rows: Block, column: int, value: float) -> bool:
    """Counts and money need no decimals; a 0 or 1 among shares keeps them."""
    shares = any(isinstance(cell := row[column], float) and not cell.is_integer() for row in rows[:30])
    return value.is_integer() and (abs(value) > 1 or not shares)


def waiting(rows: Block) -> Block:
    block: list[list[Value]] = [[""] * len(row) for row in rows]
    block[0][0] = WAITING
    return block


def agreement(live: Area, expected: Area) -> Formula:
    """Numbers must agree to six figures, text must be equal, and #N/A must be the real error."""
    ours, theirs = live.local, expected.local
    numbers = f"ISNUMBER({ours})*IFERROR(ABS({ours}-{theirs})<=0.000001*ABS({theirs})+0.000000001,0)"
    texts = f"ISTEXT({theirs})*IFERROR({ours}={theirs},0)"
    matches = f"SUM({numbers},{texts},ISNA({ours})*ISNA({theirs}))"
    untouched = f'IFERROR({live.at(0).local}="{WAITING}",FALSE)'
    cells = live.height * live.width
    return Formula(
        f'=IF({untouched},"{NOT_YET}",IF({matches}={cells},"{AGREES}","{DIFFERS}"))', NOT_YET, True
    )
