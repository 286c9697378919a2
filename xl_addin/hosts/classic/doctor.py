"""The known reasons why the add-in fails in Excel on Windows, each with its mend."""

from collections.abc import Iterator
from importlib import metadata, util

from xl_addin.hosts.checks import Check
from xl_addin.hosts.classic import xlam
from xl_addin.hosts.classic.link import ADDIN
from xl_addin.hosts.classic.setup import Account, configured_python

REINSTALL = "Close Excel and run `logitsheet install classic`."
MOVE = r"Make a virtual environment in a local folder such as C:\logitsheet, and install logitsheet there."
STORE_OFFICE = "Local/Packages/Microsoft.Office.Desktop_8wekyb3d8bbwe"


def checks(account: Account) -> Iterator[Check]:
    for check in (wrappers, interpreter, dll, pywin32, python_folder, office_edition):
        yield check(account)


def wrappers(account: Account) -> Check:
    if not account.addin.exists():
        return Check(f"{ADDIN} is not in {account.addin.parent}", REINSTALL)
    installed = xlam.read_modules(account.addin)
    if not installed:
        return Check(f"{account.addin} is damaged, or not logitsheet's", f"Delete it. {REINSTALL}")
    current = xlam.modules(account.python)
    if any(source not in installed.get(name, "") for name, source in current.items()):
        return Check(f"{ADDIN} was built for another logitsheet, xlwings or Python", REINSTALL)
    return Check(f"{account.addin} is up to date")


def interpreter(account: Account) -> Check:
    python = configured_python(account)
    if python is None:
        return Check(f"{account.conf} names no Python", REINSTALL)
    if not python.exists():
        return Check(f"Excel is set to use {python}, which is gone", REINSTALL)
    if python != account.python:
        return Check(f"Excel is set to use {python}, but this logitsheet is in {account.python}", REINSTALL)
    return Check(f"Excel uses {python}")


def dll(account: Account) -> Check:
    version = metadata.version("xlwings")
    found = {path.name for folder in account.python.parents[:2] for path in folder.glob("xlwings??-*.dll")}
    if {f"xlwings32-{version}.dll", f"xlwings64-{version}.dll"} <= found:
        return Check(f"The DLLs of xlwings {version} are in place")
    instead = f" (found {', '.join(sorted(found))})" if found else ""
    return Check(
        f"The DLLs of xlwings {version} are not beside {account.python} or one folder up{instead}",
        f"Close Excel and run {reinstall(account, f'xlwings=={version}')}. "
        f"`pip install --user` puts them elsewhere; if you used that: {MOVE}",
    )


def pywin32(account: Account) -> Check:
    if util.find_spec("pythoncom"):
        return Check("pywin32 is installed")
    return Check("pywin32, which xlwings needs, is missing", f"Run {reinstall(account, 'pywin32')}.")


def python_folder(account: Account) -> Check:
    folders = [part.casefold() for part in account.python.parts]
    if "windowsapps" in folders:
        return Check(
            "This Python is from the Microsoft Store, and Excel cannot load a DLL from its folder",
            f"Install Python from python.org. {MOVE}",
        )
    if any(folder.startswith("onedrive") for folder in folders):
        return Check("This Python is inside OneDrive, which locks files and moves them to the cloud", MOVE)
    return Check("Python is in an ordinary local folder")


def office_edition(account: Account) -> Check:
    if (account.roaming.parent / STORE_OFFICE).exists():
        return Check(
            "Office appears to be the Microsoft Store edition, which cannot reach xlwings' server",
            "Install Office from office.com instead, or use xlwings Lite: `logitsheet install lite`.",
        )
    return Check("Office is not the Microsoft Store edition")


def reinstall(account: Account, package: str) -> str:
    return f'`"{account.python}" -m pip install --force-reinstall --no-deps {package}`'
