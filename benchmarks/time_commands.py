"""Whole commands on the sample lab, start-up included."""

import subprocess
import sys
import tempfile
from functools import partial

from benchmarks.race import Race

FULL = "29,881 rows"
COMMANDS = [
    ("build", FULL),
    ("build churn --out churn", "7,043 rows"),
    ("verify lab/key.xlsx", FULL),
    ("verify lab/key.xlsx --html report.html", FULL),
    ("new lab/data.csv --outcome bad_ar --force", FULL),
    ("install lite --out addin --force", ""),
]


def python(folder, *arguments):
    return partial(subprocess.run, [sys.executable, *arguments], cwd=folder, check=True, capture_output=True)


def races():
    with tempfile.TemporaryDirectory() as folder:
        usual = {"importing pandas and statsmodels": python(folder, "-c", "import pandas, statsmodels.api")}
        yield Race("`--help`", "", python(folder, "-m", "logitsheet", "--help"), usual, repeats=3)
        for command, size in COMMANDS:
            yield Race(f"`{command}`", size, python(folder, "-m", "logitsheet", *command.split()), repeats=2)
