"""A first look at a workbook: its blocks of headed columns, and the text that lies outside them."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from verifier.book import Book, Sheet
from verifier.parts import Column
from verifier.refs import Area

BLANK, TEXT, VALUE = range(3)
SHORTEST = 3  # rows under a header, for it to be a block
TALL = 80  # text in a block with more rows is data, and labels nothing
MOST_LABELS = 5000


@dataclass(frozen=True)
class Block:
    """An Excel table, or a row of headers over a plain range."""

    body: Area
    headers: tuple[str, ...]
    table: str = ""

    @property
    def columns(self) -> list[Column]:
        return [Column(header.strip(), self.body.column(at)) for at, header in enumerate(self.headers)]


@dataclass
class Survey:
    blocks: list[Block] = field(default_factory=list)
    labels: dict[Area, str] = field(default_factory=dict)

    def forget_labels_in(self, body: Area) -> None:
        """Its header row too."""
        whole = Area(body.sheet, body.top - 1, body.left, body.bottom, body.right)
        self.labels = {cell: text for cell, text in self.labels.items() if not cell.overlaps(whole)}


def survey(book: Book) -> Survey:
    found = Survey([Block(table.body, tuple(table.headers), table.name) for table in book.tables])
    for name in book.sheet_names:
        sheet = book.sheet(name)
        if not sheet.height:
            continue
        tables = [block for block in found.blocks if block.body.sheet == name]
        kinds = _kinds(sheet)
        is_label = kinds == TEXT
        for block in tables:
            kinds[_with_header(block.body)] = BLANK
        plain = list(_plain_blocks(sheet, kinds))
        found.blocks += plain
        for block in (*tables, *plain):
            is_label[_with_header(block.body)] &= block.body.height <= TALL
        for row, column in np.argwhere(is_label)[:MOST_LABELS].tolist():
            found.labels[Area.cell(name, row + 1, column + 1)] = sheet.rows[row][column].strip()
    return found


def _kinds(sheet: Sheet) -> NDArray[np.uint8]:
    kind_of: dict[type, int] = defaultdict(lambda: VALUE, {type(None): BLANK, str: TEXT})
    rows = [bytes(map(kind_of.__getitem__, map(type, row))) for row in sheet.rows]
    return np.frombuffer(bytearray().join(rows), np.uint8).reshape(sheet.height, sheet.width)


def _with_header(body: Area) -> tuple[slice, slice]:
    return slice(max(body.top - 2, 0), body.bottom), slice(body.left - 1, body.right)


def _plain_blocks(sheet: Sheet, kinds: NDArray[np.uint8]) -> Iterator[Block]:
    """Each run of text with a value beneath it, down to the first row that is empty all across."""
    over_a_value = (kinds[:-1] == TEXT) & (kinds[1:] == VALUE)
    for row in np.flatnonzero(over_a_value.any(axis=1))[:MOST_LABELS].tolist():
        edges = np.flatnonzero(np.diff(kinds[row] == TEXT, prepend=False, append=False)).tolist()
        for left, right in zip(edges[::2], edges[1::2], strict=True):
            if not over_a_value[row, left:right].any():
                continue
            height = int(np.append(kinds[row + 1 :, left:right].any(axis=1), False).argmin())
            if height >= SHORTEST:
                body = Area(sheet.name, row + 2, left + 1, row + 1 + height, right)
                yield Block(body, tuple(sheet.rows[row][left:right]))
                if height > TALL:
                    kinds[_with_header(body)] = BLANK
