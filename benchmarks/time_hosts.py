"""The hosts: a first answer in a new process, and calls through CallUDF, Pyodide and a real Calc.

A peer is the function that a user would write for the same host, with statsmodels or scikit-learn.
COM itself is stubbed, so what Excel spends on handing the cells over is in neither time.
"""

import contextlib
import functools
import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np

from benchmarks.race import Race
from tests.support.calc import logitsheet, own_profile, running_calc
from tests.support.lite import run_in_pyodide
from xl_addin.hosts.lite.bundle import build_main

ROOT = Path(__file__).parents[1]
SIZES = (300, 30_000, 300_000)

OURS = """
from tests.support.fake_windows import windows_server
from xl_addin.hosts.classic.server import unused_hidden
with unused_hidden():
    server, module = windows_server(), "xl_addin.functions"
"""
PEER = """
from tests.support.fake_windows import windows_server
server, module = windows_server(), "benchmarks.usual_udf"
"""
ANSWER = """
import pickle, sys, time
cells = pickle.load(sys.stdin.buffer)
for _ in range(int(sys.argv[1])):
    start = time.perf_counter()
    assert len(server.CallUDF(module, "LOGIT_FIT", cells)) > 5
print(time.perf_counter() - start)
"""


@functools.cache
def cells(rows):
    """The outcome and five predictors with their headers, as tuples of rows."""
    random = np.random.default_rng(rows)
    x = random.normal(size=(rows, 5)).round(4)
    y = (x @ [0.8, -0.5, 0.3, 0, 0.1] + random.logistic(size=rows) > 1).astype(float)
    return (("y",), *((value,) for value in y.tolist())), (tuple("abcde"), *map(tuple, x.tolist()))


def last_call_seconds(start, rows, calls):
    command = [sys.executable, "-c", start + ANSWER, str(calls)]
    given = pickle.dumps(cells(rows))
    return float(subprocess.run(command, input=given, stdout=subprocess.PIPE, cwd=ROOT, check=True).stdout)


def classic_races():
    for rows in SIZES[:2]:
        ours, peer = (functools.partial(last_call_seconds, start, rows, 1) for start in (OURS, PEER))
        yield Race(
            "First answer, new process", f"{rows:,} rows", ours, {"xlwings + statsmodels": peer}, repeats=3
        )
    for rows in SIZES:
        ours, peer = (functools.partial(last_call_seconds, start, rows, 2) for start in (OURS, PEER))
        peers = {"xlwings + statsmodels": peer}
        yield Race("LOGIT_FIT through CallUDF", f"{rows:,} rows", ours, peers, repeats=2, self_timed=True)


def pyodide_report(*calls):
    report = run_in_pyodide(build_main(), calls)
    assert not any(str(answer).startswith("#") for answer in report["answers"])
    return report


def pyodide_seconds(name, rows):
    """After a small call to warm up. statsmodels has no wheel for this Pyodide, so there is no peer."""
    calls = [
        (name, [y, x if name == "LOGIT_FIT" else [row[:1] for row in x]]) for y, x in map(cells, (300, rows))
    ]
    return pyodide_report(*calls)["seconds"][-1]


def lite_races():
    once = {"repeats": 1, "self_timed": True}
    yield Race("Lite: load main.py and numpy", "", lambda: pyodide_report()["load_seconds"], **once)
    for name in ("LOGIT_FIT", "THRESHOLD_SWEEP"):
        for rows in SIZES[1:]:
            yield Race(
                f"Lite: {name}", f"{rows:,} rows", functools.partial(pyodide_seconds, name, rows), **once
            )


def calc_races():
    with contextlib.ExitStack() as stack:

        @functools.cache
        def office():
            profile, environment = stack.enter_context(own_profile())
            with contextlib.chdir(profile.parent):
                logitsheet(environment, "install", "calc").check_returncode()
            return stack.enter_context(running_calc(profile))

        @functools.lru_cache(1)
        def filled(rows):
            calc, (y, x) = office(), cells(rows)
            calc.open()
            calc.put(f"A1:F{rows + 1}", [outcome + row for outcome, row in zip(y, x, strict=True)])
            return calc

        def seconds(formula, rows):
            filled(rows).enter("H1:V102", "=" + formula.format(rows + 1))
            assert office().get("H1")[0][0] in ("Term", "Threshold")
            return office().recalculate()

        for rows in SIZES:
            for formula in ("LOGIT_FIT(A1:A{0};B1:F{0})", "THRESHOLD_SWEEP(A1:A{0};B1:B{0})"):
                job = functools.partial(seconds, formula, rows)
                yield Race(
                    f"Calc: {formula.partition('(')[0]}", f"{rows:,} rows", job, repeats=2, self_timed=True
                )


def races():
    yield from classic_races()
    yield from lite_races()
    yield from calc_races()
