"""Which of the lab's models each model is, and whether it has that model's predictors."""

import numpy as np

from core.arrays import Floats
from core.design import Category
from verifier.audit import Audit, Work
from verifier.book import CellError
from verifier.locate.words import same_name
from verifier.parts import Column, Model
from xl_addin.levels import category
from xl_addin.terms import parse_terms

FEW_LEVELS = 60


def levels_of(audit: Audit, column: Column) -> Category:
    cells = audit.book.cells(column.area)
    is_plain = set(map(type, cells)) <= {str, float, int, type(None)}
    return category(
        column.name,
        cells if is_plain else [None if isinstance(cell, CellError) else str(cell) for cell in cells],
    )


def depends_only_on(values: Floats, levels: Category) -> bool:
    """Whether rows of one level always have the same value."""
    by_level = np.zeros(len(levels.levels) + 1)
    by_level[levels.codes] = values
    return np.array_equal(by_level[levels.codes], values)


def name_models(audit: Audit) -> None:
    """Take each model of a freehand workbook for the smallest of the lab's that has all its predictors."""
    lab, parts = audit.likely_lab, audit.parts
    wanted = {
        name: [term.column for term in parse_terms(text)]
        for name, text in (lab.models if lab else {}).items()
    }
    sources = {column for columns in wanted.values() for column in columns}
    for model in parts.models if wanted else ():
        used = {source for source in sources if _uses(audit, model, source)}
        model.name = min(wanted, key=lambda name: (len(used - set(wanted[name])), len(wanted[name])))
        model.lacks = [source for source in wanted[model.name] if source not in used and model.predictors]
    named: list[Model] = []
    for model in sorted(
        parts.models, key=lambda model: (not model.scores, not model.predictors, len(model.lacks))
    ):
        is_taken = bool(named) and (not model.name or any(other.name == model.name for other in named))
        if is_taken and model.name and not model.scores and model.coefficients:  # an earlier try
            parts.passed_over.append(f"the regression at {model.coefficients.cells[0]}")
            continue
        if is_taken:
            model.name, model.suffix = f"model {len(named) + 1}", f"_{len(named) + 1}"
        elif wanted and model.name != next(iter(wanted)):
            model.suffix = f"_{model.name}"
        named.append(model)
    parts.models = sorted(named, key=lambda model: model.suffix != "")


def _uses(audit: Audit, model: Model, source: str) -> bool:
    """As it is, rescaled, or through dummies of its levels."""
    if any(same_name(predictor.name).startswith(same_name(source)) for predictor in model.predictors):
        return True
    column = audit.columns.get(source)
    if column is None:
        return _named_after_levels(audit, model, source)
    values = audit.book.numbers(column.area)
    levels = levels_of(audit, column) if len(np.unique(values)) <= FEW_LEVELS else None
    for predictor in model.predictors:
        held = np.nan_to_num(audit.book.numbers(predictor.area))
        if predictor == column or (
            np.ptp(held) and (depends_only_on(held, levels) if levels else _rises_with(held, values))
        ):
            return True
    return False


def _rises_with(held: Floats, values: Floats) -> bool:
    return bool((np.diff(held[np.argsort(values, kind="stable")]) >= 0).all())


def _named_after_levels(audit: Audit, model: Model, source: str) -> bool:
    """The source column is gone, so only the dummies' names can tell."""
    given = [column for column in audit.dataset.columns if column.name == source] if audit.dataset else []
    names = [
        source[:3],
        *(
            level.split("-")[-1]
            for column in given
            if isinstance(column, Category)
            for level in column.levels
        ),
    ]
    return any(
        same_name(name) in same_name(predictor.name) for name in names for predictor in model.predictors
    )


def check_terms(audit: Audit, work: Work) -> bool:
    """Whether the model has the right columns in it."""
    model, step = work.model, work.step("model")
    anchor = (
        model.coefficients.cells[0]
        if model.coefficients
        else model.scores.area.at(0)
        if model.scores
        else None
    )
    for at, column in enumerate(work.X.T):
        if np.array_equal(column, audit.y) or np.array_equal(column, 1 - audit.y):
            cell = (
                model.coefficients.cells[at + 1]
                if model.coefficients and model.coefficients.in_order
                else anchor
            )
            message = (
                f"The model uses {model.predictors[at].name}, which is the outcome, to predict the outcome. "
                "Take it out of the X range and fit again."
            )
            audit.report("outcome-as-predictor", cell, message, step)
            return False
    if model.lacks:
        message = (
            f"The model leaves out {', '.join(model.lacks)}. "
            "Put every predictor that the lab lists in the X range, and fit again."
        )
        audit.report("predictor-missing", anchor, message, step)
    return not model.lacks
