"""Pairing each column of scores with its coefficients and its predictors."""

import numpy as np

from core.arrays import Floats
from verifier.book import Book
from verifier.linear import implied_coefficients, linear
from verifier.locate.coefficients import Regression, best_window, unlabelled_regression
from verifier.locate.columns import looks_like_scores, sources
from verifier.parts import Column, Model
from verifier.refs import Area


ALIKE = 0.8  # the correlation from which scores are taken to come from a regression


def find_models(
    book: Book,
    outcome: Column,
    data: list[Column],
    scores: list[Column],
    regressions: list[Regression],
    predictors: list[Column],
) -> list[Model]:
    """A model for each column of scores, then for regressions that nothing is scored from yet."""
    spare = list(regressions)
    paired: dict[Column, Regression] = {}
    read = {score: sources(book, score, data) for score in scores}
    claims = [
        (_share_read(r, read[score][1], read[score][0]), score, r) for score in scores for r in regressions
    ]
    for share, score, regression in sorted(claims, key=lambda claim: -claim[0]):
        if share and score not in paired and regression in spare:
            paired[score] = regression
            spare.remove(regression)
    for regression in regressions:
        if not regression.predictors and regression.coefficients.is_toolpak:
            regression.predictors = best_window(
                book, regression, outcome, [c for c in data if c not in scores]
            )
    spare = _distinct(book, spare, list(paired.values()))
    miswired = {score for share, score, _ in claims if share}  # if unpaired, it reads another score's block
    models = []
    for score in scores:
        if score not in paired and (
            nearest := _nearest(book, score, spare, 0 if score in miswired else ALIKE)
        ):
            paired[score] = nearest
            spare.remove(nearest)
        regression = paired.get(score) or unlabelled_regression(read[score][1])
        models.append(_model(book, score, regression, predictors, read[score][0], data, outcome))
    for regression in spare:
        is_new = not any(
            set(regression.predictors) <= set(model.predictors) for model in models if model.scores
        )
        if is_new and (regression.predictors or predictors):
            models.append(_model(book, None, regression, predictors, [], data, outcome))
    return _without_copies(book, models)


def _share_read(regression: Regression, loose: list[Area], columns: list[Column]) -> float:
    """How much of this regression a score formula reads, and then how well their columns agree."""
    cells = regression.coefficients.cells
    share = sum(any(cell.overlaps(area) for area in loose) for cell in cells) / len(cells)
    return share and share + (set(columns) == set(regression.predictors))


def _distinct(book: Book, spare: list[Regression], taken: list[Regression]) -> list[Regression]:
    """Coefficients are often copied to beside the data. The ToolPak's block is the original."""

    def values(regression: Regression) -> tuple[object, ...]:
        return tuple(str(book.value(cell)) for cell in regression.coefficients.cells)

    seen = {values(regression) for regression in taken}
    distinct = []
    for regression in sorted(spare, key=lambda regression: not regression.coefficients.is_toolpak):
        if values(regression) not in seen:
            seen.add(values(regression))
            distinct.append(regression)
    return distinct


def _nearest(book: Book, score: Column, spare: list[Regression], least: float) -> Regression | None:
    """For scores whose formula reads no free block: the block whose own scores they resemble most."""

    def likeness(regression: Regression) -> float:
        coef = np.nan_to_num([book.numbers(cell)[0] for cell in regression.coefficients.cells])
        both = np.array([linear(_matrix(book, regression.predictors), coef), book.numbers(score.area)])
        both = both[:, np.isfinite(both).all(axis=0)]
        return abs(float(np.corrcoef(both)[0, 1])) if both.size and np.ptp(both, axis=1).all() else ALIKE

    usable = [regression for regression in spare if regression.predictors]
    best = max(usable, key=likeness, default=None)
    return best if best and likeness(best) >= least else None


def _matrix(book: Book, columns: list[Column]) -> Floats:
    return np.column_stack([book.numbers(column.area) for column in columns])


def _model(
    book: Book,
    score: Column | None,
    regression: Regression | None,
    named: list[Column],
    read: list[Column],
    data: list[Column],
    outcome: Column,
) -> Model:
    own = regression.predictors if regression else []
    if named and {column.area for column in named} != {column.area for column in own}:
        regression, own = None if own else regression, named
    if not own and score:
        is_formula_of_data = read and not any(looks_like_scores(book, column) for column in read)
        own = read if is_formula_of_data else _implied_predictors(book, score, data, outcome)
    fits = regression is not None and len(regression.coefficients.cells) == len(own) + 1
    return Model(
        predictors=own, coefficients=regression.coefficients if regression and fits else None, scores=score
    )


def _implied_predictors(book: Book, score: Column, data: list[Column], outcome: Column) -> list[Column]:
    """The columns that pasted scores are a weighted sum of."""
    columns = [
        column
        for column in data
        if column not in (score, outcome)
        and not looks_like_scores(book, column)
        and np.isfinite(book.numbers(column.area)).mean() > 0.5
    ]
    coef = implied_coefficients(_matrix(book, columns), book.numbers(score.area)) if columns else None
    return [] if coef is None else [column for column, slope in zip(columns, coef[1:], strict=True) if slope]


def _without_copies(book: Book, models: list[Model]) -> list[Model]:
    """The same scores in a second place, with no coefficients of their own, are the same model."""
    kept: list[Model] = []
    for model in sorted(models, key=lambda model: model.coefficients is None):
        cells = book.cells(model.scores.area) if model.scores else None
        twin = next(
            (other for other in kept if other.scores and book.cells(other.scores.area) == cells), None
        )
        if (
            twin
            and model.scores
            and model.coefficients in (None, twin.coefficients)
            and cells
            and cells[0] is not None
        ):
            twin.copies.append(model.scores.area)
        else:
            kept.append(model)
    return [model for model in models if model in kept]
