"""From a student's work to a file with results in it."""

import tempfile
import zipfile
from dataclasses import dataclass
from pathlib import Path

from lxml import etree
from openpyxl.utils import coordinate_to_tuple

from tests.corpus.rearranging import rearrange
from tests.corpus.work import Work
from tests.support.office import convert
from workbook_templates.files import replacing

MAIN = "{http://schemas.openxmlformats.org/spreadsheetml/2006/main}"


@dataclass
class Draft:
    """A workbook that is saved without results."""

    path: Path
    work: Work
    cells: dict  # key -> its cells, each as (sheet number, row, column), counted from 1


def save_draft(book, places, path):
    work = places.work
    wanted = (*work.pasted, *work.retyped, "threshold", "net", "best_threshold")
    cells = {key: places[key].cells() for key in wanted}  # these know where they are after any move
    if work.student.layout == "ours" and work.student.rearranges:
        rearrange(book, work.student.dice("rearranging"))
    book.save(path)
    found = {key: [(book.index(c.parent) + 1, c.row, c.column) for c in cells[key]] for key in wanted}
    return Draft(path, work, found)


def calculate(drafts, out):
    """Have LibreOffice compute the drafts, and leave the finished workbooks in the folder `out`."""
    with tempfile.TemporaryDirectory() as folder:
        convert([draft.path for draft in drafts if draft.work.calculated], folder)
        for draft in drafts:
            source = Path(folder, draft.path.name) if draft.work.calculated else draft.path
            with replacing(Path(out, draft.path.name)) as target:  # a half-written book would be reused
                _finish(draft, source, target)


def _finish(draft, source, target):
    """Do what the student does once there are results. Saving with openpyxl would erase them."""
    pasted = {cell for key in draft.work.pasted for cell in draft.cells[key]}
    retyped = {draft.cells[key][0]: value for key, value in draft.work.retyped.items()}
    edited = {f"xl/worksheets/sheet{number}.xml": number for number, _, _ in (*pasted, *retyped)}
    with zipfile.ZipFile(source) as old, zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED) as new:
        for name in old.namelist():
            part = old.read(name)
            if name in edited:
                part = _edit_sheet(part, edited[name], pasted, retyped)
            if name == "xl/workbook.xml" and retyped:
                part = part.replace(b"<calcPr ", b'<calcPr calcMode="manual" ')
            new.writestr(name, part)


def _edit_sheet(xml, number, pasted, retyped):
    sheet = etree.fromstring(xml)
    for cell in sheet.iter(f"{MAIN}c"):
        where = (number, *coordinate_to_tuple(cell.get("r")))
        if where in pasted:
            etree.strip_elements(cell, f"{MAIN}f")
        if where in retyped:
            cell.find(f"{MAIN}v").text = str(retyped[where])
    return etree.tostring(sheet, xml_declaration=True, encoding="UTF-8")
