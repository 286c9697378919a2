"""The UNO component that Calc calls. It is copied into the extension, and runs only there."""

from __future__ import annotations

from typing import Any

import unohelper
from logitsheet_pipe import Worker
from logitsheet_settings import COMMAND, FUNCTIONS, SERVICE
from org.logitsheet import XFunctions

WORKER = Worker(COMMAND)


class Functions(unohelper.Base, XFunctions):  # type: ignore[misc]
    """Has a method for every function in the settings. Names and help come from the .xcu file."""

    def __init__(self, context: object) -> None:
        pass


def method(name: str) -> Any:
    return lambda self, *arguments: WORKER.call(name, arguments)


for function in FUNCTIONS:
    setattr(Functions, function, method(function))

g_ImplementationHelper = unohelper.ImplementationHelper()
g_ImplementationHelper.addImplementation(Functions, SERVICE, (SERVICE,))
