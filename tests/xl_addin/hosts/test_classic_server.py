"""Every function through xlwings' own CallUDF, with values shaped as pywin32 hands them over."""

import datetime
import re
from decimal import Decimal

import pytest
from pyvbaanalysis import analyze_module

from tests.support.fake_windows import MISSING, through_call_udf
from tests.support.tour_calls import alike, native, tour_calls
from xl_addin.catalog import CATALOG

NA = -2146826246
Y = ((True,), (False,), (True,), (False,))
DAY = datetime.datetime(2024, 1, 31, tzinfo=datetime.UTC)
ODD = {
    "error": ("ROC_AUC", (Y, ((0.9,), (NA,), (0.4,), (0.1,)))),
    "currency": ("ROC_AUC", (Y, ((Decimal("9.5"),), (Decimal(5),), (Decimal(4),), (Decimal(1),)))),
    "dates": ("ROC_AUC", (Y, tuple((DAY + datetime.timedelta(days),) for days in (9, 5, 4, 1)))),
    "blank": ("TOP_K", (((0.9,), (None,), (0.4,)), 1.0)),
    "flat": ("ROC_AUC", ((1.0, 0.0, 1.0, 0.0), (0.9, 0.5, 0.4, 0.1))),  # how VBA passes {1,0,1,0}
    "row": ("TOP_K", (((0.2, 0.9, 0.4),), 1.0)),
    "empty": ("TRAPZ_AUC", (((0.0,), (1.0,)), ((0.0,), (1.0,)), None)),  # our wrapper's omitted argument
}


def as_com(argument):
    if isinstance(argument, list):
        return tuple(tuple(row) for row in argument)
    return MISSING if argument is None else float(argument) if isinstance(argument, int) else argument


@pytest.fixture(scope="module")
def report():
    calls = [(name, tuple(map(as_com, arguments))) for name, arguments in tour_calls()]
    found = through_call_udf([*calls, *ODD.values()])
    return found | {"odd": dict(zip(ODD, found["answers"][len(calls) :], strict=True))}


def test_every_function_gives_plain_pythons_answer(report):
    assert {name for name, _ in tour_calls()} == set(CATALOG)
    for (name, arguments), answer in zip(tour_calls(), report["answers"], strict=False):
        assert alike(answer, native(name, arguments)), name


def test_cells_that_only_windows_sends(report):
    odd = report["odd"]
    assert odd["error"].startswith("#INPUT! ") and "#N/A" in odd["error"]
    assert odd["currency"] == odd["dates"] == odd["flat"] == 0.75
    assert odd["blank"] == [[1.0], ["#N/A"], [0.0]]
    assert odd["row"] == [0.0, 1.0, 0.0]
    assert odd["empty"] == 0.5


def test_the_server_starts_without_the_heavy_libraries(report):
    assert report["loaded"] == []


def test_import_functions_writes_valid_vba_for_every_function(report):
    vba = '#Const App = "Microsoft Excel"\n' + report["imported"]
    assert set(re.findall(r"^Function (\w+)", vba, re.MULTILINE)) == set(CATALOG)
    assert [fault.message for fault in analyze_module(vba) if fault.severity.value == "error"] == []
    assert not re.search(r"\bclose\b", vba)
