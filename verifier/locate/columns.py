"""The data: which block holds it, and which of its columns are the outcome, the scores and the flags."""

from collections.abc import Callable, Iterable
from dataclasses import replace

import numpy as np

from verifier.book import Book, CellError
from verifier.locate.survey import Block
from verifier.locate.words import OUTCOME, PREDICTION, PROBABILITY, SCORE, WORKING, has, same_name
from verifier.outcomes import read_outcomes
from verifier.parts import COUNTS, Column, Sweep
from verifier.precedents import precedents
from verifier.refs import Area, RefError

SAMPLE = 300  # rows looked at, to tell what kind of column it is


def counted_ranges(book: Book, sweeps: Iterable[Sweep]) -> list[Area]:
    """The long ranges that the counts read: the outcome and the scores."""
    counts = [area for sweep in sweeps for role, area in sweep.columns.items() if role in COUNTS]
    return [
        area for count in counts for area in precedents(book, count) if area.height > 2 and area.width == 1
    ]


def is_binary(book: Book, column: Column) -> bool:
    """Of a column of errors, only the formula can tell."""
    cells = book.cells(_sample(column.area))
    filled = [cell for cell in cells if cell is not None and not isinstance(cell, CellError)]
    return bool(np.isfinite(read_outcomes(filled)).mean() > 0.8) if filled else _is_a_comparison(book, column)


def _sample(area: Area) -> Area:
    return replace(area, bottom=min(area.bottom, area.top + SAMPLE))


def find_outcome(book: Book, blocks: list[Block], counted: list[Area], terms: set[str], name: str) -> Column:
    """`terms` are the names that label coefficients, and `name` is the lab's for its outcome."""
    with_binary = [block for block in blocks if any(is_binary(book, column) for column in block.columns)]
    if not with_binary:
        raise RefError(
            f"Found no column of 0s and 1s under a header in {book.name}. "
            "If its numbers are stored as text, convert them. Or name the columns with --outcome and --score."
        )
    tallest = max(block.body.height for block in with_binary)
    home = {column: block for block in with_binary for column in block.columns if is_binary(book, column)}

    def is_worked_on(block: Block) -> bool:
        beside = [
            other
            for other in blocks
            if (other.body.sheet, other.body.top) == (block.body.sheet, block.body.top)
        ]
        return any(looks_like_scores(book, column) for other in beside for column in other.columns)

    candidates = _narrow(
        list(home),
        lambda column: not _looks_like_flags(column),
        lambda column: (
            any(column.area.overlaps(area) for area in counted) and not _is_a_comparison(book, column)
        ),
        lambda column: home[column].table.casefold() == "datatable",
        lambda column: is_worked_on(home[column]),
        lambda column: column.area.height > 0.9 * tallest,
        lambda column: same_name(column.name) == same_name(name),
        lambda column: not _is_a_comparison(book, column),
        lambda column: has(column.name, OUTCOME) and same_name(column.name) not in terms,
        lambda column: same_name(column.name) not in terms,
        lambda column: not _feeds_a_score(book, column, home[column]),
    )
    if any(not _is_a_copy(book, column, candidates[0]) for column in candidates):
        raise ambiguous("the outcome", candidates, "--outcome")
    filled = np.flatnonzero(np.isfinite(read_outcomes(book.cells(candidates[0].area))))
    return Column(
        candidates[0].name, replace(candidates[0].area, bottom=candidates[0].area.top + int(filled[-1]))
    )


def ambiguous(what: str, candidates: list[Column], option: str) -> RefError:
    listed = ", ".join(f"{column.area} ({column.name})" for column in candidates[:8])
    return RefError(
        f"Cannot tell which column is {what}: {listed}{', ...' * (len(candidates) > 8)}. Name it with {option}."
    )


def _narrow(candidates: list[Column], *signs: Callable[[Column], bool]) -> list[Column]:
    """Keep those that show each sign in turn, unless none does."""
    for sign in signs:
        if len(candidates) > 1:
            candidates = [column for column in candidates if sign(column)] or candidates
    return candidates


def _looks_like_flags(column: Column) -> bool:
    return has(column.name, PREDICTION)


def _is_a_comparison(book: Book, column: Column) -> bool:
    return any(sign in (book.formula(column.area) or "") for sign in "<>")


def _feeds_a_score(book: Book, column: Column, block: Block) -> bool:
    scores = [other for other in block.columns if looks_like_scores(book, other)]
    return any(column in sources(book, score, block.columns)[0] for score in scores)


