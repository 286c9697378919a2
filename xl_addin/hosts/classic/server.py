"""The process that the .xlam starts: xlwings' COM server, without the libraries it would load.

`import xlwings` brings in pandas and matplotlib if they are installed, for converters that the
functions do not use. That is most of the wait for the first answer.
"""

import contextlib
import sys
from collections.abc import Iterator

UNUSED = ("pandas", "matplotlib", "PIL", "plotly", "polars")


@contextlib.contextmanager
def unused_hidden() -> Iterator[None]:
    """Inside, the unused libraries seem absent. They can be imported again afterwards."""
    hidden = [name for name in UNUSED if name not in sys.modules]
    sys.modules.update(dict.fromkeys(hidden))  # type: ignore[arg-type]  # None makes an import fail
    try:
        yield
    finally:
        for name in hidden:
            del sys.modules[name]


if __name__ == "__main__":
    with unused_hidden():
        import xlwings
    xlwings.serve(sys.argv[1])
