"""The process that the .xlam starts: xlwings' COM server, without the libraries it would load.

`import xlwings` brings in pandas and matplotlib if they are installed, for converters that the
functions do not use. That is most of the wait for the first answer.
"""

import importlib
import sys
from types import ModuleType

UNUSED = ("pandas", "matplotlib", "PIL", "plotly", "polars")


def import_lean_xlwings() -> ModuleType:
    """xlwings, told that the unused libraries are absent. They can be imported again afterwards."""
    hidden = [name for name in UNUSED if name not in sys.modules]
    sys.modules.update(dict.fromkeys(hidden))  # type: ignore[arg-type]  # None makes an import fail
    try:
        return importlib.import_module("xlwings")
    finally:
        for name in hidden:
            del sys.modules[name]


if __name__ == "__main__":
    import_lean_xlwings().serve(sys.argv[1])
