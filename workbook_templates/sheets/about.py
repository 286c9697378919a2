"""The hidden sheet that holds the manifest."""

from workbook_templates.layout import Book
from workbook_templates.lesson import Lesson
from workbook_templates.manifest import SHEET


def add(book: Book, lesson: Lesson) -> None:
    sheet = book.sheet(SHEET)
    sheet.hidden, sheet.rank = True, 3
    for piece in lesson.manifest.model_copy(update={"role": "key" if book.key else "starter"}).to_cells():
        sheet.block(piece, column=1)
