"""How a workbook holds calls to the functions, which is different for every host."""

import re
from collections.abc import Iterable

from xl_addin import functions  # noqa: F401  (fills the catalog)
from xl_addin.catalog import CATALOG
from xl_addin.hosts import Host
from xl_addin.hosts.calc import oxt
from xl_addin.hosts.classic import link
from xl_addin.hosts.lite import embed
from xl_addin.hosts.package import Package

PREFIXES = {Host.classic: link.PREFIX, Host.lite: embed.PREFIX, Host.calc: f"{oxt.SERVICE}."}
# Text, and column names in brackets, are matched only so that a name inside them is passed over.
CALL = re.compile(rf""""[^"]*"|\[(?:'.|[^][])*\]|\b({"|".join(CATALOG)})\(""")


def stored_formula(host: Host, formula: str) -> str:
    """The formula as the file holds it, given the formula as a user types it."""
    return CALL.sub(lambda found: PREFIXES[host] + found[0] if found[1] else found[0], formula)


def attach(workbook: bytes, host: Host, formulas: Iterable[str], scikit_learn: bool = False) -> bytes:
    """The saved workbook, with what `host` needs in order to compute these formulas in it."""
    if host is Host.calc:
        return workbook
    called = sorted({name for formula in formulas for name in CALL.findall(formula) if name})
    package = Package(workbook)
    if host is Host.lite:
        embed.embed(package, called, scikit_learn)
    elif called:
        link.link(package, called)
    return package.to_bytes()
