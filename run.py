"""Runs logitsheet from a checkout, after setting up what it needs in .venv.

python run.py build        any logitsheet command
python run.py test         the tests; further arguments go to pytest
python run.py lint         ruff, mypy and import-linter
python run.py bench        the speed table
"""

import hashlib
import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PROGRAMS = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")
PYTHON = str(PROGRAMS / "python")
TASKS = {
    "test": [[PYTHON, "-m", "pytest", "-n", "auto", "--maxprocesses", "4"]],
    "lint": [
        [PYTHON, "-m", "ruff", "check"],
        [PYTHON, "-m", "ruff", "format", "--check"],
        [PYTHON, "-m", "mypy"],
        [str(PROGRAMS / "lint-imports")],
    ],
    "bench": [[PYTHON, "-m", "benchmarks"]],
}


def set_up(extra: str) -> None:
    """Install the project with the pinned versions, unless that is already done."""
    wanted = b"".join((ROOT / name).read_bytes() for name in ("pyproject.toml", "constraints.txt"))
    stamp = ENVIRONMENT / f"ready-{extra}{hashlib.sha256(wanted + bytes(ROOT)).hexdigest()[:12]}"
    if stamp.exists():
        return
    print(f"Setting up {ENVIRONMENT}. This takes a few minutes, once.", file=sys.stderr, flush=True)
    subprocess.run([sys.executable, "-m", "venv", str(ENVIRONMENT)], check=True)
    project = ["--constraint", "constraints.txt", "--editable", f".[{extra}]" if extra else "."]
    pip = [PYTHON, "-m", "pip", "--disable-pip-version-check", "install", "--quiet"]
    subprocess.run([*pip, *project], check=True, cwd=ROOT, stdout=sys.stderr)
    stamp.touch()


def main(arguments: list[str]) -> None:
    if arguments and arguments[0] in TASKS:
        set_up(arguments[0])
        for command in TASKS[arguments[0]]:
            subprocess.run([*command, *arguments[1:]], check=True, cwd=ROOT)
    else:
        set_up("")
        subprocess.run([str(PROGRAMS / "logitsheet"), *arguments], check=True)


if __name__ == "__main__":
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("logitsheet needs Python 3.11 or later.")
    try:
        main(sys.argv[1:])
    except subprocess.CalledProcessError as error:
        sys.exit(error.returncode)
    except KeyboardInterrupt:
        sys.exit(130)
