"""Rewrites the reference at the end of functions.md from the functions' own help.

Run it as `python docs/make_reference.py`. A test fails while the page is out of date.
"""

import re
from pathlib import Path

from xl_addin import functions  # noqa: F401  (fills the catalog)
from xl_addin.catalog import CATALOG

PAGE = Path(__file__).with_name("functions.md")
HEADING = "## Reference\n"


def entry(function):
    signature = ", ".join(f"[{a.name}]" if a.optional else a.name for a in function.arguments)
    arguments = "".join(f"- `{a.name}`: {literal(a.help)}\n" for a in function.arguments)
    return f"\n### {function.name}({signature})\n\n{function.summary}\n\n{arguments}"


def literal(text):
    return re.sub(r"\{.*\}", r"`\g<0>`", text)


def page():
    manual = PAGE.read_text(encoding="utf-8").partition(HEADING)[0]
    return manual + HEADING + "".join(map(entry, CATALOG.values()))


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
