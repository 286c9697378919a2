"""Answers pickled calls through xlwings' own CallUDF, started as the .xlam starts it. Run as a program."""

import io
import pickle
import sys
import types

from tests.support.fake_windows import windows_server
from xl_addin.hosts.classic.server import UNUSED, unused_hidden

MODULE = "xl_addin.functions"

if __name__ == "__main__":
    with unused_hidden():
        server = windows_server()
    xw = sys.modules["xlwings"]
    report = {"loaded": [name for name in UNUSED if name in sys.modules], "answers": []}
    for name, arguments in pickle.load(sys.stdin.buffer):
        report["answers"].append(server.CallUDF(MODULE, name, arguments))
    imported = io.StringIO()  # what the Import Functions button would write
    xw.udfs.generate_vba_wrapper(MODULE, sys.modules[MODULE], imported, types.SimpleNamespace(Name="a.xlsm"))
    pickle.dump(report | {"imported": imported.getvalue()}, sys.stdout.buffer)
