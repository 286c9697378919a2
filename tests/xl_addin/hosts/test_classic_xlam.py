import re
import warnings
from importlib import resources, util
from pathlib import Path

import pytest
from pyvbaanalysis import analyze_workbook

from tests.support.validity import schema_errors
from xl_addin.catalog import CATALOG
from xl_addin.hosts.classic import xlam

PYTHON = Path(r"C:\Users\Zoë & 李\venv\Scripts\python.exe")


@pytest.fixture(scope="module")
def addin(tmp_path_factory):
    path = tmp_path_factory.mktemp("xlam") / "logitsheet.xlam"
    path.write_bytes(xlam.build_xlam(PYTHON))
    return path


@pytest.fixture(scope="module")
def vba(addin):
    """Read back by another library than the one that wrote it."""
    with warnings.catch_warnings(action="ignore"):  # oletools uses pyparsing's old names
        from oletools.olevba import VBA_Parser

    parser = VBA_Parser(str(addin))
    code = "\n".join(source for *_, source in parser.extract_macros())
    parser.close()
    return code.replace("\r\n", "\n")


def test_it_lints_clean_and_is_a_valid_file(addin):
    assert {name: faults for name, faults in analyze_workbook(addin).items() if faults} == {}
    assert schema_errors(addin) == []


def test_every_function_has_a_wrapper_and_its_help(vba):
    for name, function in CATALOG.items():
        (parameters,) = re.findall(rf"Public Function {name}\((.*)\)", vba)
        assert ["Optional" in p for p in parameters.split(",")] == [a.optional for a in function.arguments]
        assert f'{name} = ToCells(XLPy.CallUDF("xl_addin.functions", "{name}", Array(' in vba
        for text in (function.summary, *(argument.help for argument in function.arguments)):
            assert len(text) <= 255
            assert xlam.quoted(text) in vba
    assert "CVErr(xlErrNA)" in vba


def test_it_keeps_within_vbas_limits(vba):
    assert vba.isascii()
    assert max(map(len, vba.splitlines())) < 1023
    assert max(run.count("\n") for run in re.findall(r"(?:.* _\n)+", vba)) < 25


def test_the_dll_is_declared_as_xlwings_declares_it(vba):
    theirs = resources.files("xlwings").joinpath("xlwings_custom_addin.bas").read_text(encoding="utf-8")
    ours = re.findall(r"Declare PtrSafe Function XLPyDLL.*", vba)
    assert len(ours) == 2
    assert all(declaration in theirs for declaration in ours)


def test_no_workbook_can_choose_the_program_that_runs(vba):
    assert "ActiveWorkbook" not in vba
    assert 'Interpreter = "C:\\Users\\Zo" & ChrW(235) & " & " & ChrW(26446) & "\\venv' in vba
    assert util.find_spec(re.search(r" -P -m (\S+) \$\(CLSID\)", vba)[1])
