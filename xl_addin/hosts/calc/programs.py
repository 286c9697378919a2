"""Finds LibreOffice's programs, which are not on the PATH on Windows or a Mac."""

import os
import shutil
from pathlib import Path


def find_program(name: str) -> Path | None:
    folders = [
        os.environ.get("PATH", ""),
        str(Path(os.environ.get("PROGRAMFILES", "C:/Program Files"), "LibreOffice", "program")),
        "/Applications/LibreOffice.app/Contents/MacOS",
        *map(str, sorted(Path("/opt").glob("libreoffice*/program"), reverse=True)),
    ]
    found = shutil.which(name, path=os.pathsep.join(folders))
    return Path(found) if found else None
