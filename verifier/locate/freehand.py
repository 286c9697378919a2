"""A workbook that its author laid out, from the handout or from nothing."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from verifier.book import Book
from verifier.locate.cells import Labelled, find_costs, find_matrices, labelled_cells
from verifier.locate.coefficients import find_regressions
from verifier.locate.columns import columns_beside, counted_ranges, find_flags, find_outcome, find_scores
from verifier.locate.explicit import Named, named_outcome, named_predictors, named_score
from verifier.locate.models import find_models
from verifier.locate.survey import Survey, survey
from verifier.locate.sweeps import find_sweeps, name_by_values
from verifier.locate.words import same_name
from verifier.outcomes import read_outcomes
from verifier.parts import COUNTS, Model, Parts, Sweep
from verifier.precedents import precedents, reach
from verifier.refs import Area

Item = TypeVar("Item")
RESULTS = ("auc", "optimal_threshold", "optimal_net")


def locate_freehand(book: Book, named: Named, outcome_name: str) -> Parts:
    seen = survey(book)
    sweeps = find_sweeps(book, seen.blocks)
    for sweep in sweeps:
        seen.forget_labels_in(sweep.body) if sweep.body else None
    blocks = [block for block in seen.blocks if not any(_is_only(block.body, sweep) for sweep in sweeps)]
    counted = counted_ranges(book, sweeps)
    if named.outcome:
        outcome = named_outcome(book, named.outcome)
    else:
        every_column = [column for block in blocks for column in block.columns]
        terms = {same_name(c.name) for r in find_regressions(book, seen, every_column) for c in r.predictors}
        outcome = find_outcome(book, blocks, counted, terms, outcome_name)
    data = [
        c
        for c in columns_beside(book, outcome, blocks, counted)
        if not any(s.body and s.body.overlaps(c.area) for s in sweeps)
    ]
    parts = Parts("other", outcome, data, [])
    _add_models(book, parts, seen, named, counted)
    _add_sweeps(book, parts, sweeps, bool(named.score))
    _add_cells(book, parts, seen, bool(named.score))
    return parts


def _is_only(body: Area, sweep: Sweep) -> bool:
    return sweep.body is not None and body.overlaps(sweep.body) and body.height < 2 * sweep.body.height


def _add_models(book: Book, parts: Parts, seen: Survey, named: Named, counted: list[Area]) -> None:
    predictors = named_predictors(book, named.predictors, parts.outcome) if named.predictors else []
    score = named_score(book, named.score, parts.outcome) if named.score else None
    given = {column.area: column for column in (parts.outcome, *predictors, *([score] if score else []))}
    parts.data = list(({column.area: column for column in parts.data} | given).values())
    for column in parts.data:
        seen.forget_labels_in(column.area)
    regressions = find_regressions(book, seen, parts.data)
    terms = {same_name(column.name) for regression in regressions for column in regression.predictors}
    others = [column for column in parts.data if column != parts.outcome]
    scores = [score] if score else find_scores(book, others, counted, terms)
    parts.models = find_models(book, parts.outcome, parts.data, scores, regressions, predictors)[
        : 1 if score else None
    ]
    if predictors and not parts.models:
        parts.models = [Model(predictors=predictors)]
    predictors = [column for model in parts.models for column in model.predictors]
    flags = find_flags(book, [c for c in others if c not in predictors], parts.outcome, scores)
    flags = [flag for flag in flags if not score or book.formula(flag.area)]
    for model, flag in _pair(book, parts, flags, lambda flag: [flag.area], bool(score)):
        model.classes = flag
        loose = [
            area for area in precedents(book, flag.area) if not any(area.overlaps(c.area) for c in parts.data)
        ]
        model.cutoff = loose[0] if len(loose) == 1 and loose[0].height == loose[0].width == 1 else None
    residuals = [
        block.columns[1]
        for block in seen.blocks
        if block.headers[:1] == ("Observation",) and len(block.headers) > 1
    ]
    for model in parts.models:
        model.scores_may_be_values = any(
            model.scores and book.cells(c.area) == book.cells(model.scores.area) for c in residuals
        )


def _add_sweeps(book: Book, parts: Parts, sweeps: list[Sweep], only_if_tied: bool) -> None:
    y = read_outcomes(book.cells(parts.outcome.area))
    counting = [sweep for sweep in sweeps if set(sweep.columns) - {"net"}]
    paired = _pair(
        book,
        parts,
        counting,
        lambda sweep: [*sweep.columns.values(), *(c.area for c in sweep.others)],
        only_if_tied,
    )
    for model, sweep in paired:
        model.table = sweep
        if model.scores:
            name_by_values(book, sweep, y, book.numbers(model.scores.area))
        parts.passed_over += [f"{column.area} ({column.name})" for column in sweep.others]
    parts.passed_over += [
        str(sweep.body) for sweep in sweeps if all(sweep is not model.table for model in parts.models)
    ]


def _pair(
    book: Book, parts: Parts, items: Sequence[Item], cells: Callable[[Item], list[Area]], only_if_tied: bool
) -> list[tuple[Model, Item]]:
    """Each model's item is the one that reads it. If two read the same, one is the other model's, miswired."""
    models = [model for model in parts.models if model.scores]
    owners = [_owner(book, models, cells(item)) for item in items]
    if (
        not only_if_tied
        and len(items) == len(models) > 1
        and len({id(owner) for owner in owners if owner}) < len(models)
    ):
        if all(owners) or not any(owners):
            return list(zip(models, items, strict=True))
    pairs: dict[int, tuple[Model, Item]] = {}
    for owner, item in zip(owners, items, strict=True):
        if owner:
            pairs.setdefault(id(owner), (owner, item))
    for owner, item in zip(owners, items, strict=True):
        free = [model for model in models if id(model) not in pairs]
        has_formulas = any(book.formula(cell) for cell in cells(item))
        if not owner and free and not (only_if_tied and has_formulas):
            pairs[id(free[0])] = (free[0], item)
    return list(pairs.values())


def _owner(book: Book, models: list[Model], cells: list[Area]) -> Model | None:
    """The model that most of these formulas read."""

    def votes(model: Model) -> int:
        own = [column.area for column in (model.scores, model.classes) if column] + model.copies
        return sum(
            any(area.overlaps(mine) for area in precedents(book, cell) for mine in own) for cell in cells
        )

    best = max(models, key=votes, default=None)
    return best if best and votes(best) else None


def _add_cells(book: Book, parts: Parts, seen: Survey, only_if_tied: bool) -> None:
    labelled = [
        item
        for item in labelled_cells(book, seen.labels)
        if not any(item.cell.overlaps(c.area) for c in parts.data)
    ]
    nets = [
        model.table.columns["net"] for model in parts.models if model.table and "net" in model.table.columns
    ]
    if nets or not only_if_tied:
        parts.costs = find_costs(book, labelled, [area for net in nets for area in reach(book, net, 2)])
    cutoffs = [model.cutoff for model in parts.models if model.cutoff] + [
        item.cell for item in labelled if item.role == "cutoff" and not book.formula(item.cell)
    ]
    parts.cutoff = next(iter(cutoffs), None)
    labelled = [item for item in labelled if item.cell not in parts.costs.values()]
    groups = find_matrices(book, seen.labels)
    groups += _listed_counts(
        book, [item for item in labelled if not any(item.cell in group.values() for group in groups)], parts
    )
    for model, group in _pair(book, parts, groups, lambda group: list(group.values()), only_if_tied):
        model.at_cutoff = Sweep(group)
        read = [area for cell in group.values() for area in precedents(book, cell)]
        model.cutoff = model.cutoff or next((cell for cell in cutoffs if cell in read), None)
    for item in labelled:
        _place(book, parts, item, only_if_tied)


def _listed_counts(book: Book, labelled: list[Labelled], parts: Parts) -> list[dict[str, Area]]:
    """Cells labelled TP, FP, TN and FN, unless they only look up a row of a threshold table."""
    tables = [model.table.body for model in parts.models if model.table and model.table.body]
    groups: list[dict[str, Area]] = []
    for item in labelled:
        if item.role in COUNTS and not any(
            area.overlaps(table) for area in precedents(book, item.cell) for table in tables
        ):
            group = next((group for group in groups if item.role not in group), None)
            groups += [] if group is not None else [group := {}]
            group[item.role] = item.cell
    return [
        group
        for group in groups
        if len(group) == len(COUNTS)
        and all(book.numbers(cell)[0] % 1 in (0,) or not book.numbers(cell)[0] > 0 for cell in group.values())
    ]


def _place(book: Book, parts: Parts, item: Labelled, only_if_tied: bool) -> None:
    """Give a result or a metric to the model that it is worked from; a typed one to the first that lacks it."""
    if item.role == "cutoff" or item.role in COUNTS:
        return
    read = reach(book, item.cell, 3)
    is_adrift = not read and not only_if_tied and (book.full or len(parts.models) == 1)
    for model in parts.models:
        role = _optimum_role(model, read) if item.role == "optimum" else item.role
        found, sources = _home(model, role)
        is_tied = any(area.overlaps(source) for area in read for source in sources)
        if sources and role not in found and (is_tied or (is_adrift and item.role != "optimum")):
            found[role] = item.cell
            return
    if book.value(item.cell) is not None:
        parts.passed_over.append(f"{item.cell} ({item.label})")


def _optimum_role(model: Model, read: list[Area]) -> str:
    """For a cell labelled only as the best."""
    thresholds = model.table.thresholds if model.table else None
    return "optimal_threshold" if thresholds and any(map(thresholds.overlaps, read[:4])) else "optimal_net"


def _home(model: Model, role: str) -> tuple[dict[str, Area], list[Area]]:
    """Where the model keeps a cell of this role, and what such a cell is worked from."""
    table = model.table.columns if model.table else {}
    if role == "auc":
        return model.results, [*table.values(), *(c.area for c in (model.scores, model.classes) if c)]
    if role in RESULTS:
        return model.results, [table["net"]] if "net" in table else []
    cells = model.at_cutoff.columns if model.at_cutoff else {}
    return cells, list(cells.values())
