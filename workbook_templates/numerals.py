"""Numbers as people write them: 1,200.50 and 1.200,50, $1,200, (35) and 12%."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from core.arrays import Bools, Floats
from workbook_templates.table_files import Text

# What exports and typists put for "no value". Among words these are levels like any other.
MARKERS = ("", "na", "n/a", "n.a.", "nan", "null", "none", "nil", "missing", "#n/a", "<na>", "\\n")
MARKERS += (".", "..", "-", "--", "\N{EN DASH}", "\N{EM DASH}", "?")

CURRENCY = r"(?:(?:US|[ACR])?\p{Sc}|USD|EUR|GBP|CAD|AUD|CHF)"
GAP = "[ \N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}\N{THIN SPACE}'\N{RIGHT SINGLE QUOTATION MARK}]"
MINUS = "[-\N{MINUS SIGN}\N{EN DASH}]"
OTHER_MARK = {".": ",", ",": "."}


def _pattern(decimal: str) -> str:
    mark, group = re.escape(decimal), f"(?:{re.escape(OTHER_MARK[decimal])}|{GAP})"
    whole = rf"(?:\d+|[1-9]\d{{0,2}}(?:{group}\d{{3}})+|[1-9]\d?(?:{group}\d\d)+{group}\d{{3}})"
    digits = rf"(?:{whole}(?:{mark}\d*)?|{mark}\d+)(?:[eE][-+]?\d+)?"
    money, sign = f"(?:{GAP}*{CURRENCY}{GAP}*)?", rf"(?:{MINUS}|\+)"
    amount = f"{money}{digits}(?:{GAP}?%|{money})"
    signed = rf"{sign}?{amount}|{money}{sign}{amount}|{amount}{MINUS}|{money}\({amount}\){money}"
    return f"^(?:{signed}|{CURRENCY}{GAP}*-)$"  # the last is an accountant's zero


PATTERNS = {decimal: _pattern(decimal) for decimal in OTHER_MARK}


def matching(cells: Text, pattern: str) -> Bools:
    return np.asarray(pc.match_substring_regex(cells, pattern), dtype=bool)


def markers(cells: Text) -> Bools:
    return np.asarray(pc.is_in(pc.utf8_lower(cells), pa.array(MARKERS)), dtype=bool)


def readable(cells: Text, decimal: str) -> Bools:
    """Which cells are numbers, if this is the decimal mark."""
    return matching(cells, PATTERNS[decimal])


def plain(cells: Text) -> Floats | None:
    """The quick way, for a column of bare numbers with decimal points. None for any other."""
    try:
        pc.cast(cells[:20].filter(pc.not_equal(cells[:20], "")), pa.float64())  # a failing cast is slow
        filled = pc.if_else(pc.equal(cells, ""), None, cells)
        values = np.array(pc.cast(filled, pa.float64()), dtype=float)
    except pa.ArrowInvalid:
        return None
    return None if np.isinf(values).any() else values


def parse(cells: Text, decimal: str) -> Floats:
    """The values of cells that are all `readable`."""
    negative = matching(cells, rf"^\D*(?:{MINUS}|\()|{MINUS}$")
    percent = matching(cells, "%")
    bare = pc.replace_substring_regex(cells, rf"^[^\d{decimal}]+|\D+$|[{OTHER_MARK[decimal]}]|{GAP}", "")
    bare = pc.replace_substring(pc.if_else(pc.equal(bare, ""), "0", bare), ",", ".")
    # Moving the point in the text makes 7.1% exactly 0.071, which dividing does not.
    shift = percent & ~matching(bare, "[eE]")
    bare = pc.if_else(shift, pc.binary_join_element_wise(bare, "e-2", ""), bare)
    values = np.array(pc.cast(bare, pa.float64()), dtype=float)
    values[percent & ~shift] /= 100
    return np.where(negative, 0.0 - values, values)


def currencies(cells: Text) -> Text:
    """The currency sign of each cell, or null."""
    return pc.struct_field(pc.extract_regex(cells, f"(?P<sign>{CURRENCY})"), "sign")
