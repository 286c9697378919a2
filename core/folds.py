"""Cross-validation, in which no row is scored by a model that saw it."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from core.arrays import Bools, Floats, Ints
from core.counting import require_each_class
from core.errors import InputError

FOLDS, SEED = 5, 0
Learner = Callable[[Floats, Bools, Floats], Floats]  # training rows, their outcomes, new rows -> scores


def assign_folds(y: Bools, folds: int = FOLDS, seed: int = SEED, arm: Bools | None = None) -> Ints:
    """A fold for each row, dealt in turn within each outcome (and each arm of a trial)."""
    require_each_class(y, 2, "Cross-validation")
    if folds > len(y):
        raise InputError(f"There are {folds} folds but only {len(y)} rows. Use fewer folds or more rows.")
    stratum = (y if arm is None else 2 * arm + y).astype(np.uint64)
    order = (stratum << np.uint64(62) | _shuffle_keys(len(y), seed) >> np.uint64(2)).argsort()
    fold = np.empty(len(y), np.intp)
    fold[order] = np.arange(len(y)) % folds
    return fold


def out_of_fold(learner: Learner, x: Floats, y: Bools, fold: Ints, among: Bools | None = None) -> Floats:
    """Each row's score from a model of the other folds, trained only on the rows `among` if given."""
    scores = np.empty(len(y))
    for number in range(fold.max() + 1):
        held = fold == number
        train = ~held if among is None else ~held & among
        scores[held] = learner(x.T.compress(train, axis=-1).T, y[train], x.T.compress(held, axis=-1).T)
    return scores


def _shuffle_keys(rows: int, seed: int) -> NDArray[np.uint64]:
    """SplitMix64. numpy's generators may change between releases, and a seed must give the same cells."""
    keys = np.arange(1, rows + 1, dtype=np.uint64) * np.uint64(0x9E3779B97F4A7C15) + np.uint64(seed)
    for shift, factor in (30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1):
        keys = (keys ^ keys >> np.uint64(shift)) * np.uint64(factor)
    return keys