def columns_beside(book: Book, outcome: Column, blocks: list[Block], counted: list[Area]) -> list[Column]:
    """The columns in line with the outcome, and worked columns of the same length anywhere."""
    rows, columns = outcome.area, []
    for block in sorted(blocks, key=lambda block: (block.body.sheet != rows.sheet, block.body.left)):
        in_line = (
            block.body.sheet == rows.sheet
            and block.body.top == rows.top
            and block.body.height > rows.height / 2
        )
        if not (in_line or block.body.overlaps(rows) or block.body.height == rows.height):
            continue
        for column in block.columns:
            top = rows.top if in_line or block.body.overlaps(rows) else column.area.top
            area = replace(column.area, top=top, bottom=top + rows.height - 1)
            is_used = any(area.overlaps(other) for other in counted) or book.formula(area)
            if area.top == rows.top and area.sheet == rows.sheet or is_used:
                columns.append(Column(column.name, area))
    return columns


def looks_like_scores(book: Book, column: Column) -> bool:
    """Data has columns with names like credit_score too, so a vague name needs a formula or small values."""
    if has(column.name, WORKING) or not has(column.name, PROBABILITY | PREDICTION | SCORE):
        return False
    if is_binary(book, column) and (_is_a_comparison(book, column) or not has(column.name, PROBABILITY)):
        return False
    if book.formula(column.area) or has(column.name, PROBABILITY):
        return True
    return bool((np.abs(book.numbers(_sample(column.area))) < 2).mean() > 0.9)


def sources(book: Book, column: Column, data: list[Column]) -> tuple[list[Column], list[Area]]:
    """The columns of its own row that a formula reads, and the loose cells. Helper columns are seen through."""
    columns: list[Column] = []
    loose: list[Area] = []
    queue = [column]
    for worked in queue:
        for area in precedents(book, _first_formula(book, worked.area)):
            read = [other for other in data if other.area.overlaps(area)]
            if not read and area not in loose:
                loose.append(area)
            for other in read if area.height == 1 else []:
                if other not in queue and other not in columns:
                    (queue if _is_a_helper(book, other, data) else columns).append(other)
    return [other for other in data if other in columns], loose


def _first_formula(book: Book, area: Area) -> Area:
    """The first cell may be the one that was typed over."""
    return area.at(0) if book.formula(area) else area.at(1)


def _is_a_helper(book: Book, column: Column, data: list[Column], depth: int = 3) -> bool:
    """A step on the way to a score, such as the log-odds, and not a predictor such as a dummy."""
    if depth == 0 or (_is_a_comparison(book, column) and is_binary(book, column)):
        return False
    areas = precedents(book, _first_formula(book, column.area))
    read = [other for other in data if other != column and any(other.area.overlaps(area) for area in areas)]
    is_weighted = len(read) > 2 or (
        bool(read) and sum(area.height * area.width for area in areas) > len(read) + 1
    )
    return is_weighted or any(_is_a_helper(book, other, data, depth - 1) for other in read)


def find_scores(book: Book, data: list[Column], counted: list[Area], terms: set[str]) -> list[Column]:
    """The last column of each chain of score formulas, or the one in it that the counts use."""
    others = [column for column in data if same_name(column.name) not in terms]
    compared = [
        area
        for column in others
        if _is_a_comparison(book, column) and _looks_like_flags(column)
        for area in precedents(book, column.area)
    ]
    used = [
        column
        for column in others
        if any(column.area.overlaps(area) for area in counted + compared)
        and not has(column.name, WORKING)
        and (
            not is_binary(book, column)
            or has(column.name, PROBABILITY | SCORE)
            and not _is_a_comparison(book, column)
        )
    ]
    named = [column for column in others if column not in used and looks_like_scores(book, column)]
    chains = {column: _chain(book, column, data) for column in used + named}
    spare = [
        column
        for column in named
        if not any(column in chains[other] for other in chains if other != column)
        and not any(
            other in chains[column] and len(chains[column]) > 1 and not _is_a_copy(book, column, other)
            for other in used
        )
    ]
    if not used and len(spare) > 1 and not any(book.formula(column.area) for column in spare) and not terms:
        raise ambiguous("the score", spare, "--score")
    return [column for column in data if column in used or column in spare]


def _is_a_copy(book: Book, column: Column, other: Column) -> bool:
    return book.cells(column.area) == book.cells(other.area)


def _chain(book: Book, column: Column, data: list[Column]) -> list[Column]:
    """It, and every column of its row that it is worked from."""
    chain = [column]
    for worked in chain:
        areas = [area for area in precedents(book, worked.area) if area.height == 1]
        chain += [
            other for other in data if other not in chain and any(other.area.overlaps(area) for area in areas)
        ]
    return chain


def find_flags(book: Book, data: list[Column], outcome: Column, scores: list[Column]) -> list[Column]:
    """0/1 columns that are worked from a score alone, or that have no formula and are named as predictions."""

    def is_flags(column: Column) -> bool:
        read = precedents(book, _first_formula(book, column.area))
        if not read:
            return _looks_like_flags(column) and (is_binary(book, column) or book.value(column.area) is None)
        on_a_score = any(area.overlaps(score.area) for area in read for score in scores)
        return on_a_score and is_binary(book, column) and not any(map(outcome.area.overlaps, read))

    return [
        column
        for column in data
        if column not in scores and not has(column.name, WORKING) and is_flags(column)
    ]
