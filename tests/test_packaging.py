"""The main job, from an install outside the checkout that has only the declared dependencies."""

import json
import os
import subprocess
import sys

from tests.support.needs import ROOT, lacking, program


def run(*command, cwd):
    done = subprocess.run(
        command, cwd=cwd, capture_output=True, encoding="utf-8", errors="replace", check=False
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_a_wheel_and_a_git_url_each_run_the_main_job(tmp_path):
    program("git")
    if not (ROOT / ".git").exists():
        lacking("needs a git checkout")
    uv, programs = (sys.executable, "-m", "uv"), tmp_path / "env" / ("Scripts" if os.name == "nt" else "bin")
    run(*uv, "build", "--wheel", "--python", sys.executable, "--out-dir", tmp_path, cwd=ROOT)
    run(*uv, "venv", "--python", sys.executable, "env", cwd=tmp_path)
    install = [*uv, "pip", "install", "--python", "env", "--reinstall-package", "logitsheet"]
    for out, source in [
        ("wheel", next(tmp_path.glob("*.whl"))),
        ("git", f"logitsheet @ git+{ROOT.as_uri()}"),
    ]:
        run(*install, "--constraint", ROOT / "constraints.txt", source, cwd=tmp_path)
        assert "synthetic" in run(programs / "logitsheet", "build", "--out", out, cwd=tmp_path)
        verify = programs / "logitsheet", "verify", f"{out}/key.xlsx", "--json", "--html", f"{out}.html"
        result = json.loads(run(*verify, cwd=tmp_path))
        assert (result["status"], result["comparison"]["rows"]) == ("ok", 29_881)
    for host in "classic", "lite", "calc":
        run(programs / "logitsheet", "install", host, "--out", host, cwd=tmp_path)
        assert len(list((tmp_path / host).iterdir())) == 2
