"""Install, uninstall and doctor, in a made-up Windows account."""

import functools
import re
from dataclasses import replace
from importlib import metadata

import pytest
from typer.testing import CliRunner

from core.errors import InputError
from logitsheet.cli import app
from workbook_templates.files import write_file
from workbook_templates.tour import book as tour
from xl_addin.hosts.classic import doctor, setup, xlam

VERSION = metadata.version("xlwings")


def tree(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def install(account, force=False):
    for path, content in setup.placements(account, force).items():
        write_file(path, content)


@pytest.fixture
def account(tmp_path, monkeypatch):
    python = tmp_path / "venv" / "Scripts" / "python.exe"
    for path in (python, *(python.parents[1] / f"xlwings{bits}-{VERSION}.dll" for bits in (32, 64))):
        write_file(path, b"")
    monkeypatch.setenv("USERPROFILE", str(tmp_path))
    monkeypatch.setenv("APPDATA", str(tmp_path / "AppData" / "Roaming"))
    monkeypatch.setattr(doctor, "util", type("util", (), {"find_spec": lambda name: True}))
    monkeypatch.setattr(xlam, "build_xlam", functools.cache(xlam.build_xlam))
    return replace(setup.Account.current(), python=python)


def faults(account):
    return [f"{check.found}. {check.mend}" for check in doctor.checks(account) if check.mend]


def test_the_commands_install_check_and_remove(account, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("sys.executable", str(account.python))
    monkeypatch.setattr(tour, "tour_bytes", lambda host: b"a new tour")
    write_file(tmp_path / "tour.xlsx", "my notes")
    write_file(account.addin.with_name("PERSONAL.XLSB"), "my macros")
    before, run = tree(tmp_path), functools.partial(CliRunner().invoke, app)

    assert run("doctor classic").exit_code == 1
    assert "Kept the tour.xlsx" in run("install classic").output
    assert account.addin == tmp_path / "AppData/Roaming/Microsoft/Excel/XLSTART/logitsheet.xlam"
    assert account.conf.read_bytes() == f'"INTERPRETER_WIN","{account.python}"\r\n'.encode()
    assert run("install classic").exit_code == run("doctor classic").exit_code == 0
    assert run("uninstall classic").output.count("Removed") == 2
    assert tree(tmp_path) == before
    assert not account.conf.parent.exists()
    assert "Nothing" in run("uninstall classic").output


def test_other_settings_survive_both(account):
    write_file(account.conf, b'"SHOW CONSOLE","True"\r\n"Interpreter_Win","old.exe"\r\n"NOTE","caf\xe9"\r\n')
    install(account)
    assert setup.configured_python(account) == account.python
    setup.uninstall(account)
    assert account.conf.read_bytes() == b'"SHOW CONSOLE","True"\r\n"NOTE","caf\xe9"\r\n'


def test_a_strangers_addin_is_neither_replaced_nor_removed(account):
    write_file(account.addin, "not ours")
    with pytest.raises(InputError, match="--force"):
        install(account)
    assert setup.uninstall(account) == []
    assert "not logitsheet's" in faults(account)[0]
    install(account, force=True)
    assert faults(account) == []


def test_a_path_that_excel_cannot_spell_is_refused(account, monkeypatch):
    monkeypatch.setattr(setup, "VBA_ENCODING", "cp1252")
    with pytest.raises(InputError, match="code page"):
        install(replace(account, python=account.home / "李" / "python.exe"))


def older_dlls(account, monkeypatch):
    for path in list(account.python.parents[1].glob("*.dll")):
        path.rename(path.with_name(path.name.replace(VERSION, "0.30.0")))


def one_more_function(account, monkeypatch):
    monkeypatch.setitem(xlam.CATALOG, "NEWER", replace(xlam.CATALOG["ROC_AUC"], name="NEWER"))


@pytest.mark.parametrize(
    ("spoil", "said"),
    [
        (lambda account, _: account.addin.unlink(), "is not in .*install classic"),
        (lambda account, _: account.conf.unlink(), "names no Python.*install classic"),
        (lambda account, _: account.python.unlink(), "which is gone"),
        (lambda account, _: write_file(account.conf, f'"INTERPRETER_WIN","{account.home}"'), "but this"),
        (older_dlls, rf"found xlwings32-0\.30\.0\.dll.*--force-reinstall.*xlwings=={VERSION}"),
        (one_more_function, "built for another.*install classic"),
        (lambda _, patch: patch.setattr(doctor.util, "find_spec", lambda name: None), "pywin32"),
        (lambda account, _: (account.roaming.parent / doctor.STORE_OFFICE).mkdir(parents=True), "Store ed"),
    ],
)
def test_doctor_names_each_cause_alone(account, monkeypatch, spoil, said):
    install(account)
    spoil(account, monkeypatch)
    (fault,) = faults(account)
    assert re.search(said, fault)


@pytest.mark.parametrize(("folder", "said"), [("OneDrive - College", "OneDrive"), ("WindowsApps", "Store")])
def test_doctor_knows_where_python_must_not_be(account, folder, said):
    check = doctor.python_folder(replace(account, python=account.home / folder / "python.exe"))
    assert said in check.found
    assert "virtual environment" in check.mend
