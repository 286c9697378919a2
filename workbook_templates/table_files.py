"""From a file on disk to a grid of trimmed text, with no opinion yet on what it means."""

import csv
import io
import zipfile
import zlib
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice, zip_longest
from pathlib import Path, PurePosixPath
from typing import Any

import numpy as np
import pyarrow as pa
from pyarrow import csv as arrow_csv

from core.arrays import Ints
from core.errors import InputError

MAX_BYTES = 500_000_000
MAX_ROWS = 1_048_576
MAX_COLUMNS = 2_000
MAX_CELLS = 50_000_000

WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
TABLES = (".csv", ".tsv", ".txt", *WORKBOOKS)
SEPARATORS = ",;\t|"
HEAD = 60  # rows that are looked at to learn a file's shape

Text = Any  # a pyarrow array of strings; pyarrow has no type stubs


@dataclass(frozen=True)
class Grid:
    columns: list[Text]
    lines: Ints  # where each row is in the file, from 1
    separator: str | None  # None for a workbook


def read_grid(path: Path, sheet: str | None = None) -> Grid:
    """Errors do not name the file; the caller adds that."""
    if not path.is_file():
        raise InputError("is a folder, not a table." if path.is_dir() else "no such file.")
    _limit(path.stat().st_size, MAX_BYTES, "bytes")
    name, content = path.name, path.read_bytes()
    if name.lower().endswith(".zip"):
        name, content = _only_table(content)
    if name.lower().endswith(WORKBOOKS) or content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        return _from_workbook(content, sheet)
    return _from_text(_decode(content))


def _limit(size: int, most: int, what: str) -> None:
    if size > most:
        raise InputError(f"has more than {most:,} {what}, which is the limit. Save a part of it.")


def _limit_shape(rows: int, columns: int) -> None:
    _limit(rows, MAX_ROWS, "rows")
    _limit(columns, MAX_COLUMNS, "columns")
    _limit(rows * columns, MAX_CELLS, "cells")


def _only_table(content: bytes) -> tuple[str, bytes]:
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            tables = [member for member in archive.infolist() if _is_table(member.filename)]
            if len(tables) > 1:  # a .txt beside a table is its read-me
                tables = [table for table in tables if not table.filename.lower().endswith(".txt")]
            if len(tables) != 1:
                found = ", ".join(table.filename for table in tables[:5]) or "none"
                raise InputError(f"should hold one table, but holds {found}. Unzip it and name the file.")
            _limit(tables[0].file_size, MAX_BYTES, "bytes when unzipped")
            return tables[0].filename, archive.read(tables[0])
    except (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError):
        raise InputError("is a damaged or password-protected zip. Unzip it and name the file.") from None


def _is_table(member: str) -> bool:
    path = PurePosixPath(member)
    return path.suffix.lower() in TABLES and not path.name.startswith((".", "~$"))


def _decode(content: bytes) -> str:
    from charset_normalizer import from_bytes

    match = from_bytes(content, cp_isolation=["utf_8", "utf_16", "utf_16_le", "cp1252"], threshold=1).best()
    if match is None or "\0" in str(match):
        raise InputError("is not a table that can be read. Save it as CSV UTF-8 or as .xlsx.")
    return str(match)


def _from_text(text: str) -> Grid:
    separator = _separator(text)
    try:
        return _read_even(text, separator) or _read_uneven(text, separator)
    except csv.Error as error:
        raise InputError(f"is not a table that can be read ({error}).") from None


def _separator(text: str) -> str:
    from clevercsv import Detector

    lines = [line for line in text[:100_000].splitlines()[:HEAD] if line.strip()]
    dialect = Detector().detect("\n".join(lines), delimiters=list(SEPARATORS)) if lines else None
    return (dialect and dialect.delimiter) or ","


def _read_even(text: str, separator: str) -> Grid | None:
    """The quick way, for a file whose lines are all of one width once its title is past."""
    head = list(islice(_reader(text[:1_000_000], separator), HEAD))
    width = max(map(len, head), default=0)
    title = next((at for at, row in enumerate(head) if len(row) == width), 0)
    if len(head) < HEAD or f'{separator} "' in text:
        return None
    _limit(width, MAX_COLUMNS, "columns")
    names = [str(at) for at in range(width)]
    try:
        table = arrow_csv.read_csv(
            pa.py_buffer(text.encode()),
            arrow_csv.ReadOptions(column_names=names, skip_rows=title, block_size=1 << 23),
            arrow_csv.ParseOptions(delimiter=separator, newlines_in_values=True, ignore_empty_lines=False),
            arrow_csv.ConvertOptions(check_utf8=False, column_types=dict.fromkeys(names, pa.string())),
        )
    except pa.ArrowInvalid:
        return None
    _limit_shape(table.num_rows, width)
    return Grid(table.columns, np.arange(table.num_rows) + title + 1, separator)


def _read_uneven(text: str, separator: str) -> Grid:
    reader, rows, lines, width = _reader(text, separator), [], [1], 0
    for row in reader:
        rows.append(row)
        lines.append(reader.line_num + 1)
        width = max(width, len(row))
        _limit_shape(len(rows), width)
    columns = [strings(cells) for cells in zip_longest(*rows, fillvalue="")]
    return Grid(columns, np.array(lines[:-1], dtype=np.intp), separator)


def _reader(text: str, separator: str) -> Any:
    return csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)


def _from_workbook(content: bytes, sheet: str | None) -> Grid:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        sheets = [book.get_sheet_by_name(name) for name in book.sheet_names]
    except CalamineError:
        raise InputError(
            "is damaged, password-protected or not a workbook. Save it again as .xlsx."
        ) from None
    chosen = max(sheets, key=lambda sheet: sheet.height * sheet.width)
    _limit_shape(chosen.height, chosen.width)
    rows = chosen.to_python()
    first = chosen.start[0] + 1 if chosen.start else 1
    columns = [strings(map(_cell_text, cells)) for cells in zip(*rows, strict=True)]
    return Grid(columns, np.arange(len(rows)) + first, None)


def _cell_text(cell: object) -> str:
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0")
    return str(cell).upper() if isinstance(cell, bool) else str(cell)


def strings(cells: Iterable[str]) -> Text:
    return pa.array(list(cells), pa.string())
