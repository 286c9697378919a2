"""xlwings' real COM server and wrapper generator, with pywin32 stubbed so that they load anywhere.

The stubs change a process for good, so `windows_server` is only ever called in a process of its own.
"""

import ctypes
import importlib
import pickle
import subprocess
import sys
import types
from pathlib import Path
from unittest import mock

MISSING = -2147352572  # what VBA sends for an argument that was left out
PYWIN32 = (
    "pythoncom", "pywintypes", "win32api", "win32con", "win32event", "win32gui", "win32process",
    "win32timezone", "win32com", "win32com.client", "win32com.server", "win32com.server.dispatcher",
    "win32com.server.policy", "win32com.server.util",
)  # fmt: skip


class Stub(types.ModuleType):
    """Has any attribute."""

    def __getattr__(self, name):
        if name.startswith("__"):
            raise AttributeError(name)
        setattr(self, name, sys.modules.get(f"{self.__name__}.{name}") or mock.MagicMock())
        return getattr(self, name)


def not_wrapped(value):
    raise ValueError("not a wrapped Python object")


def stub_pywin32():
    sys.modules.update({name: Stub(name) for name in PYWIN32})
    sys.modules["pythoncom"].__file__ = "pythoncom.dll"
    sys.modules["pywintypes"].TimeType = type("TimeType", (), {})
    sys.modules["pywintypes"].com_error = type("com_error", (Exception,), {})
    for name in ("CDispatch", "DispatchBaseClass", "CoClassBaseClass"):
        setattr(sys.modules["win32com.client"], name, type(name, (), {}))
    sys.modules["win32com.server.util"].unwrap = not_wrapped


def windows_server():
    """The object that VBA's `XLPy` stands for."""
    xw = importlib.import_module("xlwings")
    stub_pywin32()
    with mock.patch.multiple(ctypes, create=True, oledll=Stub("ole"), windll=Stub("win"), PyDLL=mock.Mock()):
        engine = importlib.import_module("xlwings._xlwindows").engine
        server = importlib.import_module("xlwings.com_server")
    xw.engines.add(xw.Engine(impl=engine))
    xw.engines.active = xw.engines["excel"]
    xw.func, xw.arg, xw.ret = xw.udfs.xlfunc, xw.udfs.xlarg, xw.udfs.xlret
    return server.XLPython()


def through_call_udf(calls):
    """The report of call_udf.py on `calls`, a list of (name, arguments)."""
    command, root = [sys.executable, "-m", "tests.support.call_udf"], Path(__file__).parents[2]
    done = subprocess.run(command, input=pickle.dumps(calls), capture_output=True, cwd=root, check=False)
    assert done.returncode == 0, done.stderr.decode()
    return pickle.loads(done.stdout)
