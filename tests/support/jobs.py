"""Jobs for worker processes, which must be able to import them."""

import os
import subprocess
import sys
import time

from core.errors import InputError


def act(what):
    """Misbehave as told, or else return this process's id."""
    if what == "refuse":
        raise InputError("Cannot read it.")
    if what == "raise":
        raise KeyError("oops")
    if what == "die":
        os._exit(3)
    if what == "grow":
        held = b"x" * 300_000_000
        time.sleep(60)
        return len(held)
    return os.getpid()


def hang_with_child(path):
    child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(60)"])
    path.write_text(str(child.pid), encoding="utf-8")
    child.wait()
