"""Registers the extension with LibreOffice's own tool, unopkg, and checks on it."""

import re
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from core.errors import InputError
from xl_addin.hosts.calc import oxt
from xl_addin.hosts.calc.pipe import Worker
from xl_addin.hosts.calc.programs import find_program
from xl_addin.hosts.checks import Check

GET_LIBREOFFICE = "Install it from libreoffice.org or your system's packages; a Flatpak or Snap will not do."
REINSTALL = "Close LibreOffice and run `logitsheet install calc`."


def unopkg(*arguments: str) -> str:
    program = find_program("unopkg")
    if program is None:
        raise InputError(f"LibreOffice was not found. {GET_LIBREOFFICE}")
    done = subprocess.run([program, *arguments], capture_output=True, stdin=subprocess.DEVNULL, check=False)
    # On Windows it writes UTF-16 to a pipe.
    said = (done.stdout + done.stderr).replace(b"\0", b"").decode("utf-8", "replace")
    if done.returncode:
        raise InputError(f"LibreOffice's unopkg failed: {' '.join(said.split())} {advice(said)}")
    return said


def advice(said: str) -> str:
    if "as root" in said:
        return "Run this as the user who will open the workbooks, without sudo."
    if "python" in said.casefold():
        return "Install LibreOffice's Python support (python3-uno on Debian and Ubuntu)."
    return "Close LibreOffice and try again."


def install(python: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, oxt.NAME)
        path.write_bytes(oxt.build_oxt(python))
        unopkg("add", "--force", str(path))


def uninstall() -> list[str]:
    if not installed():
        return []
    unopkg("remove", oxt.IDENTIFIER)
    return ["the LibreOffice extension"]


def installed() -> bool:
    try:
        return listing() is not None
    except InputError:
        return False


def listing() -> str | None:
    """What unopkg says of the extension and its parts, if it is installed."""
    entries = re.split(r"^Identifier: ", unopkg("list"), flags=re.MULTILINE)
    return next((entry for entry in entries if entry.split()[:1] == [oxt.IDENTIFIER]), None)


def checks(python: Path) -> Iterator[Check]:
    if find_program("unopkg") is None:
        yield Check("LibreOffice was not found", GET_LIBREOFFICE)
        return
    try:
        entry = listing()
    except InputError as error:
        yield Check("LibreOffice's extensions could not be listed", str(error))
        return
    if entry is None:
        yield Check("The LibreOffice extension is not installed", REINSTALL)
    elif re.search(r"is registered: (no|unknown)", entry):
        yield Check("The extension is switched off", "Enable it under Tools > Extensions, and restart.")
    else:
        yield Check("The LibreOffice extension is installed")
    yield worker_answers(oxt.worker_command(python))


def worker_answers(command: list[str]) -> Check:
    worker = Worker(command)
    answer = worker.call("TRAPZ_AUC", (((0, 1),), ((0, 1),)))
    worker.stop()
    if answer == [[0.5]]:
        return Check(f"{command[0]} answers a call")
    return Check(f"{command[0]} does not answer a call", f"Install logitsheet again. Then: {REINSTALL}")
