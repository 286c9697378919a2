"""The record of who was given a personal workbook, kept beside lab.toml for marking and for rebuilds."""

from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ValidationError

from core.errors import InputError
from workbook_templates.files import csv_bytes, csv_text
from workbook_templates.lab import Lab
from workbook_templates.roster import Student, file_stem

RECORD = "students.json"
LIST = "who-gets-what.csv"
FOLDER = "students"
DECISIVE = {"outcome", "models", "categories", "costs", "targets", "grid", "split", "sheets", "variants"}


class Handout(BaseModel):
    format: Literal[1] = 1
    settings: dict[str, Any]
    addin: str | None = None
    students: list[Student]

    def files(self) -> dict[str, bytes]:
        """The record, and a list to send the workbooks out by."""
        rows = [[s.id, s.name, " ".join(s.aliases), workbook_of(s.id)] for s in self.students]
        listing = [["id", "name", "other ids", "file"], *([csv_text(cell) for cell in row] for row in rows)]
        return {RECORD: self.model_dump_json(indent=1).encode(), LIST: csv_bytes(listing)}


def workbook_of(student: str) -> str:
    return f"{FOLDER}/{file_stem(student)}.xlsx"


def settings_of(lab: Lab) -> dict[str, Any]:
    """All that decides a student's answers. Points and wording are free to change after handing out."""
    chosen = lab.model_dump(mode="json", include=DECISIVE, exclude_defaults=True)
    return chosen | {"data": lab.stored.checksum if lab.stored else None}


def changed(settings: dict[str, Any], lab: Lab) -> list[str]:
    now = settings_of(lab)
    return sorted(key for key in settings.keys() | now.keys() if settings.get(key) != now.get(key))


def read_handout(folder: Path) -> Handout | None:
    path = folder / RECORD
    if not path.is_file():
        return None
    try:
        return Handout.model_validate_json(path.read_bytes())
    except ValidationError:
        raise InputError(
            f"{path} is damaged, or is from a newer logitsheet. Restore it or upgrade; or delete it, and "
            "build again with --roster."
        ) from None
