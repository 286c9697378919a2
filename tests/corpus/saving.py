"""From a student's work to a file with results in it."""

import posixpath
import tempfile
import zipfile
from dataclasses import dataclass
from pathlib import Path

from lxml import etree

from tests.corpus.rearranging import rearrange
from tests.support.office import convert

MAIN = "{http://schemas.openxmlformats.org/spreadsheetml/2006/main}"


@dataclass
class Draft:
    """A workbook that is saved without results, and what the student does to it once it has some."""

    path: Path
    calculated: bool
    pasted: set  # of (sheet number, address)
    retyped: dict  # (sheet number, address) -> number


def save_draft(book, places, path):
    def where(cell):
        return book.index(cell.parent) + 1, cell.coordinate

    work = places.work
    pasted = [cell for key in work.pasted for cell in places[key].cells()]
    retyped = {places[key].cell(): value for key, value in work.retyped.items()}
    if work.student.layout == "ours" and work.student.rearranges:
        rearrange(book, work.student.dice("rearranging"))
    book.save(path)
    return Draft(path, work.calculated, set(map(where, pasted)), {where(c): v for c, v in retyped.items()})


def calculate(drafts, out):
    """Have LibreOffice compute the drafts, and leave the finished workbooks in the folder `out`."""
    with tempfile.TemporaryDirectory() as folder:
        convert([draft.path for draft in drafts if draft.calculated], folder)
        for draft in drafts:
            source = Path(folder, draft.path.name) if draft.calculated else draft.path
            _finish(draft, source, Path(out, draft.path.name))


def _finish(draft, source, target):
    """Edit the XML itself, since saving with openpyxl would erase the results."""
    edited = {f"sheet{number}.xml": number for number, _ in (*draft.pasted, *draft.retyped)}
    with zipfile.ZipFile(source) as old, zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED) as new:
        for name in old.namelist():
            part = old.read(name)
            if number := edited.get(posixpath.basename(name)):
                part = _edit_sheet(draft, number, part)
            if name == "xl/workbook.xml" and draft.retyped:
                part = part.replace(b"<calcPr ", b'<calcPr calcMode="manual" ')
            new.writestr(name, part)


def _edit_sheet(draft, number, xml):
    sheet = etree.fromstring(xml)
    for cell in sheet.iter(f"{MAIN}c"):
        where = (number, cell.get("r"))
        if where in draft.pasted:
            etree.strip_elements(cell, f"{MAIN}f")
        if where in draft.retyped:
            cell.find(f"{MAIN}v").text = str(draft.retyped[where])
    return etree.tostring(sheet, xml_declaration=True, encoding="UTF-8")
