"""A real LibreOffice with a profile of its own, for the extension's tests and timings."""

import contextlib
import json
import os
import shlex
import subprocess
import sys
import tempfile
import uuid
from pathlib import Path

import psutil

from tests.support.needs import lacking, program

UNO_PYTHON = "/usr/bin/python3"


@contextlib.contextmanager
def own_profile():
    """Yields a profile's folder, and an environment whose `unopkg` works on that profile alone.

    unopkg installs nothing for root, so under root it is run as an ordinary user.
    """
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        folder.chmod(0o777)
        as_user = ""
        if os.geteuid() == 0:
            as_user = f"{program('setpriv')} --reuid=65534 --regid=65534 --clear-groups"
        profile = folder / "profile"
        (folder / "unopkg").write_text(
            f'#!/bin/sh\nchmod -R a+rwX "$TMPDIR" 2>/dev/null\ncd "$TMPDIR"\nHOME="$TMPDIR" exec {as_user} '
            f'{shlex.quote(program("unopkg"))} "$@" -env:UserInstallation={profile.as_uri()}\n',
            encoding="utf-8",
        )
        (folder / "unopkg").chmod(0o755)
        yield profile, {**os.environ, "PATH": f"{folder}{os.pathsep}{os.environ['PATH']}", "TMPDIR": name}


def logitsheet(environment, *arguments):
    command = [sys.executable, "-m", "logitsheet", *map(str, arguments)]
    return subprocess.run(command, env=environment, capture_output=True, encoding="utf-8", check=False)


class Calc:
    """Has the methods of calc_driver.Driver."""

    def __init__(self, office, driver):
        self.office, self.driver = office, driver

    def __getattr__(self, action):
        def ask(*arguments):
            print(json.dumps([action, *arguments]), file=self.driver.stdin, flush=True)
            return json.loads(self.driver.stdout.readline())

        return ask

    def workers(self):
        """The processes that the extension has started in this LibreOffice."""
        children = psutil.Process(self.office.pid).children(recursive=True)
        return [child for child in children if "xl_addin.hosts.calc.worker" in child.cmdline()]


@contextlib.contextmanager
def running_calc(profile):
    if subprocess.run([program(UNO_PYTHON), "-c", "import uno"], check=False).returncode:
        lacking("needs python3-uno")
    pipe = uuid.uuid4().hex
    options = [f"-env:UserInstallation={profile.as_uri()}", "--headless", f"--accept=pipe,name={pipe};urp;"]
    script = [UNO_PYTHON, "-I", Path(__file__).with_name("calc_driver.py"), pipe]
    # As from the desktop. Debian's LibreOffice takes the first python3 on the PATH for its own.
    desktop = {**os.environ, "PATH": os.defpath}
    with (
        subprocess.Popen([program("soffice"), *options, "--norestore"], env=desktop) as office,
        subprocess.Popen(script, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8") as driver,
    ):
        calc = Calc(office, driver)
        try:
            yield calc
        finally:
            with contextlib.suppress(OSError, ValueError, subprocess.TimeoutExpired):
                calc.quit()
                office.wait(20)
            if office.poll() is None:
                for process in [*psutil.Process(office.pid).children(recursive=True), office]:
                    process.kill()
